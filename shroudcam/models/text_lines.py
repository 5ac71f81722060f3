"""Find lines of writing with PP-OCR's detector."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from shroudcam.models.pictures import resized
from shroudcam.models.recipes import TEXT_DETECTOR
from shroudcam.models.runtime import Array, Network
from shroudcam.models.store import ModelStore
from shroudcam.models.text_model import answer
from shroudcam.values import Image, Size, size_of

FINEST_SCALE = 0.75  # writing is found at a smaller size than it can be read at
LEAST_PIXELS, MOST_ENLARGEMENT = 960 * 540, 2.0  # a small picture gets the same effort
FINER, COARSER, COARSEST_SIDE = 1.45, 3.5, 112
STRIDE, TILE, TILE_OVERLAP = 32, 1472, 96
EDGE_CHANCE, LEAST_CHANCE = 0.2, 0.45


class Spine(NamedTuple):
    """The detector marks only the middle of a line."""

    centre: tuple[float, float]
    sides: tuple[float, float]
    degrees: float
    chance: float
    to_pixels: Array  # for each axis, from the copy of the picture in which it was found

    @property
    def thickness_px(self) -> float:
        return min(self.sides) * float(self.to_pixels.mean())

    @property
    def slenderness(self) -> float:
        return max(self.sides) / min(self.sides)

    def corners(self, padding: float) -> Array:
        """In pixels. A padding of 1.5 just restores the line."""
        along, across = self.sides
        margins = padding * along * across / (along + across)
        corners: Array = cv2.boxPoints((self.centre, (along + margins, across + margins), self.degrees)) + 0.5
        return corners * self.to_pixels


class LineFinder:
    def __init__(self, store: ModelStore, *, threads: int = 1) -> None:
        self._network = Network.prepared(store, TEXT_DETECTOR, threads=threads)

    def find(self, image_bgr: Image, *, thorough: bool = False) -> Iterator[Spine]:
        for size in _pyramid(size_of(image_bgr), thorough):
            yield from self._at(image_bgr, size)

    def find_enlarged(self, image_bgr: Image, scale: float) -> Iterator[Spine]:
        return self._at(image_bgr, _scaled(size_of(image_bgr), scale))

    def _at(self, image_bgr: Image, size: Size) -> Iterator[Spine]:
        return _spines(self._chances(resized(image_bgr, size)), np.divide(image_bgr.shape[1::-1], size))

    def _chances(self, image_bgr: Image) -> Array:
        """A large photo goes in tiles, which bounds the memory."""
        chances = np.zeros(image_bgr.shape[:2], np.float32)
        for tile in itertools.product(*map(_spans, chances.shape)):
            np.maximum(chances[tile], answer(self._network, image_bgr[tile])[0], out=chances[tile])
        return chances


def _pyramid(size: Size, thorough: bool) -> Iterator[Size]:
    """Letters far larger than the detector's view are only seen in a smaller copy."""
    enough = math.sqrt(LEAST_PIXELS / max(size.width * size.height, 1))
    scale = min(max(FINEST_SCALE, enough), MOST_ENLARGEMENT)
    if thorough:
        yield _scaled(size, scale * FINER)
    while True:
        yield _scaled(size, scale)
        scale /= COARSER
        if max(size) * scale < COARSEST_SIDE:
            return


def _scaled(size: Size, scale: float) -> Size:
    return Size(*(max(round(side * scale / STRIDE), 1) * STRIDE for side in size))


def _spans(length: int) -> list[slice]:
    return [slice(at, at + TILE) for at in range(0, max(length - TILE_OVERLAP, 1), TILE - TILE_OVERLAP)]


def _spines(chances: Array, to_pixels: Array) -> Iterator[Spine]:
    _, parts, places, _ = cv2.connectedComponentsWithStats((chances > EDGE_CHANCE).view(np.uint8))
    for index, (x, y, width, height, _) in enumerate(places[1:].tolist(), 1):
        window = slice(y, y + height), slice(x, x + width)
        inside = parts[window] == index
        if (chance := float(chances[window][inside].mean())) >= LEAST_CHANCE:
            (across, down), sides, degrees = cv2.minAreaRect(cv2.findNonZero(inside.view(np.uint8)))
            yield Spine((x + across, y + down), (sides[0] + 1, sides[1] + 1), degrees, chance, to_pixels)

"""Collages of tattoos, people and rooms, as DINOv2 describes them.

Tattoo photos are close-ups with the tattoo in the middle. In a collage it is anywhere and of any size, and
an edge gives nothing away, since photos without a tattoo are pasted in the same way.
"""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from shroudcam.filters.grid import blank, grow
from shroudcam.filters.skin import skin_of
from shroudcam.models.dino import PATCH, Dino
from shroudcam.models.runtime import Array
from shroudcam.values import Image, Mask, Size, size_of
from training import tattoo_data
from training.coco_data import photos
from training.files import read
from training.tattoo_ink import as_webcam, darkened, design, inked
from training.tattoo_people import People

GRIDS = Size(20, 20), Size(26, 16), Size(18, 23)
# What is known about a pixel.
CLEAR, BOX_RIM, BOX_CORE, INK, UNKNOWN = KINDS = range(5)


class Example(NamedTuple):
    patches: Array  # float16, rows × columns × 384
    kinds: Array  # uint8, rows × columns × kinds: the share of each, out of 255


class Tile(NamedTuple):
    image_bgr: Image
    kinds: Mask
    is_upright: bool = False


class Collages:
    def __init__(self, data: Path, people: list[People]) -> None:
        self._people = people
        self._with_limbs = [one for one in people if one.limbs.mean() > 0.03 * 255]
        self._boxed = list(tattoo_data.tattooed(data, "train"))
        self._crops = [read(path) for path in sorted((data / "tattoos/crops").glob("*.jpg"))]
        self._arms = list(tattoo_data.bare_arms(data, "train"))
        self._scenes = [read(path) for path in tattoo_data.rooms(data, "train")]
        self._scenes += [
            image
            for image, truths in photos(data / "coco/train/instances.json")
            if all(truth.label != "person" for truth in truths)
        ]
        self._designs = self._crops + [one.design_bgr for one in self._boxed]

    def example(self, seed: int, dino: Dino) -> Example:
        random = np.random.default_rng(seed)
        grid = GRIDS[seed % len(GRIDS)]
        size = Size(grid.width * PATCH, grid.height * PATCH)
        canvas, kinds = np.zeros((size.height, size.width, 3), np.uint8), blank(size)
        for layer in range(random.choice([1, 2, 3, 4], p=[0.45, 0.2, 0.2, 0.15])):
            width, height = (np.array(size) * (random.uniform(0.25, 0.65, 2) if layer else 1)).astype(int)
            x, y = random.integers(size.width - width + 1), random.integers(size.height - height + 1)
            tile = self._tile(random, is_inset=layer > 0)
            place = slice(y, y + height), slice(x, x + width)
            canvas[place], kinds[place] = _fitted(random, tile, Size(int(width), int(height)))
        if random.random() < 0.6:
            canvas = as_webcam(random, canvas)
        cells = kinds.reshape(grid.height, PATCH, grid.width, PATCH)
        shares = np.dstack([(cells == kind).mean(axis=(1, 3)) for kind in KINDS])
        patches = dino(canvas, grid).patches.astype(np.float16)
        return Example(patches, np.rint(shares * 255).astype(np.uint8))

    def _tile(self, random: Generator, *, is_inset: bool) -> Tile:
        makers = self._tattoo, self._crop, self._person, self._arm, self._scene
        chances = (0.4, 0.17, 0.25, 0.1, 0.08) if is_inset else (0.17, 0.05, 0.55, 0.08, 0.15)
        return makers[random.choice(len(makers), p=chances)](random)

    def _tattoo(self, random: Generator) -> Tile:
        one = self._boxed[random.integers(len(self._boxed))]
        kinds = one.mask() // 255 * BOX_RIM
        for x0, y0, x1, y1 in one.boxes_xyxy:
            cv2.ellipse(
                kinds, (((x0 + x1) / 2, (y0 + y1) / 2), (0.7 * (x1 - x0), 0.8 * (y1 - y0)), 0), BOX_CORE, -1
            )
        skin = one.mask() | cv2.medianBlur(skin_of(one.image_bgr, np.zeros_like(kinds)), 9)
        return Tile(_in_any_tone(random, one.image_bgr, cv2.blur(skin, (31, 31))), kinds)

    def _crop(self, random: Generator) -> Tile:
        image = self._crops[random.integers(len(self._crops))]
        width, height = size_of(image)
        kinds = np.full((height, width), UNKNOWN, np.uint8)
        cv2.ellipse(kinds, ((width / 2, height / 2), (0.45 * width, 0.55 * height), 0), BOX_CORE, -1)
        return Tile(_in_any_tone(random, image, np.full_like(kinds, 255)), kinds)

    def _person(self, random: Generator) -> Tile:
        is_inked = random.random() < 0.55
        choice = self._with_limbs if is_inked else self._people
        one = choice[random.integers(len(choice))]
        image, kinds = self._inked(random, one.image_bgr, one.limbs, random.integers(1, 4) if is_inked else 0)
        if random.random() < 0.5:  # the same designs as prints, so that only the surface tells them apart
            image, _ = inked(random, image, one.clothes, design(random, self._designs))
        return Tile(_in_any_tone(random, image, grow(one.skin, 1)), kinds, is_upright=True)

    def _arm(self, random: Generator) -> Tile:
        image, skin = self._arms[random.integers(len(self._arms))]
        image, kinds = self._inked(random, image, skin, random.integers(2))
        return Tile(_in_any_tone(random, image, skin), kinds)

    def _scene(self, random: Generator) -> Tile:
        image = self._scenes[random.integers(len(self._scenes))]
        kinds = blank(size_of(image))
        if random.random() < 0.4:  # as a drawing on a wall
            wall = cv2.circle(
                kinds.copy(), random.integers(size_of(image)).tolist(), len(image) // 6, 255, -1
            )
            image, _ = inked(random, image, wall, design(random, self._designs))
        return Tile(image, kinds)

    def _inked(self, random: Generator, image: Image, skin: Mask, count: int) -> tuple[Image, Mask]:
        kinds = np.zeros_like(skin)
        for _ in range(count):
            image, place = inked(
                random, image, skin & ~grow(kinds // INK * 255, 20), design(random, self._designs)
            )
            kinds[place > 0] = INK
        return image, kinds


def _in_any_tone(random: Generator, image: Image, skin: Mask) -> Image:
    is_light_enough = cv2.mean(image, skin)[2] > 110
    return (
        darkened(image, skin, random.uniform(0.3, 1)) if is_light_enough and random.random() < 0.35 else image
    )


def _fitted(random: Generator, tile: Tile, size: Size) -> tuple[Image, Mask]:
    """Turned, mirrored and cut to fill that size."""
    image, kinds = tile.image_bgr, tile.kinds
    if not tile.is_upright and random.random() < 0.5:  # limbs point anywhere, but people stay upright
        turns = random.integers(1, 4)
        image, kinds = np.rot90(image, turns), np.rot90(kinds, turns)
    if random.random() < 0.5:
        image, kinds = image[:, ::-1], kinds[:, ::-1]
    scale = max(size.width / image.shape[1], size.height / image.shape[0]) * random.uniform(1, 1.2)
    scaled = Size(*(int(side * scale) + 1 for side in size_of(image)))
    image = cv2.resize(image, scaled, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    kinds = cv2.resize(kinds, scaled, interpolation=cv2.INTER_NEAREST_EXACT)
    x, y = (int(random.integers(whole - part + 1)) for whole, part in zip(scaled, size, strict=True))
    cut = slice(y, y + size.height), slice(x, x + size.width)
    return image[cut], kinds[cut]

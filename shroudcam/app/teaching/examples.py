"""Learn a thing from a box round it, and find it again: patches propose places, a closer look confirms."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import cv2
import numpy as np

from shroudcam.app.teaching.calibration import LEAST_SCORE, Calibration
from shroudcam.app.teaching.lessons import Thing, Vectors
from shroudcam.app.teaching.summary import summary
from shroudcam.filters.grid import box_of
from shroudcam.models.dino import PATCH, Features
from shroudcam.models.patches import grid_of
from shroudcam.models.runtime import Array
from shroudcam.values import Box, Image, Instance, Size

type Describe = Callable[[Image, Size], Features]

PATCHES = 576  # in a whole frame
CALIBRATION = Calibration(basic=0.44, optimal=0.52)
_PARTS, _SURROUNDINGS, _CLOSER = "dinov2.parts", "dinov2.surroundings", "dinov2.closer"
_IN_PLACE = "dinov2.in_place"  # a small thing blends into its surroundings, and is found along with them
_CLOSER_GRID = Size(8, 8)
_STAGINGS = ((4, 60, 12.0), (7, 190, -12.0))  # patches across, the backdrop's grey, degrees turned
_MOST_PLACES = 4
_LEAST_PEAK, _LEAST_COMPLETE, _LEAST_IN_PLACE = 0.3, 0.27, 0.6
_CORE = 0.7  # of the peak's likeness
_PADDING = 0.75  # patches


def learn(describe: Describe, image: Image, box: Box) -> Vectors:
    crop, grid = box.cut_from(image), grid_of(image, PATCHES)
    in_place, covered = describe(image, grid).patches, _coverage(box, grid)
    # A patch describes its surroundings too, so the thing is also seen without them.
    views = [(in_place, covered), *(_staged(describe, crop, *staging) for staging in _STAGINGS)]
    parts = np.concatenate([patches[inside >= 0.7 * inside.max()] for patches, inside in views])
    surroundings = np.concatenate([patches[inside == 0] for patches, inside in views])
    # A box takes in some wall as well, which is whatever is much like the patches around it.
    ordinary = (parts @ surroundings.T).max(axis=1)
    return {
        _PARTS: summary(parts[ordinary <= max(np.median(ordinary), 0.7)], 32),
        _IN_PLACE: summary(in_place[covered >= 0.7 * covered.max()], 8),
        _SURROUNDINGS: summary(surroundings, 48),
        _CLOSER: summary(np.vstack(list(describe(crop, _CLOSER_GRID).patches[1:-1, 1:-1])), 18),
    }


def find(describe: Describe, image: Image, things: Sequence[Thing], share: float) -> list[Instance]:
    """`image` is that share of a frame."""
    grid = grid_of(image, round(PATCHES * share))
    patches, found = describe(image, grid).patches, []
    for thing in things:
        closer = {
            box: describe(box.cut_from(image), _CLOSER_GRID).patches @ thing.vectors[_CLOSER].T
            for box in dict.fromkeys(_places(patches, thing.vectors))
        }
        for box, score in _confirmed(closer):
            cover = box.padded(_PADDING / grid.width, _PADDING / grid.height)
            found.append(Instance.boxed(thing.name, score, cover))
    return found


def _confirmed(closer: Mapping[Box, Array]) -> Iterator[tuple[Box, float]]:
    """Best first. A box gets no credit for taking in part of a better one."""
    better: list[Box] = []
    for box in sorted(closer, key=lambda box: -_completeness(closer[box])):
        corner, sides = np.array([box.x0, box.y0] * 2), np.array([box.width, box.height] * 2)
        taken = sum(
            (_coverage(Box(*(other - corner) / sides), _CLOSER_GRID) for other in better),
            np.zeros(_CLOSER_GRID),
        )
        score = CALIBRATION.score(_completeness(closer[box] * (taken < 0.5)[..., None]))
        if score >= LEAST_SCORE:
            better.append(box)
            yield box, score


def _places(patches: Array, vectors: Vectors) -> Iterator[Box]:
    ordinary = (patches @ vectors[_SURROUNDINGS].T).max(axis=2)
    yield from _regions(patches @ vectors[_IN_PLACE].T, ordinary, _LEAST_IN_PLACE)
    yield from _regions(patches @ vectors[_PARTS].T, ordinary - 0.1, _LEAST_COMPLETE)


def _regions(alike: Array, floor: Array, least_complete: float) -> Iterator[Box]:
    likeness = alike.max(axis=2)
    likeness[likeness < floor] = 0
    for _ in range(_MOST_PLACES):
        peak = np.unravel_index(likeness.argmax(), likeness.shape)
        if likeness[peak] < _LEAST_PEAK:
            return
        _, regions = cv2.connectedComponents((likeness >= _CORE * likeness[peak]).astype(np.uint8))
        region = regions == regions[peak]
        likeness[region] = 0
        if _completeness(alike[region]) >= least_complete:
            yield box_of(region.astype(np.uint8))


def _completeness(alike: Array) -> float:
    """One look-alike patch is common. A match for each of the thing's parts (the last axis) is not."""
    return float(alike.reshape(-1, alike.shape[-1]).max(axis=0).mean())


def _staged(describe: Describe, crop: Image, span: int, grey: int, degrees: float) -> tuple[Array, Array]:
    """The patches of the crop on a plain backdrop, and the share of each that it fills."""
    scale = span * PATCH / math.sqrt(crop.shape[0] * crop.shape[1])
    crop = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    height, width = crop.shape[:2]
    grid = Size(round(width / PATCH) + 4, round(height / PATCH) + 4)
    size = Size(grid.width * PATCH, grid.height * PATCH)
    move = np.asarray(cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), np.float64)
    move[:, 2] += ((size.width - width) / 2, (size.height - height) / 2)
    picture = cv2.warpAffine(crop, move, size, borderValue=(grey,) * 3)
    inside = cv2.warpAffine(np.ones((height, width), np.float32), move, size)
    return describe(picture, grid).patches, cv2.resize(inside, grid, interpolation=cv2.INTER_AREA)


def _coverage(box: Box, grid: Size) -> Array:
    """The share of each patch that lies in the box."""
    across, down = (
        np.diff(np.arange(count + 1).clip(start * count, end * count))
        for count, start, end in ((grid.width, box.x0, box.x1), (grid.height, box.y0, box.y1))
    )
    return np.outer(down, across)

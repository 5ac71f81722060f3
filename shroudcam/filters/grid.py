"""The small copy of the picture on which every decision is made, and masks over it.

A mask here holds 0 or 255, so that NumPy's bit operators and OpenCV both take it as it is.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.values import Box, Image, Instance, Mask, Size, size_of

CELLS = 256 * 144


def grid_for(size: Size) -> Size:
    scale = math.sqrt(CELLS / (size.width * size.height))
    return Size(*(max(round(side * scale / 16), 2) * 16 for side in size))


def shrink(image: Image, grid: Size) -> Image:
    # Sampling down to twice the size first is four times quicker than averaging every pixel.
    twice = cv2.resize(image, (2 * grid.width, 2 * grid.height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(twice, grid, interpolation=cv2.INTER_AREA)


def blank(size: Size) -> Mask:
    return np.zeros((size.height, size.width), np.uint8)


def above(values: NDArray[Any], level: int) -> Mask:
    return cv2.threshold(values, level, 255, cv2.THRESH_BINARY)[1]


def pick(where: Mask, there: Image, elsewhere: Image) -> Image:
    """Like `np.where`, many times faster."""
    return cv2.copyTo(there, where, elsewhere.copy())


def union(masks: Iterable[Mask], size: Size) -> Mask:
    return reduce(cv2.max, masks, blank(size))


def as_mask(truth: NDArray[np.bool_]) -> Mask:
    return truth.view(np.uint8) * np.uint8(255)


def area(mask: Mask) -> int:
    return cv2.countNonZero(mask)


def share(mask: Mask, *, inside: Mask) -> float:
    """How much of `mask` lies inside the other."""
    return area(mask & inside) / max(area(mask), 1)


@cache
def _brush(radius: int) -> Mask:
    # Large discs are slow, and squares only look wrong at the final edge.
    shape = cv2.MORPH_ELLIPSE if 1 < radius <= 3 else cv2.MORPH_RECT
    return cv2.getStructuringElement(shape, (2 * radius + 1, 2 * radius + 1))


def grow(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask, _brush(radius))


def pare(mask: Mask, radius: int) -> Mask:
    return cv2.erode(mask, _brush(radius))


def close(mask: Mask, radius: int) -> Mask:
    return pare(grow(mask, radius), radius)


def dense(mask: Mask, radius: int, at_least: float = 0.5) -> Mask:
    """Where the mask fills that much of the neighbourhood: specks and thin lines drop out."""
    return above(cv2.blur(mask, (2 * radius + 1, 2 * radius + 1)), int(255 * at_least))


def spread(seeds: Mask, through: Mask, steps: int) -> Mask:
    for _ in range(steps):
        seeds = seeds | (grow(seeds, 1) & through)
    return seeds


def blobs(mask: Mask, min_area: int = 0) -> Iterator[Mask]:
    """Each connected part by itself, with its holes filled."""
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.contourArea(outline) >= min_area:
            yield cv2.drawContours(np.zeros_like(mask), [outline], 0, 255, cv2.FILLED)


def hull(mask: Mask) -> Mask:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not outlines:
        return mask
    return cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(np.concatenate(outlines)), 255)


def solid(mask: Mask) -> Mask:
    """With its holes filled, also those that open onto the frame's bottom edge."""
    closed = mask.copy()
    if len(feet := np.flatnonzero(mask[-5:].any(axis=0))):  # masks fade out just short of the edge
        closed[-5:] = np.maximum.accumulate(mask[-5:])
        closed[-1, feet[0] : feet[-1]] = 255
    outlines = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(closed, outlines, -1, 255, cv2.FILLED)


def head_of(person: Mask) -> Mask:
    _, top, width, height = cv2.boundingRect(person)
    head = person.copy()
    head[top + max(round(0.4 * min(height, 1.2 * width)), 1) :] = 0
    return head


def strongest(image: Image) -> Mask:
    """The largest of the three channels."""
    first, second, third = cv2.split(image)
    return cv2.max(cv2.max(first, second), third)


def box_mask(box: Box, size: Size) -> Mask:
    mask = blank(size)
    x0, y0 = (max(math.floor(at * side), 0) for at, side in zip(box[:2], size, strict=True))
    x1, y1 = (max(math.ceil(at * side), 0) for at, side in zip(box[2:], size, strict=True))
    mask[y0:y1, x0:x1] = 255
    return mask


def box_of(mask: Mask) -> Box:
    (x, y, width, height), size = cv2.boundingRect(mask), size_of(mask)
    return Box(x / size.width, y / size.height, (x + width) / size.width, (y + height) / size.height)


def likelihood(instance: Instance, size: Size) -> Mask:
    """The instance's soft mask, in place on a picture of that size."""
    box, (rows, columns) = instance.mask_box, instance.mask.shape
    x_step = max(box.x1 - box.x0, 1e-4) * size.width / columns
    y_step = max(box.y1 - box.y0, 1e-4) * size.height / rows
    move = np.array(
        [
            [x_step, 0, box.x0 * size.width + (x_step - 1) / 2],
            [0, y_step, box.y0 * size.height + (y_step - 1) / 2],
        ]
    )
    return cv2.min(
        cv2.warpAffine(instance.mask, move, size, borderMode=cv2.BORDER_REPLICATE), box_mask(box, size)
    )

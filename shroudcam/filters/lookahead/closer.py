"""A held thing is small beside whoever holds it, and is often recognised only from close up."""

from collections.abc import Iterable, Iterator

import cv2

from shroudcam.filters.findings import CORE
from shroudcam.filters.grid import above, area, blobs, close, grow, likelihood, share
from shroudcam.filters.lookahead.anchors import Anchor
from shroudcam.values import Box, Instance, Mask, size_of

NOTICEABLE = 60  # cells
CONTEXT = 2.2
SMALLEST = 0.55  # of the frame's shorter side
ON_IT_SHARE = 0.3


def unaccounted(anchor: Anchor) -> Mask | None:
    """The largest new thing on the presenter that the check did not name."""
    return max(blobs(close(anchor.novel & ~grow(anchor.secret, 4), 2), NOTICEABLE), key=area, default=None)


def square_around(thing: Mask) -> Box:
    grid = size_of(thing)
    x, y, width, height = cv2.boundingRect(thing)
    side = min(max(CONTEXT * max(width, height), SMALLEST * min(grid)), min(grid))
    left = min(max(x + (width - side) / 2, 0), grid.width - side)
    top = min(max(y + (height - side) / 2, 0), grid.height - side)
    return Box(left / grid.width, top / grid.height, (left + side) / grid.width, (top + side) / grid.height)


def answers(instances: Iterable[Instance], thing: Mask, sure_score: float) -> Iterator[Instance]:
    """From close up, every lock of hair and every zip might be a phone: guesses count only on the thing."""
    for item in instances:
        outline = above(likelihood(item, size_of(thing)), CORE)
        overlap = max(share(outline, inside=grow(thing, 2)), share(thing, inside=outline))
        if item.score >= sure_score or overlap >= ON_IT_SHARE:
            yield item

"""Search again only where the picture has changed since it was last searched."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from shroudcam.app.teaching.lessons import Thing
from shroudcam.values import WHOLE_FRAME, Box, Image, Instance, Size

type Find = Callable[
    [Image, Sequence[Thing], float], list[Instance]
]  # the last is the picture's share of a frame

_THUMBNAIL = Size(64, 36)
_CHANGE = 8  # out of 255. Each cell is the mean of hundreds of pixels, so sensor noise stays far below it
_CONTEXT = 0.15  # of the frame, on every side: the models judge a thing by its surroundings too
_WHOLE_FROM = 0.7
CLOSE_UP_SHARE = 0.35


class _Searched(NamedTuple):
    things: Sequence[Thing]
    thumbnail: Image  # each cell as it was when searched, so that a slow fade adds up
    found: list[Instance]


class Search:
    """Threads may share it: each works from one earlier search, and leaves a whole one behind."""

    def __init__(self, find: Find) -> None:
        self._find = find
        self._last: _Searched | None = None

    def everywhere(self, image: Image, things: Sequence[Thing], *, afresh: bool = False) -> list[Instance]:
        thumbnail, last = cv2.resize(image, _THUMBNAIL, interpolation=cv2.INTER_AREA), self._last
        changed: Box | None
        if afresh or last is None or last.things != things:
            last, changed = _Searched(things, thumbnail, []), WHOLE_FRAME
        elif (changed := _changed(thumbnail, last.thumbnail)) is None:
            return last.found
        window = _window(changed, last.found)
        found = [item for item in last.found if not item.box.shared_area(window)]
        found += self._within(image, window, things, window.area)
        searched = last.thumbnail.copy()
        changed.cut_from(searched)[:] = changed.cut_from(thumbnail)
        self._last = _Searched(things, searched, found)
        return found

    def close_up(self, image: Image, crop: Box, things: Sequence[Thing]) -> list[Instance]:
        return self._within(image, crop, things, CLOSE_UP_SHARE)

    def _within(self, image: Image, crop: Box, things: Sequence[Thing], share: float) -> list[Instance]:
        return [item.placed(crop) for item in self._find(crop.cut_from(image), things, share)]


def _changed(thumbnail: Image, earlier: Image) -> Box | None:
    x, y, width, height = cv2.boundingRect(
        (cv2.absdiff(thumbnail, earlier).max(axis=2) > _CHANGE).astype(np.uint8)
    )
    columns, rows = _THUMBNAIL
    return Box(x / columns, y / rows, (x + width) / columns, (y + height) / rows) if width else None


def _window(changed: Box, found: Sequence[Instance]) -> Box:
    """The change with its context, cutting through nothing that was found."""
    window = changed.padded(_CONTEXT, _CONTEXT)
    while True:
        wider = reduce(Box.joined, (item.box for item in found if item.box.shared_area(window)), window)
        if wider == window:
            return WHOLE_FRAME if window.area > _WHOLE_FROM else window
        window = wider

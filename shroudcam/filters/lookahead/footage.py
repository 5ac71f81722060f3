"""A recording's frames, and which of them are key frames."""

from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Protocol

import cv2

from shroudcam.filters.grid import grid_for, shrink
from shroudcam.filters.lookahead.moments import Exposure, Moment
from shroudcam.values import Image, Size

KEY_INTERVAL_S = 1.0
MOST_FRAMES, FEWEST_FRAMES = 60, 8
HELD_PIXELS = 250_000_000  # the frames between two key frames wait in memory
DROPOUT_S, BLANK_LEVELS = 0.5, 4


class Picture(Protocol):
    """A frame whose pixels cost nothing until they are asked for."""

    @property
    def time_s(self) -> float: ...

    @property
    def render(self) -> Callable[[], Image]: ...

    @property
    def glance(self) -> Callable[[], Image]: ...


def with_keys(pictures: Iterable[Picture], size: Size) -> Iterator[tuple[Picture, bool]]:
    """Each picture, and whether it is a key frame. The first and the last are."""
    most = min(max(HELD_PIXELS // (size.width * size.height), FEWEST_FRAMES), MOST_FRAMES)
    held: tuple[Picture, bool] | None = None
    key_s, since = 0.0, most
    for picture in pictures:
        if held:
            yield held
        is_key = since >= most or picture.time_s - key_s >= KEY_INTERVAL_S
        if is_key:
            key_s, since = picture.time_s, 0
        held, since = (picture, is_key), since + 1
    if held:
        yield held[0], True


def moments_of(pictures: Iterable[Picture], size: Size) -> Generator[tuple[Moment, bool]]:
    """Each picture on the grid, and whether it is a key frame."""
    exposure, grid = Exposure(), grid_for(size)
    last: tuple[Picture, Image] | None = None  # that showed anything
    for picture, is_key in with_keys(pictures, size):
        small = shrink(picture.glance(), grid)
        is_blank = _is_blank(small)
        if is_blank and last and picture.time_s - last[0].time_s <= DROPOUT_S:
            # Taken for two cuts, a dropout would lose all that is being followed.
            yield Moment(picture.time_s, last[1], last[0].render, stands_in=True), is_key
            continue
        steady = exposure.steady(small, is_key=is_key)
        last = None if is_blank else (picture, steady)
        yield Moment(picture.time_s, steady, picture.render), is_key


def _is_blank(small: Image) -> bool:
    ranges = (cv2.minMaxLoc(channel) for channel in cv2.split(small))
    return all(highest - lowest <= BLANK_LEVELS for lowest, highest, _, _ in ranges)

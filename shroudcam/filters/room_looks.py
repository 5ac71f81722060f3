"""Decide when the room must be classified, from what has changed since it last was."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from shroudcam.filters.buffers import RoomBuffer
from shroudcam.filters.difference import differs
from shroudcam.filters.grid import shrink
from shroudcam.values import NO_ROOM, Frame, Image, Mask, Size

_THUMBNAIL_SIZE = Size(64, 36)
_MAX_UNCHANGED_RATIO = 0.05  # of the frame
_MIN_CHANGED_RATIO = 0.15
_BORDERLINE_SCORES = (0.1, 0.5)  # around `CANDIDATE_SCORE`, where the mean of several looks can differ


@dataclass(frozen=True, eq=False)
class RoomView:
    """A thumbnail of a frame, and where it shows the room rather than people."""

    thumbnail_bgr: Image
    is_room: Mask

    @classmethod
    def from_frame(cls, image_bgr: Image, people: Mask) -> Self:
        return cls(shrink(image_bgr, _THUMBNAIL_SIZE), shrink(people, _THUMBNAIL_SIZE) == 0)

    def measure_change(self, reference: RoomView) -> float:
        """The ratio of the frame that shows room which `reference` hid or showed differently."""
        is_new = ~reference.is_room | (differs(self.thumbnail_bgr, reference.thumbnail_bgr) > 0)
        return float(np.mean(self.is_room & is_new))

    def fill_from(self, earlier: RoomView) -> RoomView:
        """Return this view, with the room of `earlier` wherever people hide it now."""
        thumbnail_bgr = np.where(self.is_room[..., None], self.thumbnail_bgr, earlier.thumbnail_bgr)
        return RoomView(thumbnail_bgr, self.is_room | earlier.is_room)


class RoomLooks:
    """Fills `buffer`, with as few runs of the room model as are safe."""

    def __init__(self, buffer: RoomBuffer) -> None:
        self._buffer = buffer
        self._requested: tuple[float, RoomView] | None = None  # with its frame's time
        self._classified_view: RoomView | None = None

    def is_due(self, frame: Frame, people: Mask) -> bool:
        """Whether to classify this frame.

        `NO_ROOM` holds only for what was visible: a light may come on, or the presenter may lean aside.
        """
        now_s = frame.time_s
        is_unrecognised = NO_ROOM in (self._buffer.candidates or ())
        if not (self._buffer.wants_look(now_s) or is_unrecognised):
            return False
        view, reference = RoomView.from_frame(frame.image_bgr, people), self._classified_view
        if is_unrecognised and reference and view.measure_change(reference) >= _MIN_CHANGED_RATIO:
            self._buffer.expire()
        if is_due := self._buffer.wants_look(now_s):
            self._requested = now_s, view
        return is_due

    def add_result(
        self,
        scores: Mapping[str, float],
        time_s: float,
        image_bgr: Image,
        people: Mask,
        rooms_with_rules: Collection[str],
    ) -> None:
        """Add the `scores` of the frame at `time_s`. `image_bgr` and `people` are of the current frame.

        If the room looks the same in both, the scores also count for the looks that the buffer lacks.
        """
        self._buffer.add(scores, time_s)
        if self._requested is None or self._requested[0] != time_s:  # a beacon changed the scores
            return
        view = self._requested[1]
        self._classified_view = view.fill_from(self._classified_view or view)
        low, high = _BORDERLINE_SCORES
        if any(low < scores.get(room, 0.0) < high for room in rooms_with_rules):
            return
        if RoomView.from_frame(image_bgr, people).measure_change(view) <= _MAX_UNCHANGED_RATIO:
            for _ in range(self._buffer.missing_look_count):
                self._buffer.add(scores, time_s)

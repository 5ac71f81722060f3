"""Which rooms a recording may show, and when."""

from bisect import bisect_right
from collections.abc import Mapping

from shroudcam.filters.buffers import MIN_LOOKS, ROUTINE_LOOK_S, RoomBuffer, candidates_of
from shroudcam.filters.difference import differs
from shroudcam.filters.grid import area
from shroudcam.values import Image

NEW_VIEW_SHARE = 0.35

type Rooms = frozenset[str] | None  # `None`: it could be any


def either(one: Rooms, other: Rooms) -> Rooms:
    return None if one is None or other is None else one | other


class RoomSampler:
    """Picks the key frames whose room is worth recognising, without waiting for any answer."""

    def __init__(self) -> None:
        self._view: Image | None = None
        self._looks, self._looked_s = 0, 0.0

    def is_new_view(self, steady: Image) -> bool:
        if self._view is not None:
            changed = differs(steady, self._view)
            if area(changed) < NEW_VIEW_SHARE * changed.size:
                return False
        self._view, self._looks = steady, 0
        return True

    def wants_look(self, time_s: float) -> bool:
        if self._looks >= MIN_LOOKS and time_s - self._looked_s < ROUTINE_LOOK_S:
            return False
        self._looks, self._looked_s = self._looks + 1, time_s
        return True


class RoomTimeline:
    """The room buffer's verdict also holds for the looks that it took to reach it."""

    def __init__(self) -> None:
        self._buffer = RoomBuffer()
        self._starts_s: list[float] = []
        self._rooms: list[Rooms] = []
        self._unsettled = 0

    def add(self, look: Mapping[str, float], time_s: float, *, is_new_view: bool) -> None:
        if is_new_view:
            self._buffer.clear()
            self._unsettled = 0
        self._buffer.add(look, time_s)
        self._starts_s.append(time_s)
        self._rooms.append(candidates_of(look) or None)
        self._unsettled += 1
        if self._buffer.scores:
            self._rooms[-self._unsettled :] = [self._buffer.candidates] * self._unsettled
            self._unsettled = 0

    def at(self, time_s: float) -> Rooms:
        return self._rooms[max(bisect_right(self._starts_s, time_s) - 1, 0)] if self._rooms else None

"""Repair a track's timestamps where they are missing, repeated, out of order or restarted."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

_MIN_STEP_S = 0.001  # the resolution of most containers
_RESTART_S = 0.5  # a larger backward step starts a new segment, as in concatenated recordings
_AUDIO_JITTER_S = 0.005
_OUTLIER_LOOKAHEAD, _MAX_LOOKAHEAD = 4, 32  # in items; decoded frames are buffered meanwhile
# A track that stays more than _MAX_LAG_S behind its timestamps for _LAG_TIMEOUT_S is slewed back to them.
_MAX_LAG_S, _LAG_TIMEOUT_S, _SLEW_RATIO = 0.05, 2.0, 0.02


class TimedItem[Item](NamedTuple):
    item: Item
    time_s: float
    duration_s: float


class _PendingItem[Item](NamedTuple):
    item: Item
    timestamp_s: float | None
    duration_s: float


class TimestampRepairer[Item]:
    """Give strictly increasing times to the frames or packets of one track, in their order.

    Valid timestamps are kept, gaps included. An item with an invalid one follows its predecessor.

    Args:
        origin_s: The timestamp that becomes time 0.
        is_audio: Whether durations are exact, so that items cannot overlap. A video frame's duration
            is only nominal.
    """

    def __init__(self, origin_s: float, *, is_audio: bool = False) -> None:
        self._is_audio = is_audio
        self._offset_s = self._previous_offset_s = -origin_s
        self._pending: deque[_PendingItem[Item]] = deque()
        self._last_timestamp_s: float | None = None  # as in the file, without the offset
        self._last_time_s: float | None = None
        self._expected_s = 0.0
        self._lag_s = self._last_in_sync_s = 0.0

    def repair(self, items: Iterable[tuple[Item, float | None, float]]) -> Iterator[TimedItem[Item]]:
        """Push each (item, timestamp_s, duration_s), then flush."""
        for item in items:
            yield from self.push(*item)
        yield from self.flush()

    def push(self, item: Item, timestamp_s: float | None, duration_s: float) -> list[TimedItem[Item]]:
        """Return the items whose time is now known. An irregular timestamp delays them."""
        self._pending.append(_PendingItem(item, timestamp_s, duration_s))
        ready = []
        while self._pending and not self._needs_lookahead():
            ready.append(self._pop_item())
        return ready

    def flush(self) -> list[TimedItem[Item]]:
        return [self._pop_item() for _ in range(len(self._pending))]

    def _needs_lookahead(self) -> bool:
        head = self._pending[0]
        if self._is_new(head.timestamp_s):
            return self._follows_gap(head) and len(self._pending) <= _OUTLIER_LOOKAHEAD
        has_new = any(self._is_new(pending.timestamp_s) for pending in self._pending)
        return not self._is_audio and not has_new and len(self._pending) < _MAX_LOOKAHEAD

    def _is_new(self, timestamp_s: float | None) -> bool:
        return timestamp_s is not None and timestamp_s != self._last_timestamp_s

    def _follows_gap(self, head: _PendingItem[Item]) -> bool:
        if head.timestamp_s is None or self._last_time_s is None:
            return False
        return head.timestamp_s + self._offset_s > self._expected_s + head.duration_s / 2

    def _is_outlier(self, head: _PendingItem[Item]) -> bool:
        """Whether `head` jumps forward and the following timestamps return."""
        if head.timestamp_s is None or self._last_timestamp_s is None or not self._follows_gap(head):
            return False
        return any(
            later.timestamp_s is not None and self._last_timestamp_s < later.timestamp_s < head.timestamp_s
            for later in islice(self._pending, _OUTLIER_LOOKAHEAD)
        )

    def _pop_item(self) -> TimedItem[Item]:
        head = self._pending.popleft()
        if self._is_outlier(head):
            time_s = self._expected_s
            self._lag_s += head.duration_s  # the next item may carry this one's timestamp
        elif head.timestamp_s is not None and self._is_new(head.timestamp_s):
            time_s = self._apply_timestamp(head.timestamp_s, head.duration_s)
        else:
            time_s = self._interpolate_time()
        if self._last_time_s is not None:
            time_s = max(time_s, self._last_time_s + min(_MIN_STEP_S, head.duration_s / 2 or _MIN_STEP_S))
        self._last_time_s, self._expected_s = time_s, time_s + head.duration_s
        return TimedItem(head.item, time_s, head.duration_s)

    def _interpolate_time(self) -> float:
        """Follow the last item. Video frames are spaced more closely to fit before the next timestamp."""
        if not self._is_audio and self._last_time_s is not None:
            for step_count, later in enumerate(self._pending, start=2):
                if later.timestamp_s is not None and self._is_new(later.timestamp_s):
                    interval_s = later.timestamp_s + self._offset_s + self._lag_s - self._last_time_s
                    if interval_s > -_RESTART_S:
                        return min(self._expected_s, self._last_time_s + interval_s / step_count)
                    break
        return self._expected_s

    def _apply_timestamp(self, timestamp_s: float, duration_s: float) -> float:
        last_s, self._last_timestamp_s = self._last_timestamp_s, timestamp_s
        if last_s is None:
            return timestamp_s + self._offset_s
        if timestamp_s < last_s - _RESTART_S:
            self._previous_offset_s, self._offset_s = self._offset_s, self._expected_s - timestamp_s
        elif (
            timestamp_s > last_s + _RESTART_S
            and abs(timestamp_s + self._previous_offset_s - self._expected_s) < _RESTART_S
        ):
            self._offset_s = self._previous_offset_s  # the backward step was a glitch, not a restart
        stated_s = timestamp_s + self._offset_s
        overlap_s = self._expected_s - stated_s
        if timestamp_s < last_s or (self._is_audio and overlap_s > min(_AUDIO_JITTER_S, duration_s / 2)):
            self._lag_s = max(overlap_s, 0.0)
        else:
            self._lag_s = min(max(overlap_s, 0.0), self._lag_s)
        if self._lag_s <= _MAX_LAG_S:
            self._last_in_sync_s = self._expected_s
        elif self._expected_s - self._last_in_sync_s > _LAG_TIMEOUT_S:
            self._lag_s -= _SLEW_RATIO * duration_s
        return stated_s + self._lag_s

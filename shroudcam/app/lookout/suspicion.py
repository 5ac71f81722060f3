"""When one person deserves a close look, and what a run of looks adds up to."""

import math
from dataclasses import dataclass, replace

from shroudcam.app.lookout.follower import Hands
from shroudcam.models.photo_taking import LIKELY
from shroudcam.values import Box

SURE = 0.8  # a stream gives a false alarm many chances, so it asks for more than one photo does
_SETTLE_S = 0.3  # a look in the middle of a raise would be wasted
_MOTION_COUNTS_FOR_S = 2.5
_SECOND_LOOK_S, _WHILE_IT_LASTS_S = 0.5, 1.5
# The wait after one fruitless look. It doubles with each further one, since a chin can rest on a hand
# for an hour. Low hands get a look too, as the pose is sometimes wrong.
_WAITS_S = {Hands.RAISED: 1.0, Hands.UNSEEN: 2.0, Hands.LOW: 8.0}
_MOST_DOUBLINGS = 2
_MISSES_TO_END = 2


@dataclass(frozen=True)
class Event:
    """Someone taking a photo. It is given once when it is confirmed, and again when it `is_over`."""

    start_s: float
    end_s: float
    box: Box
    score: float
    is_over: bool = False


class Suspicion:
    def __init__(self) -> None:
        self.event: Event | None = None
        self._hands, self._is_matching = Hands.UNSEEN, False
        self._raised_at_s = self._moved_at_s = self._looked_at_s = -math.inf
        self._hit: Event | None = None  # the last look, if it was likely
        self._misses = 0

    def note(self, time_s: float, hands: Hands, *, matches_motion: bool) -> None:
        has_raised = hands is Hands.RAISED and self._hands is Hands.LOW
        has_moved = matches_motion and not self._is_matching
        if has_raised:
            self._raised_at_s = time_s
        if has_moved:
            self._moved_at_s = time_s
        if (has_raised or has_moved) and not self.event:
            self._misses = 0
        self._hands, self._is_matching = hands, matches_motion

    @property
    def due_at_s(self) -> float:
        if self.event:
            return self._looked_at_s + (_SECOND_LOOK_S if self._misses else _WHILE_IT_LASTS_S)
        if self._hit and self._hit.score >= SURE:
            return self._looked_at_s + _SECOND_LOOK_S
        if self._moved_at_s > self._looked_at_s:
            return self._moved_at_s + _SETTLE_S
        doublings = min(max(self._misses - 1, 0), _MOST_DOUBLINGS)
        return self._looked_at_s + _WAITS_S[self._hands] * 2.0**doublings

    def judged(self, time_s: float, box: Box, chance: float) -> Event | None:
        """The event, if this look begins or ends one."""
        self._looked_at_s = time_s
        self._misses = 0 if chance >= LIKELY else self._misses + 1
        if event := self.event:
            if self._misses >= _MISSES_TO_END:
                return self.close(event.end_s)
            self.event = replace(event, end_s=time_s, box=box, score=max(event.score, chance))
            return None
        earlier, self._hit = self._hit, None
        if chance < LIKELY:
            return None
        has_just_raised = time_s - self._raised_at_s <= _MOTION_COUNTS_FOR_S
        hit = Event(self._raised_at_s if has_just_raised else time_s, time_s, box, chance)
        if earlier and max(earlier.score, chance) >= SURE:
            self.event = replace(hit, start_s=earlier.start_s, score=max(earlier.score, chance))
        elif chance >= SURE and time_s - self._moved_at_s <= _MOTION_COUNTS_FOR_S:
            self.event = hit
        else:
            self._hit = hit
        return self.event

    def close(self, time_s: float) -> Event | None:
        event, self.event = self.event, None
        return event and replace(event, end_s=time_s, is_over=True)

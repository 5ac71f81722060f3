"""Which key frames of a recording to examine for a private situation, and what follows from the answers."""

import math
from collections.abc import Mapping

import numpy as np

from shroudcam.filters import palette
from shroudcam.filters.grid import area
from shroudcam.filters.situations import SAME_POSTURE, watched_in
from shroudcam.filters.stretches import Stretch, private_stretches
from shroudcam.values import Image, Mask

ROUTINE_S = 4.0
SAME_COLOURS = 0.7  # the share that two sights of one person in the same clothes have in common


class Sight:
    """The most prominent person in a key frame. The mask is empty if there is nobody."""

    def __init__(self, person: Mask, colours: Image) -> None:
        counts = palette.count(colours, person)
        self._person, self._shares = person, counts / max(float(counts.sum()), 1.0)

    def is_like(self, other: Sight) -> bool:
        either = area(self._person | other._person)
        return not either or (
            area(self._person & other._person) >= SAME_POSTURE * either
            and float(np.minimum(self._shares, other._shares).sum()) >= SAME_COLOURS
        )


class SituationTimeline:
    """Call `see` for every key frame, and `learn` with the answer while it `wants_check`."""

    def __init__(self, watched: frozenset[str]) -> None:
        self._watched = watched
        self._answers: list[tuple[float, Mapping[str, float]]] = []
        self._cuts_s: list[float] = []
        self._time_s = self._checked_s = -math.inf
        self._now: Sight | None = None
        self._checked: Sight | None = None  # none after a hit, so that every key frame is examined

    def see(self, time_s: float, sight: Sight, *, is_new_view: bool) -> None:
        self._time_s, self._now = time_s, sight
        if is_new_view:
            self._checked = None
            self._cuts_s.append(time_s)

    def wants_check(self, *, is_last: bool = False) -> bool:
        if not self._watched or self._now is None or self._time_s == self._checked_s:
            return False
        is_due = is_last or self._time_s - self._checked_s >= ROUTINE_S
        return is_due or self._checked is None or not self._now.is_like(self._checked)

    def learn(self, situations: Mapping[str, float]) -> None:
        self._checked = None if watched_in(situations, self._watched) else self._now
        self._checked_s = self._time_s
        self._answers.append((self._time_s, situations))

    def stretches(self) -> list[Stretch]:
        return private_stretches(self._answers, self._watched, [*self._cuts_s, math.inf])

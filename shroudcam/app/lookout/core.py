"""Frames and boxes in, events out. It reads no clock, so a call and a file drive it alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from shroudcam.app.lookout.follower import Follower
from shroudcam.app.lookout.models import LookoutModels
from shroudcam.app.lookout.suspicion import Event, Suspicion
from shroudcam.filters.gestures.matcher import ArmHistory, Matcher
from shroudcam.models.photo_taking import worth_judging
from shroudcam.values import Box, Frame, Instance

_BETWEEN_LOOKS_S = 0.45  # over everyone, so that a crowd cannot keep SigLIP running
_THINGS_STAY_S = 2.0
_CHECKS_TO_LEAVE = 2  # one can miss
_FARTHEST_STEP = 0.7  # from one check to the next, in the person's own size


@dataclass(eq=False)
class _Person:
    follower: Follower
    history: ArmHistory = field(default_factory=ArmHistory)
    suspicion: Suspicion = field(default_factory=Suspicion)
    missed_checks: int = 0


class Lookout:
    """Use it from one thread. Motions need five frames a second or more; postures work at any rate."""

    def __init__(self, models: LookoutModels, matcher: Matcher | None = None) -> None:
        self._models, self.matcher = models, matcher or Matcher()
        self._people: list[_Person] = []
        self._things: Sequence[Instance] = ()
        self._time_s = self._checked_at_s = self._looked_at_s = -math.inf

    @property
    def is_alone(self) -> bool:
        return not self._people

    @property
    def ongoing(self) -> tuple[Event, ...]:
        return tuple(person.suspicion.event for person in self._people if person.suspicion.event)

    def step(
        self, frame: Frame, others: Sequence[Box] | None = None, things: Sequence[Instance] = ()
    ) -> list[Event]:
        """The events that begin or end here.

        After a check, pass everyone but the presenter and the things that it found. Otherwise pass neither.
        """
        events = self.finish() if frame.time_s < self._time_s else []
        gap_s, self._time_s = frame.time_s - self._time_s, frame.time_s
        if others is not None:
            self._things, self._checked_at_s = things, frame.time_s
            events += self._take_roll(worth_judging(others, frame.image_bgr))
        for person in self._people:
            if arms := person.follower.advance(frame, self._models.poses()):
                person.history.add(arms)
            matches = arms is not None and person.history.matches(self.matcher)
            person.suspicion.note(frame.time_s, person.follower.hands, matches_motion=matches)
        return events + self._look_closely(frame, gap_s)

    def finish(self) -> list[Event]:
        """At a cut or the end: forgets everyone, and ends their events."""
        events = self._dismiss(self._people)
        self._time_s = self._looked_at_s = -math.inf
        return events

    def _take_roll(self, boxes: list[Box]) -> list[Event]:
        absent = list(self._people)
        pairs = ((_steps(person.follower.box, box), person, box) for person, box in product(absent, boxes))
        for steps, person, box in sorted(pairs, key=lambda pair: pair[0]):
            if steps <= _FARTHEST_STEP and person in absent and box in boxes:
                person.follower.place(box)
                person.missed_checks = 0
                absent.remove(person)
                boxes.remove(box)
        for person in absent:
            person.missed_checks += 1
        self._people += [_Person(Follower(box)) for box in boxes]
        # The benefit of the doubt is for someone whose pose is still there.
        gone = [one for one in absent if one.missed_checks >= _CHECKS_TO_LEAVE or not one.follower.pose]
        return self._dismiss(gone)

    def _dismiss(self, gone: list[_Person]) -> list[Event]:
        self._people = [person for person in self._people if person not in gone]
        return [event for person in gone if (event := person.suspicion.close(self._time_s))]

    def _look_closely(self, frame: Frame, gap_s: float) -> list[Event]:
        """At whoever has waited longest. Sparse frames make up for it with several looks each."""
        if frame.time_s - self._looked_at_s < _BETWEEN_LOOKS_S:
            return []
        allowed = min(max(gap_s / _BETWEEN_LOOKS_S, 1), len(self._people))
        due = [
            one for one in self._people if one.suspicion.due_at_s <= frame.time_s and not one.missed_checks
        ]
        things = self._things if frame.time_s - self._checked_at_s <= _THINGS_STAY_S else ()
        events = []
        for person in sorted(due, key=lambda one: one.suspicion.due_at_s)[: int(allowed)]:
            self._looked_at_s, box = frame.time_s, person.follower.box
            chance = self._models.judge().chance(frame.image_bgr, box, person.follower.pose, things)
            if event := person.suspicion.judged(frame.time_s, box, chance):
                events.append(event)
        return events


def _steps(one: Box, other: Box) -> float:
    apart = math.hypot(one.x0 + one.x1 - other.x0 - other.x1, one.y0 + one.y1 - other.y0 - other.y1) / 2
    return apart / max(other.width, other.height)

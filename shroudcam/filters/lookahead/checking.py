"""Turn moments into anchors, asking the detector for whatever the survey did not."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from shroudcam.filters.buffers import candidates_of
from shroudcam.filters.checks import CheckRequest, CheckResult
from shroudcam.filters.grid import area, blank, union
from shroudcam.filters.lookahead.anchors import Anchor, Reader
from shroudcam.filters.lookahead.closer import answers, square_around, unaccounted
from shroudcam.filters.lookahead.legs import Leg
from shroudcam.filters.lookahead.moments import Moment
from shroudcam.filters.lookahead.rooms import Rooms, either
from shroudcam.filters.lookahead.survey import Survey
from shroudcam.filters.situations import watched_in
from shroudcam.values import Instance, Mask

type Examine = Callable[[Sequence[CheckRequest]], list[CheckResult]]

AT_ONCE = 2


class _Look(NamedTuple):
    moment: Moment
    instances: Sequence[Instance]
    rooms: Rooms
    followed: Mask
    is_tracked: bool


class Checking:
    def __init__(self, survey: Survey, reader: Reader, examine: Examine) -> None:
        self._survey, self._reader, self._examine = survey, reader, examine
        self._followed = blank(survey.grid)
        self._previous_key: Anchor | None = None

    def key(self, moment: Moment, instances: Sequence[Instance]) -> Anchor:
        if moment.stands_in:
            instances = self._examine([CheckRequest(moment.frame(), self._survey.labels)])[0].instances
        rooms = self._survey.rooms.at(moment.time_s)
        is_tracked = self._previous_key is not None and _has_presenter_in_shot(self._previous_key, moment)
        (anchor,) = self._read([_Look(moment, instances, rooms, self._followed, is_tracked)])
        self._previous_key = anchor
        if area(anchor.presenter):
            self._followed = anchor.presenter
        return anchor

    def between(self, places: Sequence[tuple[Leg, Moment]], *, at_cut: bool = False) -> Iterator[Anchor]:
        # A shot between two key frames may show a room of its own.
        room_behind = blank(self._survey.grid) if at_cut and self._survey.rules.by_room else None
        watched = self._survey.rules.situations if at_cut else frozenset()
        for start in range(0, len(places), AT_ONCE):
            batch, looks = places[start : start + AT_ONCE], []
            requests = [
                CheckRequest(moment.frame(), self._survey.labels, room_behind=room_behind, situations=watched)
                for _, moment in batch
            ]
            results = self._examine(requests)
            for (leg, moment), result in zip(batch, results, strict=True):
                rooms = either(leg.first.rooms, leg.last.rooms)
                if result.rooms is not None:
                    rooms = either(rooms, candidates_of(result.rooms) or None)
                masks = [
                    end.presenter for end in (leg.first, leg.last) if _has_presenter_in_shot(end, moment)
                ]
                followed = union(masks, self._survey.grid) if masks else self._followed
                looks.append(_Look(moment, result.instances, rooms, followed, bool(masks)))
            for anchor, result in zip(self._read(looks), results, strict=True):
                anchor.situation = watched_in(result.situations, watched) if result.situations else None
                yield anchor

    def _read(self, looks: Sequence[_Look]) -> list[Anchor]:
        """Once more with a close-up, where the presenter holds something unaccounted for."""
        anchors = [self._reader.read(*look) for look in looks]
        if not self._survey.hides_objects:
            return anchors
        things = {at: thing for at, thing in enumerate(map(unaccounted, anchors)) if thing is not None}
        requests = [
            CheckRequest(
                looks[at].moment.frame(), self._survey.labels, close_up=square_around(thing), objects=False
            )
            for at, thing in things.items()
        ]
        for (at, thing), closer in zip(things.items(), self._examine(requests), strict=True):
            look, more = looks[at], answers(closer.instances, thing, self._survey.rules.optimal_score)
            anchors[at] = self._reader.read(*look._replace(instances=[*look.instances, *more]))
        return anchors


def _has_presenter_in_shot(anchor: Anchor, moment: Moment) -> bool:
    return anchor.moment.shot_index == moment.shot_index and area(anchor.presenter) > 0

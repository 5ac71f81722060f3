"""The first pass: check the key frames, and learn who presents and in which rooms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from shroudcam.filters.checks import CheckRequest, CheckResult
from shroudcam.filters.findings import COMPANIONS, CORE, NEWCOMER_FACTOR
from shroudcam.filters.grid import above, area, blank, grid_for, likelihood, shrink
from shroudcam.filters.identity import SURE_SCORE, Person, prominence
from shroudcam.filters.lookahead.casting import Casting
from shroudcam.filters.lookahead.discretion import Sight, SituationTimeline
from shroudcam.filters.lookahead.moments import Exposure
from shroudcam.filters.lookahead.rooms import RoomSampler, RoomTimeline
from shroudcam.filters.palette import colours_of
from shroudcam.filters.rules import PERSON, SCREEN_LABELS, OnPhoto, Rules
from shroudcam.values import Frame, Image, Instance, Size

THOROUGH_S = 30.0  # small things that stand still are found then, and stay covered in between
CAMERAS = frozenset({"cell phone", "remote"})  # what the detector calls them


def labels_of(rules: Rules) -> frozenset[str]:
    """All that needs a real mask, whichever room this turns out to be."""
    policy = rules.policy_in(None)
    return COMPANIONS | policy.labels | (SCREEN_LABELS if policy.judges_screens else frozenset())


def people_in(instances: Iterable[Instance], grid: Size, least_score: float) -> dict[Person, Instance]:
    people = {
        Person(item.score, above(likelihood(item, grid), CORE), item.embedding): item
        for item in instances
        if item.label == PERSON and item.score >= least_score
    }
    return {person: item for person, item in people.items() if area(person.mask)}


@dataclass(frozen=True, eq=False)
class Question:
    request: CheckRequest
    steady: Image
    is_new_view: bool


class Survey:
    """Questions may run ahead of the answers, which must come in the same order."""

    def __init__(self, rules: Rules, size: Size, *, needs_rooms: bool = False) -> None:
        self.rules, self.size, self.grid = rules, size, grid_for(size)
        self.labels = labels_of(rules)
        self.hides_objects = any(labels != {PERSON} for labels in rules.policy_in(None).kinds.values())
        self.casting, self.rooms = Casting(), RoomTimeline()
        self.situations = SituationTimeline(rules.situations)
        self.last_look: Mapping[str, float] | None = None  # at the room, which every new view gets
        self._kept = self.labels if rules.on_photo is OnPhoto.OFF else self.labels | CAMERAS
        self._needs_rooms = needs_rooms or bool(rules.by_room)
        self._exposure, self._sampler = Exposure(), RoomSampler()
        self._thorough_s = -THOROUGH_S

    def ask(self, key: Frame) -> Question:
        steady = self._exposure.steady(shrink(key.image_bgr, self.grid), is_key=True)
        is_new_view = self._sampler.is_new_view(steady)
        thorough = key.time_s - self._thorough_s >= THOROUGH_S
        if thorough:
            self._thorough_s = key.time_s
        looks = self._needs_rooms and self._sampler.wants_look(key.time_s)
        request = CheckRequest(key, self.labels, thorough, room_behind=blank(self.grid) if looks else None)
        return Question(request, steady, is_new_view)

    def learn(self, question: Question, result: CheckResult) -> list[Instance]:
        """Returns what the second pass needs to know of this key frame."""
        people, colours = (
            list(people_in(result.instances, self.grid, SURE_SCORE)),
            colours_of(question.steady),
        )
        time_s = result.request.frame.time_s
        self.casting.add(people, question.steady)
        main = max(people, key=prominence).mask if people else blank(self.grid)
        self.situations.see(time_s, Sight(main, colours), is_new_view=question.is_new_view)
        if result.rooms is not None:
            self.rooms.add(result.rooms, time_s, is_new_view=question.is_new_view)
            self.last_look = result.rooms
        least = self.rules.basic_score * NEWCOMER_FACTOR
        return [item for item in result.instances if item.score_as(self._kept) >= least]

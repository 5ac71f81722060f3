"""Read a check's instances in the light of the rules: what is ticked, and who is who."""

from collections.abc import Callable, Sequence

from shroudcam.filters.buffers import InstanceBuffer
from shroudcam.filters.checks import Sighting
from shroudcam.filters.findings import COMPANIONS, CORE, FRINGE, NEWCOMER_FACTOR, WORN_SHARE, Findings
from shroudcam.filters.grid import above, area, blank, box_mask, grow, likelihood, share, union
from shroudcam.filters.heads import heads_of
from shroudcam.filters.identity import Person
from shroudcam.filters.rules import MARKS, PERSON, SCREEN_LABELS, SCREEN_RULES, Policy
from shroudcam.values import Box, Instance, Mask, size_of

SAME_SPOT_OVERLAP = 0.6


def read_findings(
    instances: Sequence[Instance],
    policy: Policy,
    buffer: InstanceBuffer,
    *,
    body: Mask,
    foreign: Mask,
    choose_presenter: Callable[[Sequence[Person]], Person | None],
    is_guest: Callable[[Person], bool] = lambda _: False,
    follows_marks: bool = False,
    faces: Sequence[Box] = (),
) -> Findings:
    """`body` and `foreign` are where the presenter and anything unchecked were thought to be.

    Unless the caller `follows_marks`, text and tattoos on people are ticked things like any other.
    """
    reading = _Reading(instances, policy, buffer, body, follows_marks=follows_marks)
    reading.cast(choose_presenter, is_guest, foreign)
    for item in instances:
        reading.sort(item)
    reading.admit()  # only now, since any instance may have put its kind in the buffer
    if follows_marks and policy.labels & MARKS:
        reading.place_marks(faces)
    reading.found.sightings = reading.sightings_among(instances)
    return reading.found


class _Reading:
    def __init__(
        self,
        instances: Sequence[Instance],
        policy: Policy,
        buffer: InstanceBuffer,
        body: Mask,
        *,
        follows_marks: bool,
    ) -> None:
        self._policy, self._buffer, self._body, self._follows_marks = policy, buffer, body, follows_marks
        self._grid = grid = size_of(body)
        self.found = Findings(grid, policy)
        wanted = (COMPANIONS, *policy.kinds.values(), *[SCREEN_LABELS] * policy.judges_screens)
        self._odds = {
            item: likelihood(item, grid)
            for item in instances
            if any(item.score_as(labels) >= policy.basic_score * NEWCOMER_FACTOR for labels in wanted)
        }
        self._cores = {item: above(odds, CORE) for item, odds in self._odds.items()}
        self._people = {
            Person(item.score, core, item.embedding): item
            for item, core in self._cores.items()
            if item.label == PERSON and area(core)
        }
        self._ticks: dict[Instance, list[str]] = {}
        self._covered: set[Instance] = set()

    def cast(
        self,
        choose_presenter: Callable[[Sequence[Person]], Person | None],
        is_guest: Callable[[Person], bool],
        foreign: Mask,
    ) -> None:
        found, body = self.found, self._body
        chosen = choose_presenter(list(self._people))
        self._presenter = self._people[chosen] if chosen else None
        self._presenter_odds = self._odds[self._presenter] if self._presenter else blank(self._grid)
        found.presenter = above(self._presenter_odds, CORE)
        guests = (one.mask for one in self._people if one is not chosen and is_guest(one))
        found.welcome |= found.presenter | union(guests, self._grid)
        self._known, self._figure = grow(found.welcome, 1), body | foreign | found.presenter
        # Until the presenter is followed, they are foreign themselves, with all that they wear.
        self._newcomers = grow(foreign if area(body) else foreign & ~self._known, 2)
        self._wearers: Mask = body | found.welcome
        if PERSON not in self._policy.labels:
            self._wearers |= union((one.mask for one in self._people), self._grid) & self._figure

    def sort(self, item: Instance) -> None:
        policy, core = self._policy, self._cores.get(item)
        if item.label == PERSON and (core is None or share(core, inside=self._known) > 0.7):
            # A second guess at the presenter, or someone nearly hidden behind them: only the rest counts.
            is_sure_other = item is not self._presenter and item.score >= policy.optimal_score
            if core is not None and is_sure_other and PERSON in policy.labels:
                self.found.ticked |= core & ~grow(self._known, 3)
            return
        if self._follows_marks and core is not None and item.label in MARKS:
            worn = share(core, inside=grow(self._wearers, 2))
            if worn > WORN_SHARE:
                self.found.marks[item.label] |= above(self._odds[item], FRINGE)
                self.found.scores[item.label] = max(self.found.scores.get(item.label, 0.0), item.score)
                self._covered.add(item)
            if worn > 1 - WORN_SHARE:
                return
        self.found.others.append(item)
        if core is not None and not (_is_shown(item, policy) or (policy.shows_held and self._is_held(item))):
            self._ticks[item] = self._ticks_of(item)

    def admit(self) -> None:
        found, policy = self.found, self._policy
        for item, kinds in self._ticks.items():
            core, is_sure = self._cores[item], item.score >= policy.optimal_score
            if kinds:
                is_admitted = self._is_new(item) or any(map(self._buffer.remembers, kinds))
                if is_admitted:
                    self._covered.add(item)
                    if item.label != PERSON and item.score_as(policy.labels) >= policy.basic_score:
                        found.likely |= core
                if not self._is_held(item):
                    odds = self._odds[item], self._presenter_odds
                    found.add_standing(item, *odds, is_admitted=is_admitted, is_sure=is_sure)
                elif is_admitted:
                    found.add_held(self._odds[item])
            elif item.label in COMPANIONS and is_sure and share(core, inside=self._figure) > 0.3:
                found.welcome |= core
        for item in found.others:
            if item.score >= policy.optimal_score and not self._ticks.get(item) and item.label != PERSON:
                place = box_mask(item.box, self._grid)
                if share(place, inside=self._newcomers) > 0.4:
                    found.harmless |= place
        found.people |= found.welcome
        found.welcome &= ~found.ticked

    def place_marks(self, faces: Sequence[Box]) -> None:
        found = self.found
        shown = (
            one.mask
            for one, item in self._people.items()
            if item is self._presenter or one.score >= self._policy.optimal_score
        )
        found.heads = heads_of(shown, faces, within=grow(found.welcome, 2))
        # Covers are drawn on live people alone, so the rest of a mark must stay out of the cleared room.
        off_people = union(found.marks.values(), self._grid) & ~grow(self._body | found.welcome, 1)
        found.ticked |= off_people
        found.admitted |= off_people

    def sightings_among(self, instances: Sequence[Instance]) -> list[Sighting]:
        return [
            Sighting(item.label, item.score, item.box, item in self._covered, item is self._presenter)
            for item in instances
            if item in self._covered or item is self._presenter or item.score >= self._policy.optimal_score
        ]

    def _ticks_of(self, item: Instance) -> list[str]:
        policy, best = self._policy, self.found.scores
        least = policy.basic_score * (NEWCOMER_FACTOR if item.label != PERSON and self._is_new(item) else 1)
        scores = {kind: item.score_as(labels) for kind, labels in policy.kinds.items()}
        for kind, score in scores.items():
            best[kind] = max(best[kind], score)
            if score >= policy.optimal_score:
                self._buffer.saw_clearly(kind)
        ticks = [kind for kind, score in scores.items() if score >= least]
        if ticks or not policy.judges_screens or item.score_as(SCREEN_LABELS) < least:
            return ticks
        is_sure_screen = item.score_as(SCREEN_LABELS) >= policy.optimal_score
        if self._follows_marks and self._is_held(item):  # shown live, so its content could change unchecked
            ticks = [kind for kind in policy.kinds if kind in SCREEN_RULES]
            if is_sure_screen:
                self._buffer.saw_clearly(ticks[0])
        elif is_sure_screen:
            self.found.fit_screens |= box_mask(item.box, self._grid)
        return ticks

    def _is_new(self, item: Instance) -> bool:
        return share(self._cores[item], inside=self._newcomers) > 0.5

    def _is_held(self, item: Instance) -> bool:
        # A person's mask takes in what they hold; a bed's mask takes in who sits before it.
        core, presenter = self._cores[item], self.found.presenter
        is_small = item.label != PERSON and area(core) < area(presenter)
        touches = area(core & grow(self._body | presenter, 3)) > 0
        return is_small and touches and share(core, inside=self._figure) > 0.6


def _is_shown(item: Instance, policy: Policy) -> bool:
    return item.label != PERSON and any(
        spot.label in item.scores and spot.box.overlap(item.box) > SAME_SPOT_OVERLAP
        for spot in policy.shown_things
    )

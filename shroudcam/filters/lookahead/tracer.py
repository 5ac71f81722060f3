"""The second pass: from the survey's key frames to a cover for every frame."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

import cv2

from shroudcam.filters.grid import above, area, close, grow, pare
from shroudcam.filters.lookahead.anchors import NEARBY_CELLS, SURE_LIFE_S, Anchor, Reader, trunk_of
from shroudcam.filters.lookahead.backdrop import Backdrop
from shroudcam.filters.lookahead.checking import AT_ONCE, Checking, Examine
from shroudcam.filters.lookahead.doubt import Doubt, doubt_in
from shroudcam.filters.lookahead.evidence import body_of, gather
from shroudcam.filters.lookahead.legs import Leg
from shroudcam.filters.lookahead.margins import with_margins
from shroudcam.filters.lookahead.marks_traced import hand_over_marks, mark_moments
from shroudcam.filters.lookahead.moments import Moment, is_cut
from shroudcam.filters.lookahead.paint import Cover
from shroudcam.filters.lookahead.screens import UNJUDGED, unjudged_in
from shroudcam.filters.lookahead.survey import Survey
from shroudcam.filters.lookahead.sweep import sweep
from shroudcam.filters.motion import FlowMeter
from shroudcam.filters.rules import MARKS
from shroudcam.values import Instance, Mask, Matte

type NextKey = Callable[[], Sequence[Instance]]  # what the survey kept of the next key frame

FIXED_CHECKS_PER_S, MOVING_CHECKS_PER_S = 1.0, 4.5  # on top of the key frames
BURST, RESERVE = 5.0, 2.0
MOST_WAITING = 240  # frames


class Tracer:
    def __init__(self, survey: Survey, examine: Examine, matte: Matte, *, has_presenter: bool = True) -> None:
        self._survey, self._matte = survey, matte
        self._reader = Reader(survey.rules, survey.casting.presenter if has_presenter else None, matte)
        self._checking = Checking(survey, self._reader, examine)
        self._meter = FlowMeter()
        self._allowance = BURST
        self._backdrop: Backdrop | None = None
        self._legs: deque[Leg] = deque()  # of this shot, as far back as a later check could reach

    def covers(self, footage: Iterable[tuple[Moment, bool]], next_key: NextKey) -> Iterator[Cover]:
        """One for each moment, a few seconds late."""
        return with_margins(self._finished(footage, next_key))

    def _finished(self, footage: Iterable[tuple[Moment, bool]], next_key: NextKey) -> Iterator[Moment]:
        waiting: deque[Moment] = deque()
        moments: list[Moment] = []  # since the last key frame
        first: Anchor | None = None
        for moment, is_key in footage:
            if first:
                moment.follows_cut = is_cut(moments[-1], moment, self._meter, first.presenter)
                moment.shot_index = moments[-1].shot_index + moment.follows_cut
            moments.append(moment)
            waiting.append(moment)
            if not is_key:
                continue
            last = self._checking.key(moment, next_key())
            for shot in self._shots(Leg(first or last, last, moments, self._meter)):
                self._trace(shot)
            for earlier in moments[:-1]:
                earlier.render = None
            first, moments, self._reader.earlier = last, [moment], moment.steady
            self._retire_legs(moment.time_s)
            while waiting[0] is not self._legs[0].first.moment:
                yield waiting.popleft()
        yield from waiting

    def _retire_legs(self, now_s: float) -> None:
        while len(self._legs) > 1 and (
            now_s - self._legs[0].last.moment.time_s >= SURE_LIFE_S
            or sum(len(leg.moments) - 1 for leg in self._legs) > MOST_WAITING
        ):
            # Only now is it certain that the presenter held no secret then.
            self._reader.learn_looks(self._legs.popleft().last)

    def _shots(self, whole: Leg) -> Iterator[Leg]:
        """The frames between two key frames, split at cuts, with a check on each side of a cut."""
        shots = [list(shot) for _, shot in groupby(whole.moments, key=lambda moment: moment.shot_index)]
        anchors = {anchor.moment: anchor for anchor in (whole.first, whole.last)}
        ends = [end for shot in shots for end in dict.fromkeys((shot[0], shot[-1])) if end not in anchors]
        anchors |= zip(ends, self._checking.between([(whole, end) for end in ends], at_cut=True), strict=True)
        for index, shot in enumerate(shots):
            if index:
                self._backdrop = None
                self._legs.clear()
            if anchors[shot[0]].situation and (situation := anchors[shot[-1]].situation):
                for moment in shot:
                    moment.situation = situation
            yield Leg(anchors[shot[0]], anchors[shot[-1]], shot, self._meter)

    def _trace(self, whole: Leg) -> None:
        if self._backdrop is None or not self._reader.wardrobe.counts.any():
            self._reader.learn_looks(whole.first)
        self._backdrop = self._backdrop or Backdrop(whole.first.moment)
        self._backdrop.compare(whole.moments, whole.first, whole.last)
        legs = self._refine(whole, is_moving=self._backdrop.is_moving)
        earlier = list(self._legs)
        missed = False
        for leg in reversed(legs):
            missed = self._sweep(leg, leg.last)
        while missed and earlier:
            leg = earlier.pop()
            missed = self._sweep(leg, leg.last)
            mark_moments(leg, self._matte)
            leg.compact()
        for leg in legs:
            self._sweep(leg, leg.first)
            self._settle(leg)
            mark_moments(leg, self._matte)
            leg.compact()
        self._legs += legs

    def _sweep(self, leg: Leg, start: Anchor) -> bool:
        return hand_over_marks(leg, start) | sweep(leg, start, self._reader.wardrobe, self._matte)

    def _refine(self, whole: Leg, *, is_moving: bool) -> list[Leg]:
        """Spend further checks where the doubt is greatest."""
        # A tight cover on a moving arm has no room for the flow's drift.
        rate = MOVING_CHECKS_PER_S if is_moving or self._survey.labels & MARKS else FIXED_CHECKS_PER_S
        self._allowance = min(self._allowance + rate * whole.length_s, max(rate + RESERVE, BURST))
        legs, fresh = [whole], [whole]
        doubts: list[Doubt] = []
        while fresh and self._allowance >= 1:
            found = (
                doubt_in(leg, self._reader.wardrobe, self._matte, hides_objects=self._survey.hides_objects)
                for leg in fresh
            )
            doubts = sorted([*doubts, *filter(None, found)], key=lambda doubt: -doubt.weight)
            chosen: list[Doubt] = []
            fresh = []
            for doubt in doubts:
                # A presenter who talks with their hands must not use up the checks that a visitor needs.
                if len(chosen) < AT_ONCE and self._allowance >= (1 if doubt.is_foreign else 1 + RESERVE):
                    chosen.append(doubt)
                    self._allowance -= 1
            doubts = [doubt for doubt in doubts if doubt not in chosen]
            anchors = self._checking.between([(doubt.leg, doubt.moment) for doubt in chosen])
            for doubt, anchor in zip(chosen, anchors, strict=True):
                legs.remove(doubt.leg)
                fresh += doubt.leg.split(anchor)
            legs += fresh
        return sorted(legs, key=lambda leg: leg.first.moment.time_s)

    def _settle(self, leg: Leg) -> None:
        """Add what no sweep follows: things that stand in the room, unjudged screens, and the room itself."""
        hides_room = leg.first.hides_room or leg.last.hides_room
        within_reach = grow(leg.first.welcome | leg.last.welcome, NEARBY_CELLS)
        for moment in leg.moments:
            if area(unjudged := unjudged_in(leg, moment, self._matte)):
                moment.secret = moment.secret | unjudged
                moment.labels.add(UNJUDGED)
            if not hides_room and not area((moment.haunted | moment.secret) & within_reach):
                moment.secret = moment.secret | moment.haunted
                continue
            evidence = gather(leg, moment)
            if hides_room or area(moment.haunted & ~moment.secret):
                body = body_of(moment, evidence, self._matte)
                moment.secret = moment.secret | (moment.haunted & ~pare(body, 1))
            moment.presenter = trunk_of(close(evidence.recognised, 2)) & ~moment.strange(
                self._reader.wardrobe
            )
            if hides_room:
                edge: Mask = cv2.convertScaleAbs(moment.matte(self._matte), alpha=2, beta=0)
                edge &= above(edge, 160)
                moment.shown = cv2.min(edge, cv2.blur(grow(body & grow(evidence.carried, 3), 1), (3, 3)))

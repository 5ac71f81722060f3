"""Checked frames, read in the light of the rules. Everything between them is traced from these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from shroudcam.filters.buffers import InstanceBuffer
from shroudcam.filters.difference import differs
from shroudcam.filters.findings import CORE, FRINGE, NEWCOMER_FACTOR, Findings
from shroudcam.filters.grid import (
    above,
    area,
    blank,
    blobs,
    box_mask,
    close,
    dense,
    grow,
    hull,
    likelihood,
    pare,
    share,
)
from shroudcam.filters.identity import Identity
from shroudcam.filters.lookahead.marks_found import Markings, split_markings
from shroudcam.filters.lookahead.moments import Moment
from shroudcam.filters.lookahead.rooms import Rooms
from shroudcam.filters.lookahead.still import ticked_label
from shroudcam.filters.lookahead.wardrobe import Wardrobe
from shroudcam.filters.reading import read_findings
from shroudcam.filters.rules import PERSON, SCREEN_LABELS, WHOLE_ROOM, Policy, Rules
from shroudcam.values import Image, Instance, Mask, Matte, size_of

LIFE_STEP_S = 0.02
SURE_LIFE_S, ADMITTED_LIFE_S = 3.0, 0.6  # how long a cover outlasts its last detection
NEARBY_CELLS = 24  # how far from its mask a part of a secret may be
THREAD_CELLS = 3
SECOND_GUESS_SHARE = 0.85
BURDEN_SHARE = 0.1
SPILLED_SHARE = 0.25
HELD_SHARE = 0.6


class FitScreen(NamedTuple):
    """Shown for what it shows."""

    place: Mask
    is_held: bool


@dataclass(eq=False)
class Anchor:
    moment: Moment
    rooms: Rooms
    hides_room: bool
    presenter: Mask
    welcome: Mask  # the presenter, and unticked people and pets
    people: Mask
    novel: Mask  # on the presenter, and not there a while ago
    secret: Mask  # what this check found ticked, generously, and what it missed that its neighbours found
    core: Mask  # the part of that which is surely the things themselves, not what is around them
    sure: Mask  # what this very check saw clearly
    life: Mask  # for how many steps more each place of `core` is followed without a detection
    markings: Markings
    marks_age: Mask  # in steps, of those that only its neighbours found
    fit_screens: list[FitScreen] = field(default_factory=list)
    situation: str | None = None  # asked only at cuts
    labels: set[str] = field(default_factory=set)
    named: list[tuple[str, Mask]] = field(default_factory=list)  # the things that make up `sure`


class Reader:
    def __init__(self, rules: Rules, identity: Identity | None, matte: Matte) -> None:
        self._rules, self._identity, self._matte = rules, identity, matte
        self._buffer = InstanceBuffer()
        self.wardrobe = Wardrobe()
        self.earlier: Image | None = None  # the key frame before the frames that are being read

    def read(
        self, moment: Moment, instances: Sequence[Instance], rooms: Rooms, followed: Mask, is_tracked: bool
    ) -> Anchor:
        """`followed` is where the presenter was at the nearest checks.

        It is evidence of identity only if `is_tracked`: no cut or absence lies in between.
        """
        policy, nothing = self._rules.policy_in(rooms), blank(size_of(moment.grey))
        markings, instances = split_markings(instances, policy, followed)
        colours = moment.colours
        identity = None if PERSON in policy.kinds else self._identity
        tracked_mask = followed if is_tracked else None
        choose = (
            partial(identity.choose, colours=colours, followed=tracked_mask) if identity else lambda _: None
        )
        strange = moment.strange(self.wardrobe)
        is_known = area(followed) and self.wardrobe.counts.any()
        body = grow(followed, 8) & above(moment.matte(self._matte), CORE) if is_known else nothing
        novel = self.wardrobe.novel(colours, body)
        self._buffer.start_check(moment.time_s)
        found = read_findings(
            _without_second_guesses(instances, policy, nothing),
            policy,
            self._buffer,
            body=followed,
            foreign=novel | (strange & (body | self._changed(moment))),
            choose_presenter=choose,
        )
        torso = _enclosed(found.presenter) & ~strange
        if area(torso):
            torso &= above(moment.matte(self._matte), CORE)
        anchor = Anchor(
            moment,
            rooms,
            hides_room=WHOLE_ROOM in policy.kinds,
            presenter=found.presenter,
            welcome=close(found.welcome, 3) | torso,
            people=found.people | markings.anywhere,
            novel=novel & ~grow(markings.anywhere, 4),
            secret=nothing,
            core=nothing,
            sure=nothing,
            life=nothing,
            markings=markings,
            marks_age=nothing,
        )
        for item in found.others:
            _take_in(anchor, item, found, policy, torso, self.wardrobe)
            if policy.judges_screens and _is_fit_screen(item, policy):
                box = box_mask(item.box, size_of(nothing))
                is_held = share(box, inside=anchor.welcome | body) > HELD_SHARE
                anchor.fit_screens.append(FitScreen(box if is_held else box & ~found.people, is_held))
        anchor.welcome &= ~anchor.secret
        return anchor

    def _changed(self, moment: Moment) -> Mask:
        if self.earlier is None:
            return blank(size_of(moment.grey))
        return dense(differs(moment.steady, self.earlier), 2)

    def learn_looks(self, anchor: Anchor) -> None:
        torso = _enclosed(anchor.presenter) & above(anchor.moment.matte(self._matte), CORE)
        self.wardrobe.learn(anchor.moment.steady, pare(anchor.welcome | torso, 2) & ~grow(anchor.secret, 4))


def steps(duration_s: float) -> int:
    return min(max(round(duration_s / LIFE_STEP_S), 1), 255)


def _is_fit_screen(item: Instance, policy: Policy) -> bool:
    least = policy.basic_score
    return item.score_as(SCREEN_LABELS) >= least and ticked_label(item, policy, least) is None


def _take_in(
    anchor: Anchor, item: Instance, found: Findings, policy: Policy, torso: Mask, wardrobe: Wardrobe
) -> None:
    label = ticked_label(item, policy, policy.basic_score * NEWCOMER_FACTOR)
    if label is None:
        return
    odds, ticked = likelihood(item, size_of(torso)), found.ticked
    if label == PERSON and share(above(odds, CORE), inside=torso & ticked) < SPILLED_SHARE:
        ticked = ticked & ~torso  # two masks have squabbled over the presenter's shirt
    extent = above(odds, FRINGE) if label == PERSON else box_mask(item.box, size_of(odds))
    outline, generous = above(odds, CORE) & ticked, grow(extent, 1) & ticked
    if not area(generous):
        return
    anchor.secret = anchor.secret | generous
    anchor.labels.add(label)
    inner = pare(outline, 1)
    core: Mask = inner if area(inner) > area(outline) / 2 else outline
    anchor.core = anchor.core | core
    if not area(core & (found.intruding | found.hidden)):
        return
    if share(core, inside=found.presenter | torso) > 0.5 and wardrobe.holds(anchor.moment.steady, generous):
        return
    is_sure = any(item.score_as(labels) >= policy.optimal_score for labels in policy.kinds.values())
    lasts = is_sure or share(core, inside=grow(anchor.novel, 2)) > 0.5
    anchor.life = cv2.max(anchor.life, cv2.min(core, steps(SURE_LIFE_S if lasts else ADMITTED_LIFE_S)))
    if is_sure:
        rest = _with_burden(outline) if label == PERSON else hull(outline)
        # The presenter's mask may claim a visitor's hand, far from the presenter's body.
        stray = grow(found.presenter & ~trunk_of(found.presenter), 2)
        whole = generous | (grow(rest, 2) & (stray | ~anchor.welcome))
        anchor.sure, anchor.secret = anchor.sure | whole, anchor.secret | whole
        anchor.named.append((label, outline))


def trunk_of(person: Mask) -> Mask:
    """Without the parts that hang on by a thread, or not at all."""
    thick = pare(person, THREAD_CELLS)
    return person & grow(max(blobs(thick), key=area, default=thick), THREAD_CELLS + 1)


def _with_burden(person: Mask) -> Mask:
    """A mask leaves out what someone holds, carries or has on their lap, which is below some part of them."""
    _, top, _, height = cv2.boundingRect(person)
    below: Mask = np.maximum.accumulate(close(person, 4), axis=0)
    below[top + round(height * (1 + BURDEN_SHARE)) :] = 0
    return below


def _enclosed(person: Mask) -> Mask:
    """With the gaps that open downwards: a mask often leaves out a print, a lanyard or a scarf."""
    from_left, from_above = (np.maximum.accumulate(person, axis=axis) for axis in (1, 0))
    enclosed: Mask = from_left & from_above & np.maximum.accumulate(person[:, ::-1], axis=1)[:, ::-1]
    return enclosed


def _without_second_guesses(instances: Sequence[Instance], policy: Policy, nothing: Mask) -> list[Instance]:
    """An unsure person made up of the sure ones is nobody new, and would wrap the presenter in cover."""
    people = {
        item: above(likelihood(item, size_of(nothing)), CORE) for item in instances if item.label == PERSON
    }
    known = nothing.copy()
    for item, outline in people.items():
        if item.score >= policy.optimal_score:
            known |= _enclosed(outline)
    known = close(grow(known, 1), 3)

    def is_second_guess(item: Instance) -> bool:
        is_unsure = item in people and item.score < policy.optimal_score
        return (
            is_unsure
            and area(people[item]) > area(known) / 2
            and share(people[item], inside=known) > SECOND_GUESS_SHARE
        )

    return [item for item in instances if not is_second_guess(item)]

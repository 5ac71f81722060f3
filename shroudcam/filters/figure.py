"""Split what stands before the scenery into the checked presenter and everything else."""

from dataclasses import replace

import cv2
import numpy as np

from shroudcam.filters import palette
from shroudcam.filters.arrivals import Arrivals
from shroudcam.filters.contest import Side, contest, presenter_flow, rigid_flow
from shroudcam.filters.difference import beyond
from shroudcam.filters.findings import Findings
from shroudcam.filters.grid import (
    above,
    area,
    blank,
    blobs,
    close,
    dense,
    grow,
    hull,
    pare,
    pick,
    share,
    solid,
    spread,
    union,
)
from shroudcam.filters.memory import Comparison
from shroudcam.filters.motion import REACH, Flow
from shroudcam.filters.outline import NOTICEABLE, UNEXAMINED, Outline
from shroudcam.filters.ruling import carry_whole, rule_on
from shroudcam.values import Image, Mask, Size, size_of

SURPRISING = 14  # levels by which a place differs from what the flow brought there
YOUNG_FRAMES = 16
WATCHFUL_FRAMES = 45  # long enough for someone to cross unseen behind the presenter
NEAR = 8  # cells


class Figure:
    def __init__(self, grid: Size) -> None:
        nothing = blank(grid)
        # The presenter's last look at each place, kept while something is in front of it.
        self._portrait = self._previous = cv2.merge([nothing] * 3)
        self._portrayed = self._confirmed = self._youth = self._odd = self._arrived = nothing
        self._mine, self._theirs, self._convicted = np.zeros((3, *palette.BINS), np.float32)
        self._crowded_frames = 0
        self.arrivals = Arrivals(grid)
        self._is_pardoned = False
        self._misses = 0
        self.is_contested = False  # something foreign is close to the presenter, or may be behind them
        self.outline = Outline(
            nothing, nothing, nothing, nothing, nothing + UNEXAMINED, self._portrait, nothing
        )

    def follow(self, steady: Image, matte: Mask, flow: Flow, scene: Comparison) -> tuple[Outline, Flow]:
        """`steady` is the frame with changes of exposure undone. Also returns a flow with sharper edges."""
        before = self.outline
        colours = palette.colours_of(steady)
        trusted, foreign = flow.carry(before.trusted), flow.carry(before.foreign)
        scenery = scene.same | scene.shaded
        present: Mask = (solid(above(matte, 127)) & (trusted | ~pare(scenery, 2))) | scene.changed
        present |= trusted & above(matte, 20) & ~scenery  # the matte wavers about shoulders
        odd = ~palette.familiar(colours, self._mine) & (above(matte, 200) | scene.changed | pare(trusted, 2))
        odd = dense(odd, 2, 0.55)
        arrived = self.arrivals.watch(steady, colours, present)
        surprising = dense(above(beyond(steady, flow.carry(self._previous)), SURPRISING), 1, 0.3)
        self._youth = cv2.max(
            cv2.max(flow.carry(self._youth), 1) - 1, cv2.min(cv2.min(present, surprising), YOUNG_FRAMES)
        )

        self._watch(before)
        if self.is_contested:
            own_flow = presenter_flow(
                flow, pare(before.trusted & self._confirmed & ~grow(before.foreign, 4), 2)
            )
            # Away from anything foreign, the plain flow knows better how a head or a hand has moved.
            followed = (
                flow.carry(self._confirmed & before.trusted)
                & present
                & ~grow(surprising | odd, 1)
                & ~grow(foreign, NEAR)
            )
            body, self._confirmed = (
                own_flow.carry(before.body) | followed,
                solid(own_flow.carry(self._confirmed) | followed),
            )
            foreign, flow = self._contest(steady, colours, flow, own_flow, body)
            self._portrait, self._portrayed = own_flow.carry(self._portrait), own_flow.carry(self._portrayed)
            if not self._crowded_frames:
                self._confirmed |= trusted & ~grow(above(self._youth, 0) | foreign, 2)
            present |= body & ~scenery & grow(before.foreign, 3)
        else:
            body = flow.carry(before.body)
            self._confirmed = trusted & (flow.carry(self._confirmed) | ~grow(above(self._youth, 0), 1))
        foreign = (foreign | odd | arrived) & (
            present | ((flow.carry(before.foreign) | odd) & ~pare(scenery, 1))
        )

        trusted = dense(present & ~foreign & grow(trusted | body, REACH), 1)
        if self._crowded_frames:
            trusted &= _rooted(trusted, self._confirmed)
        foreign = dense(foreign | (present & ~grow(trusted, 1)), 1)
        trusted &= ~foreign
        standing = cv2.copyTo(flow.carry(before.standing), foreign, np.full_like(foreign, UNEXAMINED))
        body = trusted | (body & grow(foreign, 1) & ~scenery)
        in_front = _cover_in_front(foreign, body, above(self._youth, 0), standing)

        seen_now = trusted & ~in_front
        self._portrait = pick(seen_now | ~self._portrayed, steady, self._portrait)
        self._portrayed = seen_now | (self._portrayed & body)
        self._previous, self._odd, self._arrived = steady, odd, arrived
        self.outline = Outline(
            trusted, foreign, body, in_front, standing, colours, self.arrivals.rising & foreign
        )
        return self.outline, flow

    def learn(self, then: Outline, found: Findings, since: Flow, *, settled: Mask, acquits: bool) -> None:
        """Correct the outline by a check of an earlier frame. `settled` proved to be mere scenery."""
        if self._is_pardoned:
            then, self._is_pardoned = replace(then, standing=cv2.max(then.standing, UNEXAMINED)), False
        theirs = self._theirs + self._convicted if self._crowded_frames else None
        now, ruling = self.outline, rule_on(then, found, self._mine, theirs, acquits=acquits)
        self._convicted = np.maximum(
            self._convicted * 0.6, palette.count(then.colours, pare(ruling.convicted, 2))
        )
        if area(found.welcome):
            skin = palette.count_skin(then.colours, found.presenter & ruling.worn)
            self._mine = np.maximum(
                self._mine * 0.98, np.maximum(palette.count(then.colours, pare(ruling.worn, 1)), skin / 4)
            )
            if area(ruling.convicted & then.body) < 5 * NOTICEABLE:
                self.arrivals.learn(skin, self._mine)
        held = ruling.convicted & found.held
        # Anything else may have gone behind the presenter since, so it is not carried onto them.
        convicted = since.carry(ruling.convicted & ~held) & (~now.trusted | since.carry(then.trusted))
        convicted |= carry_whole(held, since, now.foreign)
        regained = since.carry(ruling.regained) & ~convicted
        trusted = (now.trusted | regained) & ~convicted
        self._misses = 0 if area(found.welcome) else self._misses + 1
        if self._misses >= 2 or (self._misses and area(found.intruding & then.trusted)):
            trusted = np.zeros_like(trusted)
        screened = self._confirmed & grow(now.in_front, 6)
        vouched = (grow(ruling.silhouette, 2) & then.trusted) | (
            ruling.silhouette & then.in_front & then.body
        )
        self._confirmed = screened | close(since.carry(vouched | ruling.regained) & (now.body | trusted), 3)
        self._portrait = pick(regained, self._previous, self._portrait)
        self._portrayed = (self._portrayed | regained) & ~since.carry(ruling.convicted & then.trusted)
        standing = since.carry(ruling.standing)
        standing = pick(convicted, cv2.min(pare(standing, 2), UNEXAMINED - 1), standing)
        passers_by = convicted & ~since.carry(grow(found.held, 2)) & now.foreign & ~now.in_front
        body = (now.body | trusted) & ~passers_by if area(trusted) else trusted
        foreign = (now.foreign & ~regained & ~since.carry(settled)) | convicted
        if area(trusted) and not area(now.trusted):
            # They were foreign only for want of a presenter, and have moved since the check.
            self._odd = np.zeros_like(trusted)
            if area(found.ticked & grow(found.presenter, 3 * NEAR)) and area(found.people & ~found.welcome):
                self._crowded_frames = WATCHFUL_FRAMES
            else:
                foreign &= ~grow(trusted, REACH) | grow(convicted, 2)
        self.outline = Outline(trusted, foreign, body, now.in_front, standing, now.colours, now.rising)

    def pardon(self) -> None:
        """Something was unticked, so earlier convictions no longer count."""
        self._is_pardoned = True
        self.outline = replace(self.outline, standing=cv2.max(self.outline.standing, UNEXAMINED))

    def distrust(self) -> None:
        """Nothing is live until the next check."""
        self._portrayed = self._confirmed = nothing = np.zeros_like(self._youth)
        self._mine = np.zeros_like(self._mine)
        self.outline = replace(self.outline, trusted=nothing, body=nothing, in_front=nothing)

    def _watch(self, before: Outline) -> None:
        """Only outside evidence makes it crowded: our own wrong labels would keep it so for ever."""
        near = grow(before.body, NEAR) & before.foreign
        self._crowded_frames = max(self._crowded_frames - 1, 0)
        if area(near) >= NOTICEABLE:
            beside = (
                before.foreign
                & ~grow(self._confirmed, 1)
                & ~grow(before.in_front & before.convicted_thing, 2 * NEAR)
            )
            far = beside & ~grow(hull(self._confirmed), 2 * NEAR)
            for blob in blobs(beside, NOTICEABLE):
                if area(blob & near) and area(blob & (self._odd | far)) >= NOTICEABLE:
                    self._crowded_frames = WATCHFUL_FRAMES
        self.is_contested = area(before.trusted) > 0 and (
            self._crowded_frames > 0 or area(near) >= NOTICEABLE
        )

    def _contest(
        self, steady: Image, colours: Image, flow: Flow, own_flow: Flow, body: Mask
    ) -> tuple[Mask, Flow]:
        before = self.outline
        their_flow = rigid_flow(flow, before.foreign, grow(body, 3 * NEAR))
        # A wrong label on the presenter must not get to vouch for itself.
        sure = (
            close(self._odd, 4)
            | self._arrived
            | (pare(before.foreign, 2) & ~grow(self._confirmed | before.body, NEAR))
        )
        self._theirs = np.maximum(self._theirs * 0.98, palette.count(before.colours, sure & before.foreign))
        theirs, core = self._theirs + self._convicted, body & grow(self._confirmed, 2)
        odds = palette.odds(colours, theirs, self._mine)
        cv2.copyTo(palette.wary_odds(colours, theirs, self._mine), pare(core, 3), odds)
        lost = contest(
            steady,
            flow,
            Side(self._portrait, self._portrayed, own_flow),
            Side(self._previous, before.foreign, their_flow),
            was_trusted=before.trusted,
            body=core,
            is_crowded=self._crowded_frames > 0,
            their_odds=odds,
        )
        disputed = grow(flow.carry(before.foreign) | before.foreign, 6)
        if self._crowded_frames:
            # One face is much like another, so right beside someone else nothing new is the presenter.
            lost |= grow(self._odd & before.foreign & ~core, NEAR) & ~(body & self._confirmed)
            lost |= grow(pare(before.foreign, 2), 6) & ~grow(core, 1)
            disputed |= ~core
        foreign = (
            lost & disputed & (~pare(core, 3) | grow(their_flow.carry(before.foreign) | before.foreign, 1))
        )
        shift = pick(grow(foreign, 4) & grow(body, NEAR), own_flow.shift, flow.shift)
        return foreign, Flow(pick(grow(foreign & grow(body, 3 * NEAR), 1), their_flow.shift, shift))


def _rooted(trusted: Mask, confirmed: Mask) -> Mask:
    """Leaves out the scraps that a passer-by carries off."""
    parts = (part for part in blobs(grow(pare(trusted, 1), 2)) if area(part & confirmed) > NOTICEABLE)
    return union(parts, size_of(trusted))


def _cover_in_front(foreign: Mask, body: Mask, young: Mask, standing: Mask) -> Mask:
    """Parts of a held thing may wear the presenter's colours, so all that came with it goes with it."""
    cover = np.zeros_like(foreign)
    within = foreign & pare(body, 3)
    if area(within) >= NOTICEABLE / 2:
        for piece in blobs(close(within, 4), NOTICEABLE // 2):
            is_outlined = share(piece & within, inside=above(standing, UNEXAMINED - 1)) < 0.5
            whole = spread(
                piece, (foreign if is_outlined else foreign | young) & body, 5 if is_outlined else 8
            )
            cover |= grow(hull(whole), 2 if is_outlined else 3)
    return cover

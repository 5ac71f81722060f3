"""The frames between two neighbouring checks, and how much of each the checks account for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

import cv2

from shroudcam.filters.difference import beyond
from shroudcam.filters.grid import above, area, dense, grow, pare
from shroudcam.filters.lookahead.anchors import Anchor
from shroudcam.filters.lookahead.moments import Moment
from shroudcam.filters.motion import Flow, FlowMeter, Trail
from shroudcam.values import Mask, size_of

UNEXPLAINED = 14  # levels
STIRRED_CELLS = 4


class Places(NamedTuple):
    """What a check saw, where the flow puts it."""

    welcome: Mask
    secret: Mask
    recognised: Mask  # well inside the welcome, and still looks the same
    vouched: Mask  # the same, with the hair and glasses that a mask trims off


@dataclass(eq=False)
class Echo:
    """A checked frame, brought along the flow to another."""

    flow: Flow
    fits: Mask  # where it still looks the same: compared with the checked frame itself, so a fade shows
    _places: tuple[Mask, Places] | None = None

    def places(self, anchor: Anchor) -> Places:
        """Worked out anew only when a neighbouring check has added to the anchor's secret."""
        if self._places is None or self._places[0] is not anchor.secret:
            secret = self.flow.carry(anchor.secret)
            welcome = self.flow.carry(anchor.welcome) & ~secret
            fitting = pare(welcome, 1) & self.fits, grow(welcome, 2) & ~secret & self.fits
            self._places = anchor.secret, Places(welcome, secret, *fitting)
        return self._places[1]


class Leg:
    def __init__(self, first: Anchor, last: Anchor, moments: Sequence[Moment], meter: FlowMeter) -> None:
        """`moments` include those of both anchors."""
        self.first, self.last, self.moments, self.meter = first, last, moments, meter
        self._echoes: dict[Anchor, dict[Moment, Echo]] = {}
        self._is_fine = any(map(self.has_secret_on_the_move, (first, last)))

    @property
    def length_s(self) -> float:
        return self.last.moment.time_s - self.first.moment.time_s

    @cached_property
    def stirred(self) -> Mask:
        """Where the picture ever departs from the first one."""
        origin = self.first.moment.grey
        farthest = reduce(cv2.max, (cv2.absdiff(moment.grey, origin) for moment in self.moments))
        return dense(above(farthest, UNEXPLAINED), 1)

    def has_secret_on_the_move(self, anchor: Anchor) -> bool:
        return bool(area(anchor.secret)) and area(grow(anchor.secret, 2) & self.stirred) > STIRRED_CELLS

    def need_fine_flow(self) -> None:
        """The coarse flow, at a quarter of the cost, will only tell whether something new has come."""
        if not self._is_fine:
            self._is_fine = True
            self._echoes.clear()

    def step(self, before: Moment, moment: Moment) -> Flow:
        return moment.flow_from(before, self.meter, fine=self._is_fine)

    def moments_from(self, anchor: Anchor) -> Sequence[Moment]:
        return self.moments if anchor is self.first else self.moments[::-1]

    def echo(self, anchor: Anchor, moment: Moment) -> Echo:
        if anchor not in self._echoes:
            self._echoes[anchor] = self._trace(anchor)
        return self._echoes[anchor][moment]

    def split(self, middle: Anchor) -> tuple[Leg, Leg]:
        at = self.moments.index(middle.moment)
        halves = (
            Leg(self.first, middle, self.moments[: at + 1], self.meter),
            Leg(middle, self.last, self.moments[at:], self.meter),
        )
        for half, anchor in zip(halves, (self.first, self.last), strict=True):
            if anchor in self._echoes and half._is_fine == self._is_fine:
                half._echoes[anchor] = self._echoes[anchor]
        return halves

    def compact(self) -> None:
        self._echoes.clear()
        for moment in self.moments:
            moment.compact()

    def _trace(self, anchor: Anchor) -> dict[Moment, Echo]:
        trail, grid = Trail(), size_of(anchor.secret)
        echoes = {anchor.moment: Echo(trail.flow(grid), anchor.secret | ~anchor.secret)}
        for before, moment in pairwise(self.moments_from(anchor)):
            trail.extend(self.step(before, moment))
            flow = trail.flow(grid)
            misfit = above(beyond(moment.steady, flow.carry(anchor.moment.steady)), UNEXPLAINED)
            echoes[moment] = Echo(flow, ~dense(misfit, 1, 0.3))
        return echoes

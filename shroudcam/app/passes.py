"""Exceptions to the rules that end by themselves. None is ever saved."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Self

from shroudcam.filters.rules import BYSTANDERS, Rules, Spot


class Pass(Enum):
    HELD = auto()
    EVERYONE = auto()


LENGTHS_S = {Pass.HELD: 30.0, Pass.EVERYONE: 300.0}


@dataclass(frozen=True)
class Passes:
    # By two clocks: the steady one stops while the computer sleeps, and the other can be set back.
    granted_at_s: Mapping[Pass, tuple[float, float]] = field(default_factory=dict)
    spots: tuple[Spot, ...] = ()

    def left_s(self, which: Pass) -> float:
        if which not in self.granted_at_s:
            return 0.0
        steady_s, wall_s = self.granted_at_s[which]
        return max(LENGTHS_S[which] - max(time.monotonic() - steady_s, time.time() - wall_s), 0.0)

    def toggled(self, which: Pass) -> Self:
        if self.left_s(which):
            return self.without(which)
        return replace(self, granted_at_s={**self.granted_at_s, which: (time.monotonic(), time.time())})

    def without(self, which: Pass) -> Self:
        return replace(
            self, granted_at_s={one: at_s for one, at_s in self.granted_at_s.items() if one is not which}
        )

    def unexpired(self) -> Self:
        running = {which: at_s for which, at_s in self.granted_at_s.items() if self.left_s(which)}
        return replace(self, granted_at_s=running)

    def relax(self, rules: Rules) -> Rules:
        """Return `rules` with the exceptions that have not expired."""
        lifted = {BYSTANDERS} if self.left_s(Pass.EVERYONE) else set()
        return replace(
            rules,
            everywhere=rules.everywhere - lifted,
            by_room={room: ticks - lifted for room, ticks in rules.by_room.items()},
            shown_things=self.spots,
            shows_held=self.left_s(Pass.HELD) > 0,
        )

"""When to spend a check."""

import math
from dataclasses import dataclass, field
from enum import Enum, auto

ROUTINE_S = 9.5
LINGERING_S = 2.0
BURST = 12.0
REFILL_S = 7.0
THOROUGH_S = 120.0
# Where checks cost the processor little. Taking in a result still costs the frame thread about a frame.
EAGER_S, EAGER_THOROUGH_S = 0.1, 1.0


class Need(Enum):
    NONE = auto()
    FRESHNESS = auto()  # the call sees an older picture or cover somewhere in the room
    ARRIVAL = auto()  # something in the presenter's own colours is coming up, and shows
    LINGERING = auto()  # the presenter is covered in a place where that has been so for a while
    URGENT = auto()  # the presenter is covered, or might be


RATIONED = (Need.FRESHNESS, Need.ARRIVAL)


@dataclass
class Schedule:
    """A curtain never settles and sleeves keep coming up, so each of those needs has its own allowance."""

    is_eager: bool = False
    _last_s: float = -math.inf
    _allowances: dict[Need, float] = field(default_factory=lambda: dict.fromkeys(RATIONED, BURST))
    _last_thorough_s: float = -math.inf

    def hurry(self) -> None:
        self._last_s = -math.inf

    def take_thorough(self, now_s: float) -> bool:
        is_due = now_s - self._last_thorough_s >= (EAGER_THOROUGH_S if self.is_eager else THOROUGH_S)
        if is_due:
            self._last_thorough_s = now_s
        return is_due

    def take(self, need: Need, now_s: float) -> bool:
        waited_s = now_s - self._last_s
        left = {one: min(was + waited_s / REFILL_S, BURST) for one, was in self._allowances.items()}
        if self.is_eager:
            least_s = EAGER_S
        elif left.get(need, 0) >= 1:
            least_s, left[need] = 0.0, left[need] - 1
        else:
            least_s = {Need.URGENT: 0.0, Need.LINGERING: LINGERING_S}.get(need, ROUTINE_S)
        if waited_s < least_s:
            return False
        self._last_s, self._allowances = now_s, left
        return True

"""Match either arm against the references, on a running stream or over a whole recording."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from shroudcam.filters.gestures.matching import ending_scores
from shroudcam.filters.gestures.references import LEAST_RISE, built_in, rise_of
from shroudcam.filters.gestures.series import RATE_HZ, Arms, Floats, series_of

WINDOW_S = 2.5
THRESHOLD = 0.18  # the equal error rate of the synthetic motions
WEIGHTS = (0.5, 0.5, 0.1, 1.5)  # of the measures
_WINDOW_STEPS = round(WINDOW_S * RATE_HZ) + 1
_LONGEST_GAP_S = 0.7  # over a longer one, interpolation would invent the motion


@dataclass(frozen=True, eq=False)
class Matcher:
    references: Floats = field(default_factory=built_in)
    threshold: float = THRESHOLD
    weights: Sequence[float] = WEIGHTS
    # Dividing by I + J lets a long stillness outweigh a raise that never happened.
    least_rise: float = LEAST_RISE

    def score(self, series: Floats) -> float:
        """Of a motion that ends now. Infinite unless an arm was seen to rise."""
        arms = series[-_WINDOW_STEPS:].swapaxes(0, 1)
        risen = np.array([arm for arm in arms if rise_of(arm)[-1] >= self.least_rise])
        if not len(risen):
            return math.inf
        return float(ending_scores(risen * self.weights, self.references * self.weights).min())

    def best_score(self, series: Floats) -> float:
        """Of a motion that ends at any time. Every other step will do, since the series is smooth."""
        return min(self.score(series[: end + 1]) for end in range(len(series) - 1, -1, -2))


class ArmHistory:
    """One person's last few seconds."""

    def __init__(self) -> None:
        self._samples: deque[Arms] = deque()

    def add(self, arms: Arms) -> None:
        if self._samples and not 0 < arms.time_s - self._samples[-1].time_s <= _LONGEST_GAP_S:
            self._samples.clear()
        self._samples.append(arms)
        while arms.time_s - self._samples[0].time_s > WINDOW_S:
            self._samples.popleft()

    def matches(self, matcher: Matcher) -> bool:
        return bool(self._samples) and matcher.score(series_of(self._samples)) <= matcher.threshold

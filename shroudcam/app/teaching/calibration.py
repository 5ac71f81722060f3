"""Put each model's own measure on the scale that the basic and optimal thresholds use."""

import math
from typing import NamedTuple

from shroudcam.filters.rules import BASIC_SCORE, OPTIMAL_SCORE

LEAST_SCORE = 0.05  # as for the built-in things, so that the sensitivity control has room


class Calibration(NamedTuple):
    """The measures that come out as the two default thresholds."""

    basic: float
    optimal: float

    def score(self, measure: float) -> float:
        low, high = (math.log(score / (1 - score)) for score in (BASIC_SCORE, OPTIMAL_SCORE))
        logit = low + (high - low) * (measure - self.basic) / (self.optimal - self.basic)
        return (1 + math.tanh(logit / 2)) / 2

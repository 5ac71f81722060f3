"""The score under which a motion counts as taking a photo."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Rates(NamedTuple):
    false_acceptance: float
    false_rejection: float


def error_rates(photos: Sequence[float], others: Sequence[float], threshold: float) -> Rates:
    """Of the scores of photo-taking and of other motions."""
    if not len(photos) or not len(others):
        raise ValueError("error rates need scores of both kinds of motion")
    accepted, found = (float(np.less_equal(scores, threshold).mean()) for scores in (others, photos))
    return Rates(accepted, 1 - found)


def equal_error_threshold(photos: Sequence[float], others: Sequence[float]) -> float:
    """Halfway between the two scores at which the rates come closest, so that it has a margin."""
    scores = np.unique([*photos, *others])
    scores = scores[np.isfinite(scores)]
    if len(scores) < 2:
        raise ValueError("a threshold needs at least two different scores")

    def imbalance(threshold: float) -> tuple[float, float]:
        rates = error_rates(photos, others, threshold)
        return round(abs(rates.false_acceptance - rates.false_rejection), 9), sum(rates)

    midpoints: list[float] = ((scores[:-1] + scores[1:]) / 2).tolist()
    return min(midpoints, key=imbalance)

"""Set the threshold from recorded motions, with synthetic ones to make up the numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shroudcam.filters.gestures.matcher import Matcher
from shroudcam.filters.gestures.references import built_in, raises_in
from shroudcam.filters.gestures.rehearsal import OTHER_ACTS, PHOTO, performances
from shroudcam.filters.gestures.series import Floats, series_of
from shroudcam.filters.gestures.threshold import Rates, equal_error_threshold, error_rates

SYNTHETIC_COUNT = 40  # of each kind
_RECORDED_WEIGHT = 8  # so five recordings count for as much as all the synthetic motions of their kind


class Calibration(NamedTuple):
    threshold: float
    rates: Rates


def references_with(photos: Sequence[Floats]) -> Floats:
    return np.array([*built_in(), *(reference for photo in photos for reference in raises_in(photo))])


def calibrate(photos: Sequence[Floats], others: Sequence[Floats]) -> Calibration:
    """As in the paper, a recording is never scored against itself."""
    matcher = Matcher(references_with(photos))

    def synthetic(act: str) -> list[float]:
        return [matcher.best_score(series_of(arms)) for arms in performances(act, SYNTHETIC_COUNT, seed=0)]

    recorded = [
        Matcher(references_with([*photos[:index], *photos[index + 1 :]])).best_score(photo)
        for index, photo in enumerate(photos)
    ]
    positive = synthetic(PHOTO) + recorded * _RECORDED_WEIGHT
    negative = synthetic(OTHER_ACTS[0]) + [matcher.best_score(other) for other in others] * _RECORDED_WEIGHT
    threshold = equal_error_threshold(positive, negative)
    return Calibration(threshold, error_rates(positive, negative, threshold))

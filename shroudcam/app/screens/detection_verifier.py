"""Remove the screen scores of DETR's detections that a crop classifier rejects."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from shroudcam.app.screens.region_cache import RegionCache
from shroudcam.filters.rules import SCREEN_LABELS
from shroudcam.models.detections import LEAST_OBJECTNESS
from shroudcam.values import Box, Image, Instance

_CACHE_CAPACITY = 32
_MAX_SCORE = 0.999  # keeps the detector's logit finite


@dataclass(frozen=True)
class VerifierSettings:
    min_score: float = 0.1  # just below the lowest score that counts at the standard sensitivity
    max_crop_count: int = 8  # per call; cached regions do not count
    detector_weight: float = 0.5  # of the detector's logit, which is added to the classifier's
    rejection_logit: float = -1.5  # for that sum


class DetectionVerifier:
    """Thread-safe. `compute_logit` returns the log odds that a box in an image contains a screen."""

    def __init__(
        self, compute_logit: Callable[[Image, Box], float], settings: VerifierSettings | None = None
    ) -> None:
        self._compute_logit, self._settings = compute_logit, settings or VerifierSettings()
        self._cache = RegionCache[float](_CACHE_CAPACITY)

    def verify_instances(
        self, image_bgr: Image, instances: Sequence[Instance], labels: frozenset[str]
    ) -> list[Instance]:
        """Return `instances` in order, without the screen scores of the rejected ones.

        Only instances that score for the screen labels among `labels` are classified, highest score first.
        Those beyond `max_crop_count` are returned unchanged. A rejected instance with no other
        plausible label is dropped.
        """
        settings, requested_labels = self._settings, labels & SCREEN_LABELS
        candidates = [item for item in instances if item.score_as(requested_labels) >= settings.min_score]
        rejected, crop_count = set(), 0
        for item in sorted(candidates, key=lambda item: -item.score_as(requested_labels)):
            if not all(map(math.isfinite, (*item.box, *item.scores.values()))):
                continue  # the caller reports it as a model failure
            logit = self._cache.get_value(image_bgr, item.box)
            if logit is None and crop_count < settings.max_crop_count:
                logit = self._compute_logit(image_bgr, item.box)
                self._cache.store_value(image_bgr, item.box, logit)
                crop_count += 1
            if logit is not None and self._is_rejected(item, logit):
                rejected.add(item)
        results = (_remove_screen_scores(item) if item in rejected else item for item in instances)
        return [item for item in results if item is not None]

    def _is_rejected(self, item: Instance, classifier_logit: float) -> bool:
        """A NaN logit compares false, so it rejects nothing."""
        score = min(item.score_as(SCREEN_LABELS), _MAX_SCORE)
        # A low score is no evidence against a screen: one that is entering the frame scores low too.
        detector_logit = max(math.log(score / (1 - score)), 0)
        settings = self._settings
        return classifier_logit + settings.detector_weight * detector_logit < settings.rejection_logit


def _remove_screen_scores(item: Instance) -> Instance | None:
    scores = {label: score for label, score in item.scores.items() if label not in SCREEN_LABELS}
    return replace(item, scores=scores) if sum(scores.values()) >= LEAST_OBJECTNESS else None

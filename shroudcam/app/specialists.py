"""The detectors that build on what the segmenter found. Each loads on first need, and else costs nothing."""

import time
from collections.abc import Collection, Sequence

from shroudcam.app.screens.judge import ScreenJudge
from shroudcam.app.shared_models import OnDemand, SharedModels
from shroudcam.filters.checks import CheckRequest
from shroudcam.filters.rules import MARKS, PERSON, SCREEN_CONTENTS, SCREEN_LABELS, SCREEN_RULES, TATTOOS, TEXT
from shroudcam.models.faces import FaceFinder
from shroudcam.models.situations import SituationRecogniser
from shroudcam.models.tattoos import TattooFinder
from shroudcam.models.text import TextFinder
from shroudcam.values import Box, Instance


class Specialists:
    """Only where the picture `is_live` can a tag be fresh."""

    def __init__(self, models: SharedModels, *, is_live: bool) -> None:
        self._models, store = models, models.store
        self._text = OnDemand(lambda: TextFinder(store, threads=models.threads))
        self._tattoos = OnDemand(lambda: TattooFinder(models.dino, store))
        self._faces = OnDemand(lambda: FaceFinder(store))
        self.situations = OnDemand(lambda: SituationRecogniser(models.siglip().embed, store))
        self._screens = ScreenJudge(
            lambda: models.siglip().embed,
            clock=time.time if is_live else None,
            looks_per_check=3 if is_live else 8,
        )

    @staticmethod
    def needing_models(ticks: frozenset[str]) -> frozenset[str]:
        return ticks & {TEXT, TATTOOS, *SCREEN_CONTENTS}

    def prepare(self, ticks: Collection[str]) -> None:
        """A download would outlast any check's patience."""
        if TEXT in ticks:
            self._text()
        if TATTOOS in ticks:
            self._tattoos()
            self._models.dino()
        if any(tick in ticks for tick in SCREEN_CONTENTS):
            self._models.siglip()

    @staticmethod
    def masks_needed(labels: frozenset[str]) -> frozenset[str]:
        return labels if labels.isdisjoint(SCREEN_RULES) else labels | SCREEN_LABELS

    def faces_for(self, request: CheckRequest) -> list[Box]:
        is_wanted = request.objects and request.labels & MARKS
        return self._faces().find(request.frame.image_bgr) if is_wanted else []

    def add_to(self, instances: Sequence[Instance], request: CheckRequest) -> list[Instance]:
        image, labels = request.frame.image_bgr, request.labels
        if not request.objects and not instances:
            return []
        found = self._screens.judge(image, instances, labels)
        if request.objects and TEXT in labels:
            found += self._text().find(image, thorough=request.thorough)
        if request.objects and TATTOOS in labels:
            found += self._tattoos().find(image, [item for item in instances if item.label == PERSON])
        return found

"""Decide what each screen may be showing, looking again only at those that have changed."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import cv2

from shroudcam.app.screens.region_cache import RegionCache
from shroudcam.filters.findings import CORE
from shroudcam.filters.grid import above, likelihood
from shroudcam.filters.rules import BASIC_SCORE, PERSON, SCREEN_CONTENTS, SCREEN_LABELS
from shroudcam.models.screen_content import ScreenContent
from shroudcam.values import Box, Image, Instance, Mask, Size, size_of

ANYTHING = frozenset(SCREEN_CONTENTS)
HARMLESS = 0.6  # a screen must be this likely to show none of the kinds
POSSIBLE = 0.06  # otherwise it counts as each kind with this share of the rest: mail and chat look alike
SMALLEST_PX = 32
_MOST_BLOCKED = 0.5


class ContentJudge:
    def __init__(self, model: Callable[[], ScreenContent], looks_per_check: int) -> None:
        self._model, self._looks_per_check = model, looks_per_check
        self._cache = RegionCache[frozenset[str]](capacity=16)

    def ticks(
        self, image_bgr: Image, screens: Sequence[Instance], others: Sequence[Instance]
    ) -> dict[Instance, frozenset[str]]:
        """The ticks that would hide each screen."""
        verdicts, looks_left = dict.fromkeys(screens, ANYTHING), self._looks_per_check
        for screen in sorted(screens, key=lambda screen: -screen.score_as(SCREEN_LABELS)):
            if min(screen.box.cut_from(image_bgr).shape[:2]) < SMALLEST_PX:
                continue
            people = _people_before(screen.box, others, size_of(image_bgr))
            if people is not None and people.mean() > _MOST_BLOCKED * 255:
                continue
            ticks = self._cache.get_value(image_bgr, screen.box)
            if ticks is None and looks_left:
                ticks = ticks_for(self._model().recognise(screen.box.cut_from(image_bgr), people))
                self._cache.store_value(image_bgr, screen.box, ticks)
                looks_left -= 1
            if ticks is not None:
                verdicts[screen] = ticks
        return verdicts


def ticks_for(chances: Mapping[str, float]) -> frozenset[str]:
    if chances["other"] >= HARMLESS:
        return frozenset()
    least = POSSIBLE * (1 - chances["other"])
    return frozenset(tick for tick in SCREEN_CONTENTS if chances[tick.removesuffix(" screens")] >= least)


def _people_before(screen: Box, instances: Sequence[Instance], size: Size) -> Mask | None:
    """Someone who fits inside the screen is part of what it shows."""
    masks = [
        above(screen.cut_from(likelihood(item, size)), CORE)
        for item in instances
        if item.label == PERSON
        and item.score >= BASIC_SCORE
        and 0 < item.box.shared_area(screen) < 0.8 * item.box.area
    ]
    return reduce(cv2.max, masks) if masks else None

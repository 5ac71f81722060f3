"""Label each screen with the ticks that should hide it."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from shroudcam.app.screens.content import ANYTHING, ContentJudge
from shroudcam.app.screens.key import load_key
from shroudcam.app.screens.payload import SafeTag
from shroudcam.app.screens.vouching import is_warned, missed_screens, sight_tags, vouched_for
from shroudcam.app.shared_models import OnDemand
from shroudcam.app.storage import StoredFileError
from shroudcam.filters.rules import SCREEN_LABELS, SCREEN_RULES, TAGGED_SCREENS, UNVOUCHED_SCREENS
from shroudcam.models.screen_content import ScreenContent
from shroudcam.values import Box, Image, Instance

LEAST_SCORE = 0.1
WARNING_LASTS_S = 30.0  # longer than the wait between two checks of a calm picture
_TAG_TICKS = frozenset({TAGGED_SCREENS, UNVOUCHED_SCREENS})
_TICKS = frozenset(SCREEN_RULES)


@dataclass(frozen=True, eq=False)
class JudgedScreen(Instance):
    """Its ticks carry the joint score of every kind of screen, which may beat that of the name it goes by."""

    as_found: Instance  # each segmenter has its own way of joining scores

    @property
    def label(self) -> str:
        return self.as_found.label

    def score_as(self, labels: Iterable[str]) -> float:
        asked = frozenset(labels)
        return self.as_found.score_as(asked - _TICKS) + super().score_as(asked & _TICKS)


class ScreenJudge:
    """Safe to share between threads. Pass no `clock` for recordings: there a tag can only hide."""

    def __init__(
        self,
        embed: Callable[[], Callable[[Image], NDArray[Any]]],
        *,
        clock: Callable[[], float] | None = time.time,
        looks_per_check: int = 3,
    ) -> None:
        self._content = ContentJudge(OnDemand(lambda: ScreenContent(embed())), looks_per_check)
        self._clock = clock
        self._warnings: list[tuple[Box, float]] = []  # replaced, never changed

    def judge(
        self, image_bgr: Image, instances: Sequence[Instance], labels: frozenset[str]
    ) -> list[Instance]:
        """The instances in their order, and then any screen that only its sensitive tag gave away."""
        if not labels & _TICKS:
            return list(instances)
        screens = [item for item in instances if item.score_as(SCREEN_LABELS) >= LEAST_SCORE]
        verdicts, missed = [], []
        if labels & _TAG_TICKS:  # first, while the tags are fresh
            verdicts.append(by_tag := self._by_tag(image_bgr, screens))
            missed = [screen for screen in by_tag if screen not in screens]
        if labels & ANYTHING:
            verdicts.append(self._content.ticks(image_bgr, screens, instances))
        return [
            _labelled(item, labels & {tick for verdict in verdicts for tick in verdict.get(item, ())})
            for item in (*instances, *missed)
        ]

    def _by_tag(self, image_bgr: Image, screens: Sequence[Instance]) -> dict[Instance, frozenset[str]]:
        now_s = self._clock() if self._clock else None
        sighted = sight_tags(image_bgr)
        missed = missed_screens(sighted, screens)
        warned = {screen for screen in screens if is_warned(screen, sighted)}.union(missed)
        safe = {
            screen
            for one in sighted
            if isinstance(one.tag, SafeTag) and _is_good(one.tag, now_s)
            for screen in vouched_for(one, screens, image_bgr)
        } - warned
        if now_s is not None:
            warned |= self._still_warned(screens, warned, safe, now_s)
        return {
            screen: _TAG_TICKS
            if screen in warned
            else frozenset(() if screen in safe else {UNVOUCHED_SCREENS})
            for screen in (*screens, *missed)
        }

    def _still_warned(
        self, screens: Sequence[Instance], warned: set[Instance], safe: set[Instance], now_s: float
    ) -> set[Instance]:
        """A hand in front of the tag must not reveal the screen. A good safe tag ends the warning."""
        standing = [
            (box, seen_s)
            for box, seen_s in self._warnings
            if abs(now_s - seen_s) < WARNING_LASTS_S and not any(_is_at(one, box) for one in warned | safe)
        ]
        self._warnings = standing + [(screen.box, now_s) for screen in warned]
        return {screen for screen in screens if any(_is_at(screen, box) for box, _ in standing)}


def _is_at(screen: Instance, box: Box) -> bool:
    return screen.box.overlap(box) > 0.5


def _is_good(tag: SafeTag, now_s: float | None) -> bool:
    # The key is read each time, so that a new one counts at once. `shroudcam tag` reports a damaged file.
    with suppress(StoredFileError):
        if now_s is not None and (key := load_key()):
            return tag.is_good(key, now_s)
    return False


def _labelled(item: Instance, ticks: frozenset[str]) -> Instance:
    if not ticks:
        return item
    scores = {**item.scores, **dict.fromkeys(sorted(ticks), item.score_as(SCREEN_LABELS))}
    return JudgedScreen(scores, item.box, item.mask, item.mask_box, item)

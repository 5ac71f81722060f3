"""Look for the taught things that a check asks for."""

from collections.abc import Sequence
from dataclasses import replace

from shroudcam.app.shared_models import SharedModels
from shroudcam.app.teaching import examples, words
from shroudcam.app.teaching.lessons import Lessons, Thing
from shroudcam.app.teaching.search import Search
from shroudcam.app.ticks import BUILT_IN_NAMES, respelt
from shroudcam.filters.checks import CheckRequest
from shroudcam.values import WHOLE_FRAME, Image, Instance


class Finder:
    def __init__(self, models: SharedModels) -> None:
        self._models = models
        self._search = Search(self._find)

    def find(self, request: CheckRequest, lessons: Lessons) -> list[Instance]:
        if lessons.problem:
            # Nobody knows what they look like any more, so they could be anywhere.
            return [
                Instance.boxed(label, 1.0, WHOLE_FRAME) for label in sorted(request.labels - BUILT_IN_NAMES)
            ]
        ticks = respelt(lessons.things, request.labels)
        things = [lessons.things[name] for name in ticks]
        if not any(thing.by_words for thing in things):
            self._models.owl.unload()  # it is the large one
        image, found = request.frame.image_bgr, []
        if things and request.objects:
            found += self._search.everywhere(image, things, afresh=request.thorough)
        if things and request.close_up:
            found += self._search.close_up(image, request.close_up, things)
        return [replace(item, scores={ticks[item.label]: item.score}) for item in found]

    def _find(self, image: Image, things: Sequence[Thing], share: float) -> list[Instance]:
        found = []
        if shown := [thing for thing in things if not thing.by_words]:
            found += examples.find(self._models.dino(), image, shown, share)
        if named := [thing for thing in things if thing.by_words]:
            found += words.find(self._models.owl(), image, named, share)
        return found

"""The models as one unit that answers the pipeline's checks."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Self

from shroudcam.app.beacons.listener import Beacons
from shroudcam.app.head_embeddings import HeadEmbeddings
from shroudcam.app.lineup import BUILT_IN_LINEUP, Detectors, Lineup
from shroudcam.app.lookout.models import LookoutModels
from shroudcam.app.model_choice import DETR, SIGLIP
from shroudcam.app.own_look import SituationsWithOwnLook
from shroudcam.app.screens.detection_verifier import DetectionVerifier
from shroudcam.app.shared_models import SharedModels
from shroudcam.app.specialists import Specialists
from shroudcam.app.teaching.finder import Finder
from shroudcam.app.teaching.library import Library
from shroudcam.app.teaching.locator import Locator
from shroudcam.app.teaching.teacher import Teacher
from shroudcam.app.ticks import respelt
from shroudcam.filters.checks import CheckRequest, CheckResult
from shroudcam.filters.rules import MARKS, PERSON, SCREEN_RULES
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.matte import SelfieMatte
from shroudcam.models.protocols import RoomRecogniser, Segmenter, SituationRecogniser
from shroudcam.models.screen_classifier import ScreenClassifier
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Image, Instance, Matte, ShroudcamError

QUICK_PIXELS = 640 * 352
THOROUGH_PIXELS = 1066 * 600
CLOSE_UP_PIXELS = 288 * 288


class Perception:
    """Each model loads on first use, on the thread that uses it.

    `segmenter` and `rooms` load the built-in models, which serve until others are chosen.
    What `teacher` puts in `library` counts from the next check on. Pass `beacons` for a live camera only:
    they say nothing about where a file was recorded. Without them, look-alike rooms all stay candidates,
    and no tag on a screen counts as fresh.
    """

    def __init__(
        self,
        *,
        matte: Callable[[], Matte],
        segmenter: Callable[[], Segmenter],
        rooms: Callable[[], RoomRecogniser],
        situations: Callable[[], SituationRecogniser] | None = None,
        verifier: DetectionVerifier | None = None,
        shared: SharedModels | None = None,
        library: Library | None = None,
        beacons: Beacons | None = None,
    ) -> None:
        self._shared = shared = shared or SharedModels(ModelStore())
        self._built_in_segmenter, self._built_in_rooms, self._beacons = segmenter, cache(rooms), beacons
        self._verifier = verifier
        self.matte = cache(matte)
        self.library = library or Library()
        self.teacher, self._finder = Teacher(self.library, shared), Finder(shared)
        self.specialists = Specialists(shared, is_live=beacons is not None)
        self.head_embeddings = HeadEmbeddings()
        self.lookout = LookoutModels(shared.store, shared.siglip)
        self._situations = cache(situations) if situations else self.specialists.situations
        self.choose(BUILT_IN_LINEUP)

    @classmethod
    def from_store(
        cls,
        store: ModelStore,
        *,
        lineup: Lineup = BUILT_IN_LINEUP,
        threads: int = 1,
        library: Library | None = None,
        beacons: Beacons | None = None,
    ) -> Self:
        shared = SharedModels(store, threads=threads)
        perception = cls(
            matte=partial(SelfieMatte, store),
            segmenter=partial(DetrSegmenter, store, threads=threads),
            rooms=shared.siglip,
            verifier=DetectionVerifier(ScreenClassifier(shared.dino).compute_logit),
            shared=shared,
            library=library,
            beacons=beacons,
        )
        perception.head_embeddings = HeadEmbeddings(shared)
        perception.choose(lineup)
        return perception

    def choose(self, lineup: Lineup) -> None:
        """Loads nothing. A `Checker` notices by itself, but a pipeline must be `cut`."""
        self._locator = Locator(self._shared, self._beacons)
        self.detectors = Detectors(lineup, self._shared, self._built_in_segmenter, self._built_in_rooms)

    def segmenter(self) -> Segmenter:
        return self.detectors.segmenter()

    def rooms(self) -> RoomRecogniser:
        return self.detectors.rooms()

    def situations(self) -> SituationRecogniser:
        if self.detectors.lineup.choice.rooms == SIGLIP:
            return self._situations()
        return SituationsWithOwnLook(self._situations(), self._built_in_rooms())

    def examine(self, request: CheckRequest) -> CheckResult:
        image, lessons = request.frame.image_bgr, self.library.lessons
        detectors, locator = self.detectors, self._locator  # others may be chosen meanwhile
        instances: list[Instance] = []
        rooms = situations = None
        labels, segmented = self.specialists.masks_needed(request.labels), detectors.lineup.labels
        verifier = self._verifier if detectors.lineup.choice.segmenter == DETR else None
        if request.objects:
            pixels = THOROUGH_PIXELS if request.thorough else QUICK_PIXELS
            found = detectors.segmenter().segment(image, pixels=pixels, masks_for=labels)
            instances += verifier.verify_instances(image, found, labels) if verifier else found
        if request.close_up:
            instances += _close_up(detectors.segmenter(), verifier, image, request.close_up, labels)
        instances = self.head_embeddings.add_embeddings(image, instances)
        instances = self.specialists.add_to(instances, request)
        instances += self._finder.find(request, lessons)
        if lessons.rooms or lessons.beacons or lessons.problem:
            rooms = locator.locate(request, lessons, detectors.chosen_rooms())
        elif request.room_behind is not None:
            rooms = detectors.rooms().recognise(image, request.room_behind)
        if request.situations:
            situations = self.situations().recognise(
                image, instances, rooms or request.known_rooms, request.situations
            )
        numbers = [number for item in instances for number in (*item.scores.values(), *item.box)]
        # NaN is below every threshold, so it would pass for "nothing there".
        if not all(map(math.isfinite, [*numbers, *(rooms or {}).values(), *(situations or {}).values()])):
            raise ShroudcamError("A model returned something that is not a number.")
        faces = self.specialists.faces_for(request)
        # A chosen model's class may share its name with a kind that has a detector of its own.
        unasked = segmented.difference(MARKS, SCREEN_RULES, respelt(lessons.things, segmented).values())
        return CheckResult(request, instances, rooms, unasked, situations, faces)


def _close_up(
    segmenter: Segmenter, verifier: DetectionVerifier | None, image: Image, crop: Box, labels: frozenset[str]
) -> list[Instance]:
    found = segmenter.segment(crop.cut_from(image), pixels=CLOSE_UP_PIXELS, masks_for=labels - {PERSON})
    found = [item.placed(crop) for item in found]
    if verifier:
        found = verifier.verify_instances(image, found, labels)
    # People are judged on the whole picture: a crop cannot tell whose arm it shows.
    return [item for item in found if item.label != PERSON]

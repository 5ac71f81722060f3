"""The real models, with their answers kept on disk so that each picture meets each model once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.keeping import remembering
from shroudcam.app.own_look import with_people
from shroudcam.app.perception import QUICK_PIXELS
from shroudcam.filters.checks import CheckRequest, CheckResult
from shroudcam.filters.grid import blank
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.rooms import SiglipRooms
from shroudcam.models.runtime import Array
from shroudcam.models.siglip import IMAGE_SIZE
from shroudcam.models.situations import SituationRecogniser
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Instance


class KeptModels:
    def __init__(self, work: Path) -> None:
        self.store = ModelStore()
        labels = {"person", "tv", "laptop", "cell phone", "bed"}  # those of the default profile
        segment = partial(DetrSegmenter(self.store).segment, pixels=QUICK_PIXELS, masks_for=labels)
        self.detect = remembering(segment, work / "objects")
        self.rooms = SiglipRooms(self.store)
        self.embed = self.rooms.embed = remembering(self.rooms.embed, work / "embeddings")
        self.situations = SituationRecogniser(self._counted_embed, self.store)
        self.situation_passes = 0

    def examine(self, request: CheckRequest) -> CheckResult:
        image, behind = request.frame.image_bgr, request.room_behind
        instances = self.detect(image) if request.objects else []
        rooms = None if behind is None else self.rooms.recognise(image, behind)
        known_rooms, watched = rooms or request.known_rooms, request.situations
        situations = self.situations.recognise(image, instances, known_rooms, watched) if watched else None
        return CheckResult(request, instances, rooms, frozenset(COCO_LABELS), situations)

    def room_behind(self, image: Image, instances: Sequence[Instance]) -> dict[str, float]:
        return self.rooms.recognise(image, with_people(blank(IMAGE_SIZE), instances))

    def _counted_embed(self, image: Image) -> Array:
        self.situation_passes += 1
        return self.embed(image)

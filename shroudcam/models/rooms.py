"""Say which kind of room a picture shows, if any."""

from shroudcam.models.paint_out import paint_out
from shroudcam.models.pictures import resized
from shroudcam.models.room_names import ROOM_CLASSES
from shroudcam.models.room_probe import RoomProbe
from shroudcam.models.runtime import Array
from shroudcam.models.siglip import IMAGE_SIZE, ImageEmbedder
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Mask


class SiglipRooms:
    rooms: tuple[str, ...] = ROOM_CLASSES

    def __init__(self, store: ModelStore, *, threads: int = 1) -> None:
        self._probe = RoomProbe()
        self.embed = ImageEmbedder(store, threads=threads)  # share it: a second one costs 100 MB

    def recognise(self, image_bgr: Image, people: Mask | None = None) -> dict[str, float]:
        return self.classify(self.view(image_bgr, people))

    def view(self, image_bgr: Image, people: Mask | None = None) -> Array:
        picture = resized(image_bgr, IMAGE_SIZE)
        return self.embed(picture if people is None else paint_out(picture, people))

    def classify(self, embedding: Array) -> dict[str, float]:
        return self._probe.classify(embedding)

    def rival(self, embedding: Array, phrases: Array) -> float:
        """The probability of one more room, which these embedded phrases stand for."""
        return self._probe.score_phrases(embedding, phrases)

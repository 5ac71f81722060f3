"""Add identity embeddings to the largest people of a check."""

from collections.abc import Sequence

from shroudcam.app.shared_models import OnDemand, SharedModels
from shroudcam.filters.rules import PERSON
from shroudcam.models.faces import FaceFinder
from shroudcam.models.head_embedding import HeadEmbedder
from shroudcam.values import Image, Instance

MAX_PERSON_COUNT = 4
MIN_SCORE = 0.5


class HeadEmbeddings:
    """Thread-safe. Without `models` it adds nothing, and people are compared by their colours."""

    def __init__(self, models: SharedModels | None = None) -> None:
        self._embedder = (
            OnDemand(lambda: HeadEmbedder(models.dino(), FaceFinder(models.store))) if models else None
        )

    def load_models(self) -> None:
        if self._embedder:
            self._embedder()

    def add_embeddings(self, image_bgr: Image, instances: Sequence[Instance]) -> list[Instance]:
        """Return `instances` in order, with the embeddings of up to `MAX_PERSON_COUNT` people set."""
        if self._embedder is None:
            return list(instances)
        people = (item for item in instances if item.label == PERSON and item.score >= MIN_SCORE)
        largest = sorted(people, key=lambda item: item.box.area * item.score)[-MAX_PERSON_COUNT:]
        return [
            self._embedder().add_embedding(image_bgr, item) if item in largest else item for item in instances
        ]

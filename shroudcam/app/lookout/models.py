"""The lookout's models, each loaded on first need and shared between threads."""

from collections.abc import Callable

from shroudcam.app.shared_models import OnDemand
from shroudcam.models.photo_taking import PhotoTakingJudge
from shroudcam.models.pose import PoseEstimator
from shroudcam.models.rooms import SiglipRooms
from shroudcam.models.store import ModelStore


class LookoutModels:
    """`siglip` gives the one that rooms use, since a second image tower costs 100 MB."""

    def __init__(self, store: ModelStore, siglip: Callable[[], SiglipRooms]) -> None:
        self.poses = OnDemand(lambda: PoseEstimator(store))
        self.judge = OnDemand(lambda: PhotoTakingJudge(siglip().embed, self.poses()))

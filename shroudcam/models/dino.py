"""Describe a picture and each of its patches with DINOv2, as unit vectors that survive a change of view."""

from typing import NamedTuple

from shroudcam.models import recipes
from shroudcam.models.patches import patch_inputs
from shroudcam.models.runtime import Array, Network
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Size

PATCH = 14


class Features(NamedTuple):
    whole: Array  # 384
    patches: Array  # rows × columns × 384


class Dino:
    def __init__(self, store: ModelStore, *, threads: int = 1) -> None:
        self._network = Network.prepared(store, recipes.DINO, threads=threads)

    def __call__(self, image_bgr: Image, grid: Size) -> Features:
        tokens = self._network.run(patch_inputs(image_bgr, grid, PATCH), release_memory=True)["tokens"][0]
        return Features(tokens[0].copy(), tokens[1:].reshape(grid.height, grid.width, -1))

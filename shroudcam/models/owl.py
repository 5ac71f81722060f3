"""Propose boxes with OWL-ViT, each of which can be compared with any phrase."""

from typing import NamedTuple

import numpy as np

from shroudcam.models import recipes
from shroudcam.models.patches import patch_inputs
from shroudcam.models.runtime import Array, Network
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Size

PATCH = 32


class Proposals(NamedTuple):
    corners: Array  # proposals × 4, in shares of the picture
    rows: Array
    shifts: Array

    def logits(self, phrase: Array) -> Array:
        logits: Array = self.rows @ phrase + self.shifts
        return logits


class Owl:
    def __init__(self, store: ModelStore, *, threads: int = 1) -> None:
        self._network = Network.prepared(store, recipes.OWL_IMAGE, threads=threads)

    def __call__(self, image_bgr: Image, grid: Size) -> Proposals:
        return proposals_of(
            self._network.run(patch_inputs(image_bgr, grid, PATCH), release_memory=True), grid
        )


def proposals_of(outputs: dict[str, Array], grid: Size) -> Proposals:
    # Each box starts from its own patch's lower right corner and size.
    corners = (np.indices(grid[::-1])[::-1].reshape(2, -1).T + 1) / grid
    start = np.hstack([corners, np.ones_like(corners) / grid])
    logits = outputs["box_logits"][0] + np.log(start + 1e-4) - np.log1p(1e-4 - start)
    centres, sizes = np.hsplit(1 / (1 + np.exp(-logits)), 2)
    boxes = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
    return Proposals(boxes, outputs["rows"][0], outputs["shifts"][0, :, 0])

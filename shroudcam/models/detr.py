"""Find the 80 COCO things with DETR, and outline them."""

from collections.abc import Collection

import numpy as np

from shroudcam.models import recipes
from shroudcam.models.coco import COCO_CATEGORIES, COCO_LABELS
from shroudcam.models.detections import LEAST_OBJECTNESS, boxed, corners_of, needs_mask
from shroudcam.models.detr_input import detr_inputs
from shroudcam.models.mask_head import MaskHead
from shroudcam.models.runtime import Array, Network
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Image, Instance

_ROUTINE_PIXELS = 400_000  # larger checks are rare, so their memory is handed back


class DetrSegmenter:
    labels = COCO_LABELS

    def __init__(self, store: ModelStore, *, threads: int = 1) -> None:
        self._network = Network.prepared(store, recipes.DETR, threads=threads)
        self._head = MaskHead()

    def segment(
        self, image_bgr: Image, *, pixels: int, masks_for: Collection[str] | None = None
    ) -> list[Instance]:
        inputs = detr_inputs(image_bgr, pixels)
        outputs = self._network.run(inputs, release_memory=pixels > _ROUTINE_PIXELS)
        return [
            self._head.outlined(instance, query, inputs["image_rgb"][0], outputs)
            if needs_mask(instance, masks_for)
            else instance
            for query, instance in boxed_instances(outputs["logits"][0], outputs["boxes"][0]).items()
        ]


def boxed_instances(logits: Array, boxes_cxcywh: Array) -> dict[int, Instance]:
    """What each query found, likeliest first, with its box for a mask."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances = (odds / odds.sum(axis=1, keepdims=True))[:, list(COCO_CATEGORIES)]
    corners = corners_of(boxes_cxcywh)
    return {
        query: boxed(COCO_LABELS, chances[query], Box(*corners[query].tolist()))
        for query in np.argsort(-chances.max(axis=1)).tolist()
        if chances[query].sum() >= LEAST_OBJECTNESS
    }

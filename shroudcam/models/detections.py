"""Turn a detector's numbers into instances, by the same rules for every detector."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from shroudcam.models.runtime import Array
from shroudcam.values import Box, Instance, Mask

LEAST_OBJECTNESS = 0.05  # the lowest threshold that a rule can have
SURE = 128  # of 255, in a mask
_LEAST_SCORE = 0.01
_LEAST_OUTLINED_SHARE = 0.05  # of its box


def corners_of(boxes_cxcywh: Array) -> Array:
    centres, halves = boxes_cxcywh[:, :2], np.abs(boxes_cxcywh[:, 2:]) / 2
    return np.hstack([centres - halves, centres + halves]).clip(0, 1)


def boxed(labels: Sequence[str], chances: Array, box: Box, kind: type[Instance] = Instance) -> Instance:
    """A thing with its box for a mask, and without the labels that it is very unlikely to have."""
    likely = np.flatnonzero(chances >= min(_LEAST_SCORE, chances.max()))
    scores = {labels[index]: float(chances[index]) for index in likely.tolist()}
    return kind(scores, box, np.full((1, 1), 255, np.uint8), box)


def needs_mask(instance: Instance, masks_for: Collection[str] | None) -> bool:
    return masks_for is None or instance.score_as(masks_for) >= LEAST_OBJECTNESS


def sigmoid(logits: Array) -> Array:
    chances: Array = (np.tanh(logits / 2) + 1) / 2  # in this form it cannot overflow
    return chances


def soft_mask(chances: Array) -> Mask:
    mask: Mask = np.rint(chances * 255).astype(np.uint8)
    return mask


def outlined(instance: Instance, mask: Mask, mask_box: Box) -> Instance:
    """A mask that has all but missed its thing would leave it uncovered, so then the box stays."""
    if np.mean(mask >= SURE) * mask_box.area <= _LEAST_OUTLINED_SHARE * instance.box.area:
        return instance
    return replace(instance, mask=mask, mask_box=mask_box)

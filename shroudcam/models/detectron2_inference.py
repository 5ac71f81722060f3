"""Run Mask R-CNN in stages, for what its predictor drops: every class's score, and soft masks."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import PIL.Image
import torch

from shroudcam.models.class_names import labels_among
from shroudcam.models.detections import boxed, needs_mask, outlined, soft_mask
from shroudcam.models.errors import require_finite
from shroudcam.models.pictures import require_picture
from shroudcam.models.runtime import Array
from shroudcam.values import Box, Image, Instance, Size, size_of

_LONGEST_SIDE = 2048  # only a sliver of a picture gets there
_MARGIN = 0.1  # a box often misses a sliver of its thing, and Mask R-CNN looks no further
_MARGIN_CHANCE = 0.45  # times that at the box's edge: enough to be covered, and never sure


def network_input(image_bgr: Image, pixels: int) -> Image:
    """Resized as Detectron2 does it, to about that many pixels."""
    require_picture(image_bgr)
    size = size_of(image_bgr)
    scale = min(math.sqrt(pixels / math.prod(size)), _LONGEST_SIDE / max(size))
    size = Size(*(max(1, round(side * scale)) for side in size))
    return np.array(PIL.Image.fromarray(image_bgr).resize(size, PIL.Image.Resampling.BILINEAR))


def find(
    model: Any, picture_bgr: Image, names: Sequence[str], masks_for: Collection[str] | None
) -> list[Instance]:
    """One instance for each of Detectron2's detections, likeliest first."""
    labels = labels_among(names)
    label_of_class = np.equal.outer(names, labels)
    with torch.inference_mode():
        features, detections, chances = _detect(model, picture_bgr)
        boxes = _numbers(detections.pred_boxes.tensor, "boxes") / (size_of(picture_bgr) * 2)
        found = {}
        for index, kind in enumerate(detections.pred_classes.tolist()):
            # A likelier class of the same proposal has a detection of its own, here or close by.
            lesser = np.where(chances[index] <= chances[index, kind], chances[index], 0)
            if label_of_class[kind].any():
                found[index] = boxed(labels, lesser @ label_of_class, Box(*boxes[index].tolist()))
        if wanted := [index for index, instance in found.items() if needs_mask(instance, masks_for)]:
            (with_masks,) = model.roi_heads.forward_with_given_boxes(features, [detections[wanted]])
            for index, mask in zip(wanted, _numbers(with_masks.pred_masks[:, 0], "masks"), strict=True):
                found[index] = _outlined(found[index], mask)
    return list(found.values())


def _detect(model: Any, picture_bgr: Image) -> tuple[Any, Any, Array]:
    """The feature maps, the detections, and for each of those the chance of every class."""
    planes = torch.from_numpy(picture_bgr).permute(2, 0, 1).float()
    images = model.preprocess_image([{"image": planes.flip(0) if model.input_format == "RGB" else planes}])
    features = model.backbone(images.tensor)
    proposals, _ = model.proposal_generator(images, features)
    heads = model.roi_heads
    pooled = heads.box_pooler(
        [features[name] for name in heads.box_in_features], [proposals[0].proposal_boxes]
    )
    logits, shifts = heads.box_predictor(heads.box_head(pooled))
    _numbers(shifts, "boxes")
    (detections,), (sources,) = heads.box_predictor.inference((logits, shifts), proposals)
    return features, detections, _numbers(logits.softmax(dim=1), "scores")[sources.tolist(), :-1]


def guard_proposals(model: Any) -> None:
    """Detectron2 silently drops those that are not numbers, which would read as "nothing to hide"."""

    def check(head: Any, inputs: Any, outputs: Any) -> None:
        _numbers(torch.stack([level.sum() for part in outputs for level in part]), "proposals")

    model.proposal_generator.rpn_head.register_forward_hook(check)


def _numbers(tensor: Any, name: str) -> Array:
    values: Array = tensor.cpu().numpy()
    require_finite(values, name)
    return values


def _outlined(instance: Instance, chances: Array) -> Instance:
    cells = round(len(chances) * _MARGIN)
    padded = np.pad(chances, cells, mode="edge") * _MARGIN_CHANCE
    padded[cells:-cells, cells:-cells] = chances
    margin = cells / len(chances)
    return outlined(
        instance, soft_mask(padded), Box(-margin, -margin, 1 + margin, 1 + margin).placed(instance.box)
    )

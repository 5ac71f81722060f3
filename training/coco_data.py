"""Read photos with COCO annotations."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as rle

from shroudcam.models.coco import COCO_CATEGORIES
from shroudcam.values import Box, Image, Instance, Mask
from training.files import read


@dataclass(frozen=True)
class Truth:
    label: str
    box: Box
    crowd: bool
    outline: Any  # polygons or run lengths, where the file has them

    def mask(self, height: int, width: int) -> Mask:
        encoded = rle.frPyObjects(self.outline, height, width)
        merged = rle.merge(encoded) if isinstance(encoded, list) else encoded
        return np.ascontiguousarray(rle.decode(merged)) * np.uint8(255)


def photos(annotations: Path) -> Iterator[tuple[Image, list[Truth]]]:
    content = json.loads(annotations.read_text("utf-8"))
    by_photo = defaultdict(list)
    for item in content["annotations"]:
        by_photo[item["image_id"]].append(item)
    for photo in content["images"]:
        size = np.array([photo["width"], photo["height"]] * 2)
        truths = []
        for item in by_photo[photo["id"]]:
            x, y, width, height = item["bbox"]
            box = Box(*(np.array([x, y, x + width, y + height]) / size).tolist())
            label = COCO_CATEGORIES[item["category_id"]]
            truths.append(Truth(label, box, bool(item["iscrowd"]), item.get("segmentation")))
        yield read(annotations.parent / "images" / photo["file_name"]), truths


def matches(found: list[Instance], truths: list[Truth]) -> list[tuple[Instance, Truth]]:
    """As COCO pairs them: likeliest first, the same label, boxes overlapping by half, each truth once."""
    free, pairs = [truth for truth in truths if not truth.crowd], []
    for instance in sorted(found, key=lambda item: -item.score):
        overlaps = [instance.box.overlap(truth.box) * (truth.label == instance.label) for truth in free]
        if overlaps and max(overlaps) >= 0.5:
            pairs.append((instance, free.pop(int(np.argmax(overlaps)))))
    return pairs

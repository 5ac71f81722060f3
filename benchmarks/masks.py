"""How well the masks fit, through the shipped segmenter: python -m benchmarks.masks DATA"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.runtime import Array
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Mask
from training.coco_data import matches, photos

CUTS = (0.5, 0.2, 0.1, 0.05, 0.02)


def pasted(patch: Mask, box: Box, height: int, width: int) -> Array:
    """The chance that each pixel of the photo belongs to the object."""
    across, down = box.width * width / patch.shape[1], box.height * height / patch.shape[0]
    matrix = np.array(
        [[across, 0, box.x0 * width + across / 2 - 0.5], [0, down, box.y0 * height + down / 2 - 0.5]]
    )
    chances = cv2.warpAffine(patch, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE) / 255
    xs, ys = (np.arange(width) + 0.5) / width, (np.arange(height)[:, None] + 0.5) / height
    return chances * ((xs >= box.x0) & (xs <= box.x1) & (ys >= box.y0) & (ys <= box.y1))


def fit(guess: Array, truth: Array) -> tuple[float, float]:
    """IoU, and the share of the object that is covered."""
    shared = np.sum(guess & truth)
    return shared / max(1, np.sum(guess | truth)), shared / max(1, truth.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/val")
    parser.add_argument("--set", default="val/instances.json")
    parser.add_argument("--pixels", type=int, default=640 * 352)
    arguments = parser.parse_args()
    segmenter = DetrSegmenter(ModelStore())
    pairs, fits = [], []
    for image, truths in photos(arguments.data / "coco" / arguments.set):
        shape = image.shape[:2]
        for instance, truth in matches(segmenter.segment(image, pixels=arguments.pixels), truths):
            true_mask = truth.mask(*shape) > 0
            chances = pasted(instance.mask, instance.mask_box, *shape)
            box = pasted(np.full((1, 1), 255, np.uint8), instance.box, *shape) > 0
            fits.append([fit(guess, true_mask) for guess in (*(chances >= cut for cut in CUTS), box)])
            pairs.append((instance, truth))
    groups = {
        "all matched": [True] * len(pairs),
        "score 0.5 or more": [instance.score >= 0.5 for instance, _ in pairs],
        "people": [truth.label == "person" for _, truth in pairs],
        "1% of the photo or more": [truth.box.area >= 0.01 for _, truth in pairs],
    }
    print("| Mean IoU / share covered |", " | ".join(f"cut at {cut}" for cut in CUTS), "| plain box |")
    print("|---" * (len(CUTS) + 2) + "|")
    for name, chosen in groups.items():
        cells = (f"{iou:.3f} / {covered:.1%}" for iou, covered in np.array(fits)[chosen].mean(axis=0))
        print(f"| {name} ({sum(chosen)}) |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()

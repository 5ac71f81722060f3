"""Remove people from a picture, because a room recogniser otherwise describes them instead."""

import cv2
import numpy as np

from shroudcam.values import Image, Mask

_LIKELY = 96
_GROWTH = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))  # takes hair and a halo along


def paint_out(image_bgr: Image, people: Mask) -> Image:
    """A copy in which the surroundings run smoothly across the people."""
    height, width = image_bgr.shape[:2]
    hole = cv2.dilate((cv2.resize(people, (width, height)) >= _LIKELY).astype(np.uint8), _GROWTH)
    known = 1 - hole[..., None].astype(np.float32)
    filled = _fill(np.concatenate([image_bgr * known, known], axis=-1))
    return np.rint(filled).astype(np.uint8)


def _fill(weighted: Image) -> Image:
    """Colours times their weight, then the weight. What is missing comes from a copy of half the size."""
    height, width = weighted.shape[:2]
    colours, weight = weighted[..., :3], weighted[..., 3:]
    if max(height, width) == 1:
        return colours / weight if weight.item() else np.full_like(colours, 128)
    coarse = cv2.pyrUp(_fill(cv2.pyrDown(weighted)))[:height, :width]
    trust = np.minimum(weight * 2, 1)
    filled: Image = colours / np.maximum(weight, 1e-6) * trust + coarse * (1 - trust)
    return filled

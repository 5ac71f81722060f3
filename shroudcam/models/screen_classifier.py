"""Classify an image region as a screen or not, with a small head on DINOv2's features."""

from collections.abc import Callable, Mapping

import numpy as np
from safetensors.numpy import load_file

from shroudcam.models.dino import Dino
from shroudcam.models.recipe import DATA
from shroudcam.models.runtime import Array
from shroudcam.values import Box, Image, Size

HEAD_FILE = DATA / "screen_head.safetensors"  # written by training/train_screen_head.py
CONTEXT_RATIO = 0.17  # of the box, on each side: about one patch
_PATCH_GRID = Size(8, 8)


def crop_with_context(image_bgr: Image, box: Box) -> Image:
    """Return the view of `image_bgr` that the classifier reads for `box`."""
    return box.grown(CONTEXT_RATIO).cut_from(image_bgr)


def extract_features(dino: Dino, crop_bgr: Image) -> Array:
    """Concatenate the class token, the central patches' mean and the maximum over the box's patches."""
    class_token, patches = dino(crop_bgr, _PATCH_GRID)
    return np.concatenate(
        [class_token, patches[2:-2, 2:-2].mean(axis=(0, 1)), patches[1:-1, 1:-1].max(axis=(0, 1))]
    )


def apply_head(weights: Mapping[str, Array], features: Array) -> Array:
    """Return the two-layer head's logit for each row of `features`."""
    hidden = np.maximum(features @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
    logits: Array = hidden @ weights["output.weight"][0] + weights["output.bias"][0]
    return logits


class ScreenClassifier:
    """Thread-safe. `get_dino` returns the shared backbone, and is first called for the first crop."""

    def __init__(self, get_dino: Callable[[], Dino]) -> None:
        self._get_dino = get_dino
        self._weights = {name: array.astype(np.float32) for name, array in load_file(HEAD_FILE).items()}

    def compute_logit(self, image_bgr: Image, box: Box) -> float:
        """Return the log odds that `box` contains a television, monitor, laptop or phone."""
        features = extract_features(self._get_dino(), crop_with_context(image_bgr, box))
        return float(apply_head(self._weights, features))

"""The descriptors by which people are compared: colour histograms and a head embedding."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.filters.grid import head_of
from shroudcam.filters.palette import colours_of, count
from shroudcam.values import Embedding, Image, Mask

type Histograms = NDArray[
    Any
]  # square roots of the colour frequencies: one row for the head, one for the rest

GRAY_WORLD_LEVEL = 110
_LEVELS = np.arange(256)
_INVERSE_TONE_CURVE = np.dstack([np.rint(_LEVELS**2 / 255), _LEVELS, _LEVELS]).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Appearance:
    """What "Remember me" stores. `embedding` is `None` if no face was seen, or in older libraries."""

    histograms: Histograms
    embedding: Embedding | None = None


def compute_histograms(colours: Image, mask: Mask) -> Histograms:
    """Return the histograms of the person in `mask`. `colours` is the output of `colours_of`."""
    head = head_of(mask)
    parts = np.stack([count(colours, part).ravel() for part in (head, mask & ~head)])
    return np.asarray(np.sqrt(parts / np.maximum(parts.sum(axis=1, keepdims=True), 1)))


def compute_normalised_histograms(colours: Image, mask: Mask) -> Histograms:
    """Return the histograms after scaling the person's mean colour to gray, which cancels the light."""
    image_bgr = cv2.cvtColor(cv2.LUT(colours, _INVERSE_TONE_CURVE), cv2.COLOR_YCrCb2BGR)
    gains = GRAY_WORLD_LEVEL / np.maximum(np.array(cv2.mean(image_bgr, mask))[:3], 1)
    return compute_histograms(colours_of(cv2.transform(image_bgr, np.diag(gains))), mask)


def compare_histograms(first: Histograms, second: Histograms) -> float:
    """Return the geometric mean of the Bhattacharyya coefficients: both head and clothes must agree."""
    return float(np.sqrt(np.vecdot(first.reshape(2, -1), second.reshape(2, -1)).prod()))

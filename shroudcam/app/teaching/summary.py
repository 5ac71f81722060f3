"""Boil patches down to a few means without their places, so that no picture can be laid out from them."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray


def summary(vectors: NDArray[Any], most: int) -> NDArray[Any]:
    """The directions of groups of similar vectors."""
    if len(vectors) < 2:
        return vectors
    cv2.setRNGSeed(0)
    groups, stop = min(most, len(vectors) // 2), (cv2.TERM_CRITERIA_MAX_ITER, 10, 0.0)
    means = cv2.kmeans(vectors, groups, np.empty(0), stop, 1, cv2.KMEANS_PP_CENTERS)[2]
    units: NDArray[Any] = means / np.linalg.norm(means, axis=1, keepdims=True)
    return units

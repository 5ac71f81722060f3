"""Find photos that show the same view: copies at any size or exposure, and the shots of a burst."""

from collections.abc import Iterable
from itertools import product

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from shroudcam.models.pictures import resized
from shroudcam.models.runtime import Array
from shroudcam.values import Image, Size

_THUMBNAIL = Size(64, 64)
_MARGIN = 8  # left out, since borders make unrelated photos alike
_SHIFTS = (-3, 0, 3)
_CELLS = (12, 12)
_SAME_VIEW = 0.55  # about one in a million pairs of unrelated rooms reaches this
_BLOCK = 256


def views_of(images: Iterable[Image]) -> list[int]:
    """A number for each picture, which those of one view share."""
    thumbnails = [cv2.cvtColor(resized(image, _THUMBNAIL), cv2.COLOR_BGR2GRAY) for image in images]
    centred = np.stack([_edges(thumbnail, 0, 0) for thumbnail in thumbnails])
    views = DisjointSet(range(len(thumbnails)))
    for start in range(0, len(thumbnails), _BLOCK):
        block = thumbnails[start : start + _BLOCK]
        alike = np.zeros((len(block), len(centred)), bool)
        for x, y in product(_SHIFTS, repeat=2):
            alike |= np.stack([_edges(thumbnail, x, y) for thumbnail in block]) @ centred.T >= _SAME_VIEW
        for index, row in enumerate(alike, start):
            for other in np.flatnonzero(row).tolist():
                views.merge(index, other)
    return [views[index] for index in range(len(thumbnails))]


def _edges(thumbnail: Array, x: int, y: int) -> Array:
    """A unit vector of where the middle of the picture gets lighter and darker; zero if it is flat."""
    middle = thumbnail[_MARGIN + y : y - _MARGIN, _MARGIN + x : x - _MARGIN]
    cells = cv2.resize(middle, _CELLS, interpolation=cv2.INTER_AREA).astype(np.float32)
    steps = np.tanh(np.concatenate([np.diff(cells, axis=axis).ravel() for axis in (0, 1)]) / 8)
    edges: Array = steps / max(float(np.linalg.norm(steps)), 1e-6)
    return edges

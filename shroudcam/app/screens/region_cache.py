"""Cache a model's result for an image region until the region's pixels change."""

import threading
from collections import deque
from typing import NamedTuple

import cv2

from shroudcam.values import Box, Image, Size, size_of

_MIN_IOU = 0.85
_MARGIN_RATIO = 0.06  # of the box: a detector's box varies between frames
# Grey levels by box filter size in pixels: above a webcam's noise, and below a line of text or a fade.
_MAX_DIFFERENCES = {3: 16, 15: 5}


class _Entry[Value](NamedTuple):
    image_size: Size
    box: Box
    crop_bgr: Image  # includes the margin
    value: Value


class RegionCache[Value]:
    """Thread-safe. Holds the `capacity` most recently stored regions."""

    def __init__(self, capacity: int) -> None:
        self._entries: deque[_Entry[Value]] = deque(maxlen=capacity)
        self._lock = threading.Lock()

    def store_value(self, image_bgr: Image, box: Box, value: Value) -> None:
        """Replace any entry for the same region, so that a changing region does not evict static ones."""
        entry = _Entry(size_of(image_bgr), box, box.grown(_MARGIN_RATIO).cut_from(image_bgr).copy(), value)
        with self._lock:
            others = [other for other in self._entries if other.box.overlap(box) < _MIN_IOU]
            self._entries = deque([*others, entry], self._entries.maxlen)

    def get_value(self, image_bgr: Image, box: Box) -> Value | None:
        """Return the value stored for nearly the same box and the same pixels, or None."""
        for entry in self._entries:  # replaced, never mutated, so reading needs no lock
            region = entry.box.grown(_MARGIN_RATIO)
            if (
                entry.image_size == size_of(image_bgr)
                and entry.box.overlap(box) >= _MIN_IOU
                and box.shared_area(region) >= 0.999 * box.area
                and _is_unchanged(region.cut_from(image_bgr), entry.crop_bgr)
            ):
                return entry.value
        return None


def _is_unchanged(current_bgr: Image, stored_bgr: Image) -> bool:
    difference = cv2.subtract(current_bgr, stored_bgr, dtype=cv2.CV_16S)
    return all(
        cv2.norm(cv2.blur(difference, (side, side)), cv2.NORM_INF) <= max_difference
        for side, max_difference in _MAX_DIFFERENCES.items()
    )

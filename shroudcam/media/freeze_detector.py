"""Detect a camera driver that repeats one frame."""

from enum import Enum, auto

import cv2
import numpy as np

from shroudcam.values import Image

_SAMPLE_SIZE = (160, 90)
_MAX_UNIFORM_STD = 2.0  # in 8-bit levels
_REPEAT_TIMEOUT_S = 0.5  # for a camera that was frozen before; above the duplicates of a low frame rate

_frozen_camera_ids: set[str] = set()  # outlives a detector, since a frozen camera is reopened


class Liveness(Enum):
    LIVE = auto()
    UNVERIFIED = auto()  # the camera was frozen, and its frames have not changed since
    FROZEN = auto()


class FreezeDetector:
    """Report a camera as frozen after `timeout_s` of identical frames: sensor noise never repeats."""

    def __init__(self, camera_id: str, timeout_s: float) -> None:
        self._camera_id, self._timeout_s = camera_id, timeout_s
        self._sample: Image | None = None
        self._changed_at_s = 0.0

    def classify_frame(self, image: Image, time_s: float) -> Liveness:
        """Return the camera's liveness, given its next frame."""
        sample = cv2.resize(image, _SAMPLE_SIZE, interpolation=cv2.INTER_NEAREST)
        if cv2.meanStdDev(sample)[1].max() < _MAX_UNIFORM_STD:  # a closed shutter, or the sensor's warm-up
            self._sample = None
            return Liveness.LIVE
        if self._sample is None or not np.array_equal(sample, self._sample):
            if self._sample is not None:
                _frozen_camera_ids.discard(self._camera_id)
            self._sample, self._changed_at_s = sample, time_s
        was_frozen = self._camera_id in _frozen_camera_ids
        if time_s - self._changed_at_s > (_REPEAT_TIMEOUT_S if was_frozen else self._timeout_s):
            _frozen_camera_ids.add(self._camera_id)
            return Liveness.FROZEN
        return Liveness.UNVERIFIED if was_frozen else Liveness.LIVE

"""Find faces with MediaPipe's full-range detector."""

import threading

import cv2
import numpy as np

from shroudcam.models.errors import require_finite
from shroudcam.models.mediapipe import load_interpreter
from shroudcam.models.pictures import resized
from shroudcam.models.recipes import FACE_DETECTOR
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Image, Size

_SIDE, _STRIDE = 192, 4
_ANCHORS_XY = (np.mgrid[: _SIDE // _STRIDE, : _SIDE // _STRIDE][::-1].reshape(2, -1).T + 0.5) * _STRIDE
_SAME_FACE_OVERLAP = 0.3


class FaceFinder:
    """Any thread may call it. Calls take turns."""

    def __init__(self, store: ModelStore) -> None:
        self._lock = threading.Lock()  # a file's checks run side by side
        self._interpreter = interpreter = load_interpreter(store.prepared(FACE_DETECTOR))
        self._input = interpreter.get_input_details()[0]["index"]
        by_width = sorted(interpreter.get_output_details(), key=lambda output: output["shape"][-1])
        self._logits, self._shapes = (output["index"] for output in by_width)

    def find(self, image_bgr: Image) -> list[Box]:
        """From brow to chin, likeliest first. A box may reach past the picture."""
        height, width = image_bgr.shape[:2]
        size = Size(*(max(round(side * _SIDE / max(width, height)), 1) for side in (width, height)))
        square = np.zeros((1, _SIDE, _SIDE, 3), np.float32)
        square[0, : size.height, : size.width] = resized(image_bgr, size)[..., ::-1] / 127.5 - 1
        with self._lock:
            self._interpreter.set_tensor(self._input, square)
            self._interpreter.invoke()
            logits = self._interpreter.get_tensor(self._logits).ravel()
            shapes = self._interpreter.get_tensor(self._shapes)[0]
        require_finite(logits, "face scores")
        require_finite(shapes, "face boxes")
        likely = logits > 0
        sides = shapes[likely, 2:4]
        starts = _ANCHORS_XY[likely] + shapes[likely, :2] - sides / 2
        kept = cv2.dnn.NMSBoxes(
            np.hstack([starts, sides]).tolist(), logits[likely].tolist(), 0, _SAME_FACE_OVERLAP
        )
        corners = np.hstack([starts, starts + sides]) / (*size, *size)
        return [Box(*corners[index].tolist()) for index in kept]

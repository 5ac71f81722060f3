"""Outline whoever is near the camera, fast enough for every frame."""

import threading

import cv2
import numpy as np

from shroudcam.models import recipes
from shroudcam.models.errors import require_finite
from shroudcam.models.mediapipe import load_interpreter
from shroudcam.models.pictures import resized
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Mask, Size

MATTE_SIZE = Size(256, 144)


class SelfieMatte:
    """Thread-safe: a lock serializes the calls, which share the interpreter's buffers."""

    def __init__(self, store: ModelStore) -> None:
        self._lock = threading.Lock()
        self._interpreter = interpreter = load_interpreter(store.prepared(recipes.SELFIE_MATTE))
        # These give views of the model's own buffers, which must not be held while it runs.
        self._input = interpreter.tensor(interpreter.get_input_details()[0]["index"])
        self._output = interpreter.tensor(interpreter.get_output_details()[0]["index"])
        self._rgb = np.empty((MATTE_SIZE.height, MATTE_SIZE.width, 3), np.uint8)

    def __call__(self, image_bgr: Image) -> Mask:
        with self._lock:
            matte = self._run_inference(resized(image_bgr, MATTE_SIZE))
        height, width = image_bgr.shape[:2]
        return matte if (width, height) == MATTE_SIZE else cv2.resize(matte, (width, height))

    def _run_inference(self, image_bgr: Image) -> Mask:
        cv2.cvtColor(image_bgr, cv2.COLOR_BGR2RGB, dst=self._rgb)
        np.multiply(self._rgb, np.float32(1 / 255), out=self._input()[0])
        self._interpreter.invoke()
        # A copy, since the traceback of a failed check would keep the view alive and block `invoke`.
        probabilities = self._output()[0, :, :, 0].copy()
        require_finite(probabilities, "matte")
        matte: Mask = cv2.convertScaleAbs(probabilities, alpha=255)
        return matte

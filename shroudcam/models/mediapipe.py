"""Read Google's TFLite models out of the MediaPipe wheel, and load them."""

import os
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

_STDERR = 2
_stderr_lock = threading.Lock()


def _extract(module: str, target: Path, wheel: Path) -> None:
    target.write_bytes(zipfile.Path(wheel, f"mediapipe/modules/{module}.tflite").read_bytes())


prepare_selfie = partial(_extract, "selfie_segmentation/selfie_segmentation_landscape")
prepare_faces = partial(_extract, "face_detection/face_detection_full_range_sparse")
prepare_pose_finder = partial(_extract, "pose_detection/pose_detection")
prepare_pose_landmarks = partial(_extract, "pose_landmark/pose_landmark_full")


def load_interpreter(path: Path) -> Any:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
    with _muted_stderr():
        interpreter.allocate_tensors()
    return interpreter


@contextmanager
def _muted_stderr() -> Iterator[None]:
    """LiteRT announces its CPU delegate from C++, and has no setting against it."""
    with _stderr_lock, Path(os.devnull).open("wb") as nowhere:
        try:
            original = os.dup(_STDERR)
        except OSError:  # started without a console
            original = None
        if original is None:
            yield
            return
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(original, _STDERR)
            os.close(original)

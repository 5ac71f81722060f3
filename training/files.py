"""Read the photos that training starts from, and keep what is slow to compute from them."""

import pickle
from collections.abc import Callable
from pathlib import Path

import cv2

from shroudcam.values import Image


def read(path: Path) -> Image:
    if (image := cv2.imread(str(path))) is None:
        raise SystemExit(f"Could not read {path}")
    return image


def cached[Value](file: Path | None, compute: Callable[[], Value]) -> Value:
    if file and file.exists():
        return pickle.loads(file.read_bytes())
    value = compute()
    if file:
        file.write_bytes(pickle.dumps(value))
    return value

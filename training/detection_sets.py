"""Run DETR on the image sets that the crop verifier is trained and measured on."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2

from shroudcam.app.perception import QUICK_PIXELS
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Instance
from training.files import cached

CALL_FRAME_INDICES = (40, 170, 300)
TEST_CALL_STRIDE = 3


class DetectedImage(NamedTuple):
    name: str
    image_bgr: Image
    instances: list[Instance]


def list_calls(data_directory: Path, *, is_test: bool) -> list[Path]:
    """Return the training clips, or the test clips: every third one."""
    paths = sorted((data_directory / "calls").glob("*.mp4"))
    return [path for index, path in enumerate(paths) if (index % TEST_CALL_STRIDE == 0) == is_test]


def read_call_frames(paths: Iterable[Path]) -> Iterator[tuple[str, Image]]:
    """Yield the name and the image of each clip's frames at `CALL_FRAME_INDICES`."""
    for path in paths:
        capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        for index in range(max(CALL_FRAME_INDICES) + 1):
            if capture.grab() and index in CALL_FRAME_INDICES:
                yield f"{path.stem}-{index}", capture.retrieve()[1]
        capture.release()


def detect_objects(
    images: Iterable[tuple[str, Image]], cache_directory: Path, pixels: int = QUICK_PIXELS
) -> Iterator[DetectedImage]:
    """Yield each named image with DETR's boxes, which are cached in `cache_directory` by name."""
    segmenter = DetrSegmenter(ModelStore())
    cache_directory.mkdir(parents=True, exist_ok=True)
    for name, image_bgr in images:
        segment = partial(segmenter.segment, image_bgr, pixels=pixels, masks_for=())
        yield DetectedImage(name, image_bgr, cached(cache_directory / f"{name}-{pixels}.pickle", segment))

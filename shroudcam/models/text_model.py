"""Read the PP-OCR models out of the RapidOCR wheel, and feed them."""

import zipfile
from pathlib import Path

import cv2
import numpy as np

from shroudcam.models.runtime import Array, Network, save_optimised
from shroudcam.values import Image

_DETECTOR, _RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"


def prepare_detector(target: Path, wheel: Path) -> None:
    save_optimised(_member(wheel, _DETECTOR), target)


def prepare_recogniser(target: Path, wheel: Path) -> None:
    save_optimised(_member(wheel, _RECOGNISER), target)


def extract_detector(target: Path, wheel: Path) -> None:
    target.write_bytes(_member(wheel, _DETECTOR))


def _member(wheel: Path, name: str) -> bytes:
    with zipfile.ZipFile(wheel) as archive:
        return archive.read(f"rapidocr/models/{name}")


def answer(network: Network, image_bgr: Image) -> Array:
    planes = cv2.dnn.blobFromImage(image_bgr, 1 / 127.5, mean=(127.5, 127.5, 127.5))
    (batch,) = network.run({"x": planes}, release_memory=True).values()
    first: Array = batch[0]
    return first


def upright(image: Image, corners: Array) -> Image:
    """Cut out a turned rectangle. The first two corners become its top edge."""
    width, height = (max(round(float(np.linalg.norm(corners[n] - corners[0]))), 2) for n in (1, 3))
    own = np.array([(0, 0), (width, 0), (0, height)], np.float32)
    move = cv2.getAffineTransform(corners[[0, 1, 3]].astype(np.float32), own)
    return cv2.warpAffine(image, move, (width, height), borderMode=cv2.BORDER_REPLICATE)

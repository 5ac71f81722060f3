"""Turn a picture into what DETR's graph takes."""

import math
from functools import lru_cache

import cv2
import numpy as np

from shroudcam.models.pictures import resized
from shroudcam.models.runtime import Array
from shroudcam.values import Image, Size

STRIDE = 32
_LONGEST_SIDE = 2048  # only a sliver of a picture gets there


def input_size(image: Image, pixels: int) -> Size:
    """About that many pixels in the picture's shape, in whole cells of the coarsest feature map."""
    height, width = image.shape[:2]
    if pixels <= 0 or not image.size:
        raise ValueError(f"cannot examine a {width}×{height} picture at {pixels} pixels")
    scale = math.sqrt(pixels / (width * height))
    cells = (max(1, round(min(side * scale, _LONGEST_SIDE) / STRIDE)) for side in (width, height))
    return Size(*(count * STRIDE for count in cells))


def detr_inputs(image_bgr: Image, pixels: int) -> dict[str, Array]:
    size = input_size(image_bgr, pixels)
    return {
        "image_rgb": cv2.cvtColor(resized(image_bgr, size), cv2.COLOR_BGR2RGB)[None],
        "positions": _positions(size.height // STRIDE, size.width // STRIDE),
    }


@lru_cache(maxsize=8)
def _positions(rows: int, columns: int) -> Array:
    def waves(count: int) -> Array:
        angles = np.arange(1, count + 1)[:, None] / count * math.tau / 10_000 ** (np.arange(64) / 64)
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(count, 128)

    table = np.empty((rows, columns, 256), np.float32)
    table[..., :128], table[..., 128:] = waves(rows)[:, None], waves(columns)
    return table.reshape(1, -1, 256)

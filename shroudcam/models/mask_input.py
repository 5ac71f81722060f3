"""Cut DETR's feature maps to one object's box. Training and inference share this, so they cannot drift."""

from collections.abc import Mapping

import cv2
import numpy as np

from shroudcam.models.runtime import Array
from shroudcam.values import Box

MASK_SIDE = 56
STRIDES = {"stage1": 4, "stage2": 8, "stage3": 16, "memory": 32}
_MARGIN = 0.1  # a detected box often misses a sliver of its object
_LEAST_MARGIN_PX = 2

_COARSE = MASK_SIDE // 4
_COORDINATES = np.stack(np.meshgrid(*[np.linspace(-1, 1, _COARSE, dtype=np.float32)] * 2), axis=-1)
_CENTRE = np.exp(-4 * (_COORDINATES**2).sum(axis=-1))


def widened(box: Box, image: Array) -> Box:
    height, width = image.shape[:2]
    across = max(box.width * _MARGIN, _LEAST_MARGIN_PX / width)
    down = max(box.height * _MARGIN, _LEAST_MARGIN_PX / height)
    return Box(box.x0 - across, box.y0 - down, box.x1 + across, box.y1 + down)


def head_inputs(image_rgb: Array, features: Mapping[str, Array], query: int, window: Box) -> dict[str, Array]:
    """One object's inputs, channels last. `features` are the outputs of DETR's graph."""
    rows, columns = (side // STRIDES["memory"] for side in image_rgb.shape[:2])

    def cut(name: str, side: int) -> Array:
        return _cut(features[name][0], STRIDES[name], window, side)

    logits = features["attention"][:, query].astype(np.float32)
    attention = np.exp((logits - logits.max(axis=1, keepdims=True)) / 2).T.reshape(rows, columns, -1)
    attention = _cut(attention, STRIDES["memory"], window, _COARSE) * 3
    memory = _cut(features["memory"].reshape(rows, columns, -1), STRIDES["memory"], window, _COARSE)
    # The encoder gives the places of one object like features, and the object is usually in the middle.
    middle = np.tensordot(_CENTRE, memory, 2)
    likeness = memory @ middle[:, None] * 2 / (middle @ middle + 1e-6)
    return {
        "coarse": np.concatenate(
            [cut("stage3", _COARSE), memory, attention, likeness, _COORDINATES], axis=-1
        ),
        "medium": np.concatenate([cut("stage2", 2 * _COARSE), cut("stage1", 2 * _COARSE)], axis=-1),
        "fine": cut_picture(image_rgb, window).astype(np.float32) / 64 - 2,
        "query": features["queries"][0, query].astype(np.float32),
    }


def cut_picture(picture: Array, window: Box) -> Array:
    height, width = picture.shape[:2]
    across, down = window.width * width / MASK_SIDE, window.height * height / MASK_SIDE
    left, top = window.x0 * width + across / 2 - 0.5, window.y0 * height + down / 2 - 0.5
    # Repeating the border keeps a mask solid right up to the edge of the frame.
    return cv2.warpAffine(
        picture,
        np.array([[across, 0, left], [0, down, top]]),
        (MASK_SIDE, MASK_SIDE),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def _cut(cells: Array, stride: int, window: Box, side: int) -> Array:
    down, rows = _resampler(window.y0, window.y1, cells.shape[0], stride, side)
    across, columns = _resampler(window.x0, window.x1, cells.shape[1], stride, side)
    part = cells[rows, columns].astype(np.float32, copy=False)
    patch: Array = across @ (down @ part.reshape(len(part), -1)).reshape(side, *part.shape[1:])
    return patch


def _resampler(start: float, end: float, count: int, stride: int, side: int) -> tuple[Array, slice]:
    """Linear interpolation along one axis, as a matrix over the cells that it touches."""
    step = (end - start) * count / side
    # A cell is centred on the first of its pixels.
    places = (start * count + (np.arange(side) + 0.5) * step - 0.5 / stride).clip(0, count - 1)
    reach = max(step, 1)
    first, last = max(0, int(places[0] - reach)), min(count, int(places[-1] + reach) + 1)
    weights = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(first, last)) / reach)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32), slice(first, last)

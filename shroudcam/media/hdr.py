"""Bring HDR video (HLG or PQ, BT.2020) down to what an ordinary screen shows."""

from functools import cache, reduce
from typing import Any

import cv2
import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

from shroudcam.values import Image

HDR_TRANSFERS = (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)

_WHITE_NITS = 203  # a sheet of paper in HDR, after BT.2408
_KNEE = 0.5  # of that white: darker tones are kept, brighter ones are squeezed
_LEVELS = 65536
_STRIP_ROWS = 32  # their floats stay in the processor's cache
_BT2020_TO_BT709_BGR = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
)


def tone_map(image_bgr48: NDArray[Any], transfer: int) -> Image:
    tops = range(0, len(image_bgr48), _STRIP_ROWS)
    return np.concatenate([_mapped(image_bgr48[top : top + _STRIP_ROWS], transfer) for top in tops])


def _mapped(image_bgr48: NDArray[Any], transfer: int) -> Image:
    light = cv2.transform(cv2.LUT(image_bgr48, _light_table(transfer)), _BT2020_TO_BT709_BGR)
    # One gain for all three channels: squeezing each by itself turns orange yellow and skin white.
    brightest = reduce(np.maximum, cv2.split(light)).clip(min=_KNEE)
    gain = (1 - (1 - _KNEE) ** 2 / (brightest + (1 - 2 * _KNEE))) / brightest
    squeezed = cv2.multiply(light, cv2.merge([gain] * 3), scale=_LEVELS - 1, dtype=cv2.CV_16U)
    return cv2.LUT(squeezed, _gamma_table())


@cache
def _light_table(transfer: int) -> NDArray[Any]:
    """From the signal to linear light, in which white is 1."""
    signal = np.linspace(0, 1, _LEVELS)
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.15930176)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return np.asarray(nits / _WHITE_NITS, np.float32)


@cache
def _gamma_table() -> NDArray[Any]:
    return np.asarray(np.rint(255 * np.linspace(0, 1, _LEVELS) ** (1 / 2.4)), np.uint8)

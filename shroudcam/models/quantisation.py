"""Quantise weights to int8 so that integer kernels are exact and lose little precision on every CPU."""

import numpy as np

from shroudcam.models.runtime import Array

ROTATION_BLOCK_SIZE = 32
_INT8_MAX = 127


def quantise_weights(weight: Array) -> tuple[Array, Array]:
    """Return int8 weights and one scale per output channel (axis 0). Axis 1 must have an even length.

    Without VNNI, x86 kernels add the uint8 × int8 products of two adjacent input channels in a saturating
    int16. The scale bounds each such pair's sum too: at most 128 after rounding, and 255 × 128 < 2¹⁵.
    """
    pairs = weight.reshape(len(weight), weight.shape[1] // 2, 2, -1)
    peak = np.maximum(np.abs(pairs).max(axis=(1, 2, 3)), np.abs(pairs.sum(axis=2)).max(axis=(1, 2)))
    scale = np.maximum(peak, 1e-8).astype(np.float32) / _INT8_MAX
    return np.rint(pairs / scale[:, None, None, None]).astype(np.int8).reshape(weight.shape), scale


def build_rotation() -> Array:
    """Return an orthonormal Hadamard matrix with `ROTATION_BLOCK_SIZE` rows.

    Rotating each block of a layer's input channels and weights by it preserves their product, and spreads
    an outlier channel over its block, which shrinks the quantisation step. The row signs are the
    Rudin-Shapiro sequence, whose flat spectrum keeps a common offset from collecting in one channel.
    """
    indices = np.arange(ROTATION_BLOCK_SIZE)
    hadamard = (-1.0) ** np.bitwise_count(indices[:, None] & indices)
    signs = (-1.0) ** np.bitwise_count(indices & (indices >> 1))
    rotation: Array = (signs[:, None] * hadamard / np.sqrt(ROTATION_BLOCK_SIZE)).astype(np.float32)
    return rotation

"""Tell a tattoo from a print by what shows between its lines: the colour of its wearer's face."""

from collections.abc import Sequence

import numpy as np

from shroudcam.models.runtime import Array

LEAST_SHARE = 0.1
TOLERANCE, TOLERANCE_SHARE = 0.04, 0.4  # in log ratios, and more for a strongly coloured skin
DEPTHS = 1.0, 1.6  # of the same tint: skin in shade is more strongly coloured
DARKEST = 0.3  # of the face; black cloth has no colour to speak of


def shows_skin(pixels_bgr: Array, faces_bgr: Sequence[Array]) -> bool:
    """Of n × 3 pixels. True without a face, as there is then nothing to go by."""
    return not faces_bgr or any(_share_like(pixels_bgr, face) >= LEAST_SHARE for face in faces_bgr)


def _share_like(pixels_bgr: Array, face_bgr: Array) -> float:
    height, width = face_bgr.shape[:2]
    middle = face_bgr[height // 5 : height - height // 3, width // 5 : width - width // 5]  # above any beard
    tone = np.median(middle.reshape(-1, 3), axis=0)
    tints, own = _tint(pixels_bgr), _tint(tone)
    depths = np.clip(tints @ own / (own @ own + 1e-6), *DEPTHS)
    gaps = np.linalg.norm(tints - depths[:, None] * own, axis=1)
    is_lit = pixels_bgr[:, 2] >= DARKEST * tone[2]
    return float(np.mean(is_lit & (gaps < TOLERANCE + TOLERANCE_SHARE * np.linalg.norm(own))))


def _tint(colours_bgr: Array) -> Array:
    """Ratios of the channels, which shading leaves alone."""
    return np.asarray(np.diff(np.log(colours_bgr + 4.0)))

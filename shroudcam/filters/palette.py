"""Which colours something has been seen to have."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.filters.grid import head_of, pare
from shroudcam.values import Image, Mask

type Counts = NDArray[Any]  # float32, cells per bin of tone and chroma

BINS = (24, 40, 40)
FAMILIAR_CELLS = 0.3
LEAST_SAMPLE = 600.0  # cells: a speck is no rival for the presenter's colours
_RANGES = (0, 256, 48, 208, 48, 208)
SHADES = (0.5, 0.65, 0.8, 1.0, 1.3)
_CHANNELS = (0, 1, 2)
# Shading multiplies brightness, so dark tones get narrower bins than bright ones.
_TONES = np.dstack([np.sqrt(np.arange(256) * 255), *[np.arange(256).clip(48, 207)] * 2]).astype(np.uint8)


def colours_of(image_bgr: Image) -> Image:
    return cv2.LUT(cv2.cvtColor(image_bgr, cv2.COLOR_BGR2YCrCb), _TONES)


def count(colours: Image, where: Mask) -> Counts:
    """A histogram that is blurred, since the light on a thing shifts as it turns."""
    counts = cv2.calcHist([colours], _CHANNELS, where, BINS, _RANGES)
    chroma = cv2.GaussianBlur(np.ascontiguousarray(counts.transpose(1, 2, 0)), (3, 3), 0.8)
    tones = cv2.GaussianBlur(chroma.reshape(-1, BINS[0]), (5, 1), 1.0)
    return np.ascontiguousarray(tones.reshape(chroma.shape).transpose(2, 0, 1))


def count_skin(colours: Image, person: Mask) -> Counts:
    """The colours of the face in other lights, for hands that have not been seen yet."""
    chosen = colours[pare(head_of(person), 4) > 0][None].astype(np.float32) - (0, 128, 128)
    if not chosen.size:
        return np.zeros(BINS, np.float32)
    chosen = chosen[:, chosen[0, :, 0] >= np.percentile(chosen[..., 0], 40)]  # hair and eyes are darker
    lit = (chosen * (np.sqrt(gain), gain, gain) + (0, 128, 128) for gain in SHADES)
    shades = np.concatenate([shade.clip(0, 255).astype(np.uint8) for shade in lit])
    return count(shades, np.full(shades.shape[:2], 255, np.uint8))


def look_up(colours: Image, counts: Counts, scale: float) -> Mask:
    cube = cv2.Mat(counts, wrap_channels=False)  # type: ignore[no-untyped-call]
    return cv2.calcBackProject([colours], _CHANNELS, cube, _RANGES, scale)


def familiar(colours: Image, counts: Counts) -> Mask:
    return cv2.threshold(look_up(colours, counts, 100 / FAMILIAR_CELLS), 100, 255, cv2.THRESH_BINARY)[1]


def odds(colours: Image, theirs: Counts, mine: Counts) -> Mask:
    """For each place, how much likelier its colour is theirs than mine: 128 is even."""
    return look_up(colours, _shares(theirs, mine), 255.0)


def wary_odds(colours: Image, theirs: Counts, mine: Counts) -> Mask:
    """Like `odds`, but even for a colour that both have, unless they have more cells of it than I do."""
    outright = (theirs + 0.1) / (theirs + mine + 0.2)
    return look_up(colours, np.maximum(outright, np.minimum(2 * _shares(theirs, mine), 0.5)), 255.0)


def _shares(theirs: Counts, mine: Counts) -> Counts:
    theirs = theirs * (float(mine.sum()) / max(float(theirs.sum()), LEAST_SAMPLE))
    shares: Counts = (theirs + 0.1) / (theirs + mine + 0.2)
    return shares

"""How much brighter the room is now than in a picture of it."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.values import Image, Mask, size_of

# float32, one gain per channel on a grid far too coarse to carry a likeness of anything.
type Gain = NDArray[Any]

SAMPLE_STEP = 4
CELL_SAMPLES = 4
DARK = 8.0  # added to both sides, so that noise in the shadows says nothing
WELL_LIT, DIMMEST = 180.0, 0.2
PITCH_DARK = 24
UNIT = 64  # a gain of one, in fixed point


def brightness(image: Image) -> float:
    """1 for a well-lit picture. A dim one is brightened by this much, so that thresholds mean the same."""
    return float(np.clip(np.percentile(_samples(image), 90) / WELL_LIT, DIMMEST, 1))


def is_dark(image: Image) -> bool:
    """A closed shutter or a sensor warming up: nothing may be learnt from such a frame."""
    # The middle row settles it for nearly every frame, without a trip through the whole of its memory.
    return all(
        int(part.max()) < PITCH_DARK for part in (image[len(image) // 32 * 16, ::16], image[::16, ::16])
    )


def content_of(image: Image) -> tuple[slice, slice]:
    """The picture without its black bars, which match whatever happens to the room."""
    x, y, width, height = cv2.boundingRect(cv2.threshold(image.max(axis=2), 2, 255, cv2.THRESH_BINARY)[1])
    return (
        (slice(y, y + height), slice(x, x + width))
        if min(width, height) >= 32
        else (slice(None), slice(None))
    )


def exposure_change(now: Image, then: Image) -> float:
    lit, base = (image[:: 2 * SAMPLE_STEP, :: 2 * SAMPLE_STEP, 1].ravel() + DARK for image in (now, then))
    return float(np.sort(lit / base)[len(lit) // 2])


def measure_gain(now: Image, then: Image, usable: Mask) -> Gain | None:
    """Only `usable` places are read. `None` if there are too few of them."""
    lit, base = _samples(now), _samples(then)
    trusted = usable[::SAMPLE_STEP, ::SAMPLE_STEP] > 0
    if trusted.sum() < trusted.size / 50:
        return None
    ratio = lit / base
    overall = np.median(ratio[trusted][::3], axis=0)
    plausible = cv2.inRange(ratio, tuple(map(float, overall * 0.75)), tuple(map(float, overall * 1.33)))
    weight = plausible & trusted.view(np.uint8)
    cells = (lit.shape[1] // CELL_SAMPLES, lit.shape[0] // CELL_SAMPLES)
    lit_sum, base_sum = (
        cv2.GaussianBlur(cv2.resize(cv2.copyTo(x, weight), cells, interpolation=cv2.INTER_AREA), (3, 3), 0.6)
        for x in (lit - DARK, base - DARK)
    )
    # Cells with nothing usable in them fall back on the overall gain.
    gain: Gain = (lit_sum + overall) / (base_sum + 1)
    return gain


def relight(image: Image, gain: Gain) -> Image:
    """The image itself if the light is the same."""
    fixed = cv2.convertScaleAbs(gain, alpha=UNIT)
    if (fixed == UNIT).all():
        return image
    return cv2.multiply(image, cv2.resize(fixed, size_of(image)), scale=1 / UNIT)


def _samples(image: Image) -> NDArray[np.float32]:
    return image[::SAMPLE_STEP, ::SAMPLE_STEP].astype(np.float32) + np.float32(DARK)

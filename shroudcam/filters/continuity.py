"""Detect that the person in a region has been replaced between two frames, as at a cut."""

import cv2

from shroudcam.filters.grid import area
from shroudcam.filters.motion import Flow
from shroudcam.values import Mask

# On video blogs, consecutive frames correlate above 0.8 in 99% of cases, and two people at most at 0.67.
MIN_CORRELATION = 0.7
MAX_UNCHANGED_INTENSITY = 4  # mean absolute difference
NOISE_VARIANCE = 1.0  # added to both sides, so that a region without texture counts as continuous
BAND_PASS_SIZES_PX = (3, 17)


def is_discontinuous(previous_gray: Mask, gray: Mask, flow: Flow, previous_mask: Mask) -> bool:
    """Return whether `flow` fails to explain the texture in `previous_mask`.

    The band-pass correlation ignores changes of exposure and white balance, which do not replace anyone.
    """
    mask = flow.carry(previous_mask)
    expected = flow.carry(previous_gray)
    if cv2.norm(expected, gray, cv2.NORM_L1, mask) <= MAX_UNCHANGED_INTENSITY * area(mask):
        return False
    first, second = (_apply_band_pass(image)[mask > 0] for image in (expected, gray))
    floor = NOISE_VARIANCE * len(first)
    correlation = (first @ second + floor) / ((first @ first + floor) * (second @ second + floor)) ** 0.5
    return bool(correlation < MIN_CORRELATION)


def _apply_band_pass(gray: Mask) -> Mask:
    fine, coarse = (cv2.boxFilter(gray, cv2.CV_32F, (size, size)) for size in BAND_PASS_SIZES_PX)
    return cv2.subtract(fine, coarse)

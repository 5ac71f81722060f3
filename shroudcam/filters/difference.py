"""Tell a changed picture from noise, a slight shift and a shadow."""

import cv2

from shroudcam.filters.grid import above, grow, pare, strongest
from shroudcam.values import Image, Mask

NOISE = 12


def beyond(image: Image, reference: Image, radius: int = 1) -> Mask:
    """By how many levels each place differs from everything within `radius` of it in the reference."""
    brighter = cv2.subtract(image, grow(reference, radius))
    darker = cv2.subtract(pare(reference, radius), image)
    return strongest(cv2.max(brighter, darker))


def differs(image: Image, reference: Image, levels: int = NOISE) -> Mask:
    return above(mismatch(image, reference), levels)


def mismatch(image: Image, reference: Image) -> Mask:
    """In levels. Edges get more slack than flat areas: the slightest shift changes them a lot."""
    return cv2.addWeighted(strongest(cv2.absdiff(image, reference)), 1, _contrast(reference), -0.25, 0)


def edges(image: Image) -> Mask:
    """Bare walls look alike from anywhere: only these places can tell one view from another."""
    return above(_contrast(image), 2 * NOISE)


def _contrast(image: Image) -> Mask:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return cv2.subtract(grow(grey, 1), pare(grey, 1))


def shade(reference: Image, image: Image) -> tuple[Image, Mask]:
    """The reference in the image's smooth light and shadow, and where that is a moderate change."""
    lit, base = (cv2.blur(cv2.cvtColor(x, cv2.COLOR_BGR2GRAY), (5, 5)) for x in (image, reference))
    ratio = cv2.divide(lit, base, scale=128)
    shaded = cv2.multiply(reference, cv2.cvtColor(ratio, cv2.COLOR_GRAY2BGR), scale=1 / 128)
    return shaded, above(ratio, 87) & ~above(ratio, 160)


def merely_shaded(image: Image, reference: Image) -> Mask:
    shaded, is_moderate = shade(reference, image)
    return is_moderate & ~differs(image, shaded)

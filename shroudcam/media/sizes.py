"""Picture sizes: the ones that meeting apps expect, and the largest that we accept."""

import math

import cv2

from shroudcam.values import Image, Size, size_of

STANDARD_SIZES = (Size(640, 360), Size(640, 480), Size(960, 540), Size(1280, 720), Size(1920, 1080))
MAX_VIDEO_PIXELS = 8192 * 4320
MAX_PHOTO_PIXELS = 120_000_000


def standard_size(size: Size) -> Size:
    """The nearest size that every meeting app takes; odd widths break Chrome."""
    # A portrait picture gets bars at its sides, so it is judged as if it lay on its side.
    long, short = max(size), min(size)

    def distance(other: Size) -> float:
        across, down = math.log(other.width / long), math.log(other.height / short)
        return abs(across) + abs(down) + 2 * abs(across - down)

    return min(STANDARD_SIZES, key=distance)


def fit(image: Image, size: Size) -> Image:
    """Scale to `size` between black bars. An image of that size is returned as it is."""
    old = size_of(image)
    if old == size:
        return image
    scale = min(size.width / old.width, size.height / old.height)
    new = Size(max(1, round(old.width * scale)), max(1, round(old.height * scale)))
    # Area averaging is several times slower, and pays only where bilinear would skip pixels.
    image = cv2.resize(image, new, interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR)
    if new == size:
        return image
    left, top = (size.width - new.width) // 2, (size.height - new.height) // 2
    right, bottom = size.width - new.width - left, size.height - new.height - top
    return cv2.copyMakeBorder(image, top, bottom, left, right, cv2.BORDER_CONSTANT, value=(0, 0, 0))

"""The picture that the call gets when it may not have the camera's."""

from functools import lru_cache

import cv2
import numpy as np

from shroudcam.values import Image, Size

PAPER_BGR = (46, 36, 30)
INK_BGR = (150, 132, 120)


@lru_cache(maxsize=2)
def slate(size: Size) -> Image:
    """A pause sign. It gives no reason, and reads the same in a mirrored self-view."""
    image = np.full((size.height, size.width, 3), PAPER_BGR, np.uint8)
    x, y, unit = size.width // 2, size.height // 2, max(min(size) // 60, 1)
    cv2.circle(image, (x, y), 7 * unit, INK_BGR, max(unit // 2, 1), cv2.LINE_AA)
    for bar_x in (x - 3 * unit // 2, x + 3 * unit // 2):
        cv2.line(image, (bar_x, y - 2 * unit), (bar_x, y + 2 * unit), INK_BGR, unit, cv2.LINE_AA)
    return image

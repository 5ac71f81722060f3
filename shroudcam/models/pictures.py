"""Bring a picture to a model's size."""

import cv2
import numpy as np

from shroudcam.values import Image, Size


def require_picture(image_bgr: Image) -> None:
    if image_bgr.dtype != np.uint8 or image_bgr.ndim != 3 or image_bgr.shape[2] != 3 or not image_bgr.size:
        raise ValueError(f"expected height × width × 3 of uint8, not {image_bgr.shape} of {image_bgr.dtype}")


def resized(image_bgr: Image, size: Size) -> Image:
    """The same array if it already has that size."""
    require_picture(image_bgr)
    # Halving first avoids aliasing at a fraction of the cost of an area filter at an odd ratio.
    while image_bgr.shape[1] >= 2 * size.width and image_bgr.shape[0] >= 2 * size.height:
        half = (image_bgr.shape[1] // 2, image_bgr.shape[0] // 2)
        image_bgr = cv2.resize(image_bgr, half, interpolation=cv2.INTER_LINEAR)
    height, width = image_bgr.shape[:2]
    if (width, height) == size:
        return image_bgr
    steep = width > 1.5 * size.width or height > 1.5 * size.height
    return cv2.resize(image_bgr, size, interpolation=cv2.INTER_AREA if steep else cv2.INTER_LINEAR)

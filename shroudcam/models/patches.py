"""Cut a picture into the patches that a vision transformer takes."""

import math

import numpy as np

from shroudcam.models.pictures import resized
from shroudcam.models.runtime import Array
from shroudcam.values import Image, Size


def grid_of(image: Image, patches: int) -> Size:
    """About that many patches, in the picture's shape."""
    height, width = image.shape[:2]
    scale = math.sqrt(patches / (width * height))
    return Size(*(min(max(round(side * scale), 1), patches) for side in (width, height)))


def patch_inputs(image_bgr: Image, grid: Size, side: int) -> dict[str, Array]:
    """The picture is stretched to fit the grid."""
    image_rgb = resized(image_bgr, Size(grid.width * side, grid.height * side))[..., ::-1]
    cells = image_rgb.reshape(grid.height, side, grid.width, side, 3).transpose(0, 2, 1, 3, 4)
    return {
        "patches_rgb": np.ascontiguousarray(cells).reshape(1, grid.width * grid.height, -1),
        "grid": np.array([grid.height, grid.width], np.int64),
    }

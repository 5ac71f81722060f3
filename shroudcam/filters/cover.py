"""The styles of cover. Only `gaussian` and `pixelate` ever read the pixels that they hide."""

import math

import cv2
import numpy as np

from shroudcam.filters.grid import area, blobs, grow, pare, shrink
from shroudcam.filters.stencil import blend
from shroudcam.values import Image, Mask, Size, Style, size_of

SOLID_BGR = (74, 66, 60)
SEAMLESS_STYLES = (Style.BLUR, Style.ERASE)  # a fill from the surroundings already is this cover
SOURCE_DEPENDENT_STYLES = (Style.GAUSSIAN, Style.PIXELATE)
PIXELATE_CELLS = 4
SURROUNDING_CELLS = 14


def fill(image: Image, known: Mask) -> Image:
    """Continue the known places smoothly over the others, whose pixels are never read."""
    if not area(known):
        return np.full_like(image, SOLID_BGR)
    weighted = cv2.copyTo(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), known).astype(np.float32)
    levels = [cv2.pyrDown(weighted)]
    while max(levels[-1].shape[:2]) > 1:
        levels.append(cv2.pyrDown(levels[-1]))
    spread = levels.pop()
    for level in reversed(levels):
        # Each level outweighs the coarser one wherever it has anything to say.
        spread = cv2.scaleAdd(cv2.pyrUp(spread, dstsize=size_of(level)), 0.06, level)
    smooth = cv2.convertScaleAbs(spread[..., :3] / np.maximum(spread[..., 3:], 1e-20), alpha=255)
    return cv2.copyTo(image, known, cv2.resize(smooth, size_of(image)))


def feather(mask: Mask) -> Mask:
    """Soft outside the mask, and solid on it even after it is scaled up."""
    return cv2.max(cv2.blur(grow(mask, 3), (5, 5)), grow(mask, 1))


def draw_cover(picture: Image, mask: Mask, style: Style, source: Image, *, on: Mask | None = None) -> None:
    """Cover the mask, which is on the grid, in place. `source` is the frame as the camera gave it.

    A cover `on` something takes its colours from that alone, and its soft edge stays within it.
    """
    if not area(mask):
        return
    cells, pixels = surroundings(mask, size_of(picture))
    picture, source, mask = picture[pixels], source[pixels], mask[cells]
    grid, ground = size_of(mask), np.full_like(mask, 255) if on is None else on[cells]
    if style is Style.SOLID:
        layer: Image = np.full((grid.height, grid.width, 3), SOLID_BGR, np.uint8)
    elif style in SOURCE_DEPENDENT_STYLES:
        layer = _obscure(shrink(source, grid), mask, style)
    else:
        bleed = math.ceil(2 * grid.width / picture.shape[1])  # cells into which a hidden pixel is resampled
        layer = cv2.GaussianBlur(fill(shrink(picture, grid), pare(ground, 2) & ~grow(mask, bleed)), (9, 9), 0)
    blend(picture, layer, cv2.min(feather(mask), cv2.max(cv2.blur(ground, (3, 3)), grow(mask, 1))))


def surroundings(mask: Mask, size: Size) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """The mask with some room around it, on the grid and in full, cut where the two line up exactly."""
    x, y, width, height = cv2.boundingRect(mask)
    on_grid, in_full = [], []
    for start, length, cells, pixels in zip((y, x), (height, width), mask.shape, size[::-1], strict=True):
        step = cells // math.gcd(cells, pixels)
        first = max(start - SURROUNDING_CELLS, 0) // step * step
        last = min(math.ceil((start + length + SURROUNDING_CELLS) / step) * step, cells)
        on_grid.append(slice(first, last))
        in_full.append(slice(first * pixels // cells, last * pixels // cells))
    return tuple(on_grid), tuple(in_full)


def _obscure(small: Image, mask: Mask, style: Style) -> Image:
    layer = small.copy()
    for blob in blobs(grow(mask, 7)):
        x, y, width, height = cv2.boundingRect(blob)
        part = small[y : y + height, x : x + width]
        if style is Style.GAUSSIAN:
            part = cv2.GaussianBlur(part, (0, 0), max(width, height) / 8)
        else:
            cells = Size(
                *(max(round(PIXELATE_CELLS * side / max(width, height)), 1) for side in (width, height))
            )
            mosaic = cv2.resize(part, cells, interpolation=cv2.INTER_AREA)
            part = cv2.resize(mosaic, (width, height), interpolation=cv2.INTER_NEAREST)
        cv2.copyTo(part, blob[y : y + height, x : x + width], layer[y : y + height, x : x + width])
    return layer


def create_replacement_background(size: Size, backdrop_bgr: Image | None) -> Image:
    """Return the image that replaces a hidden room: `backdrop_bgr`, or else a flat color."""
    if backdrop_bgr is None:
        return np.full((size.height, size.width, 3), SOLID_BGR, np.uint8)
    return crop_to_fill(backdrop_bgr, size)


def crop_to_fill(image: Image, size: Size) -> Image:
    height, width = image.shape[:2]
    scale = min(width / size.width, height / size.height)
    x, y = int(width - size.width * scale) // 2, int(height - size.height * scale) // 2
    return cv2.resize(image[y : height - y, x : width - x], size, interpolation=cv2.INTER_AREA)

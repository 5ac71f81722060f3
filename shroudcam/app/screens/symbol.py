"""Draw a tag as a QR code, and find QR codes in a picture."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
import zxingcpp
from numpy.typing import NDArray

from shroudcam.values import Image, Mask

MODULES = 21
_WITH_MARGIN = MODULES + 3
# A distant tag has under two blurred pixels to a module. Each is a scale, then an unsharp mask.
_RESCUES = ((2, 1.5, 1.5), (3, 1.0, 6.0))  # its radius and amount
_MOST_PIXELS = 4_000_000  # of an enlarged picture


class Code(NamedTuple):
    text: str | None  # None: it has a tag's shape, but could not be read
    corners: NDArray[Any]  # 4 × 2 in pixels, clockwise from the code's own top left


def code_width(side_px: int) -> int:
    """Without the white margin. Whole pixels to a module keep the edges sharp."""
    return MODULES * (side_px // _WITH_MARGIN)


def draw(digits: str, side_px: int) -> Mask:
    code = zxingcpp.create_barcode(digits, zxingcpp.BarcodeFormat.QRCode, ec_level="H")
    modules = np.asarray(code.to_image(scale=side_px // _WITH_MARGIN, add_quiet_zones=False))
    spare = side_px - len(modules)
    return np.pad(modules, (spare // 2, spare - spare // 2), constant_values=255)


def read_codes(image_bgr: Image) -> list[Code]:
    """Every attempt is made, since a second tag may contradict the first."""
    found: list[Code] = []
    for scale, picture in _attempts(cv2.cvtColor(image_bgr, cv2.COLOR_BGR2GRAY)):
        for code in zxingcpp.read_barcodes(
            picture,
            zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode),
            try_invert=False,
            return_errors=True,
        ):
            at = code.position
            corners = [(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]
            found.append(Code(code.text if code.valid else None, np.divide(corners, scale, dtype=np.float32)))
    distinct: list[Code] = []
    for one in sorted(found, key=lambda one: one.text is None):
        if (one.text is not None or _is_squarish(one)) and not any(
            _overlap(one, other) for other in distinct
        ):
            distinct.append(one)
    return distinct


def _attempts(grey: Mask) -> Iterator[tuple[float, Mask]]:
    yield 1, grey
    for wanted, radius, amount in _RESCUES:
        scale = min(wanted, max(math.sqrt(_MOST_PIXELS / grey.size), 1))
        sharp = cv2.addWeighted(grey, 1 + amount, cv2.GaussianBlur(grey, (0, 0), radius), -amount, 0)
        yield scale, cv2.resize(sharp, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)


def _overlap(one: Code, other: Code) -> bool:
    """A reader also makes phantoms out of one real code's corner and something near it."""
    return bool(cv2.intersectConvexConvex(one.corners, other.corners)[0] > 0)


def _is_squarish(code: Code) -> bool:
    sides = np.linalg.norm(code.corners - np.roll(code.corners, 1, axis=0), axis=1)
    return bool(cv2.isContourConvex(code.corners) and sides.max() < 2 * sides.min())

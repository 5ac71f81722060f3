"""Find QR and bar codes, also those too poor to decode here: a better reader might manage."""

from collections.abc import Iterator

import cv2
import numpy as np
import zxingcpp

from shroudcam.models.runtime import Array
from shroudcam.models.text_model import upright
from shroudcam.values import Mask

MARGIN = 0.12  # of a code's size
LEAST_BARS = 15
WIDEST_UNREAD_BAR_PX = 6  # wider ones would have been decoded, so they are a curtain
MOST_TRIES = 8
SAME_BARS = 0.6  # the correlation of two cuts through one code


def codes_in(image_bgr: Array) -> Iterator[Array]:
    """The four corners of each code with its margin, in pixels."""
    grey = cv2.cvtColor(image_bgr, cv2.COLOR_BGR2GRAY)
    if min(grey.shape) < 21:  # the smallest QR code, and less than OpenCV accepts
        return
    for corners in (*_read(grey), *_squares(grey), *_stripes(grey), *_busy(grey)):
        centre, (width, height), angle = cv2.minAreaRect(corners.astype(np.float32))
        yield cv2.boxPoints((centre, (width * (1 + 2 * MARGIN) + 4, height * (1 + 2 * MARGIN) + 4), angle))


def _read(grey: Mask) -> Iterator[Array]:
    # Not a constant: the bindings complain at exit of any of their objects that is still alive.
    linear = zxingcpp.barcode_formats_list(zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.AllLinear))
    for code in zxingcpp.read_barcodes(grey, return_errors=True):
        at = code.position
        corners = np.array(
            [(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)], np.float32
        )
        if code.format in linear:
            if code.valid or _has_bars(upright(grey, corners)):
                yield _to_full_height(grey, corners)
        elif code.valid or _is_chequered(upright(grey, corners)):
            yield corners


def _squares(grey: Mask) -> Iterator[Array]:
    """QR codes by their three corner marks alone."""
    found, squares = cv2.QRCodeDetectorAruco().detectMulti(grey)
    if found:
        yield from (corners for corners in squares if _is_chequered(upright(grey, corners)))


def _stripes(grey: Mask) -> Iterator[Array]:
    """Bar codes at any slant, which zxing's level and upright scans miss."""
    found, patches = cv2.barcode.BarcodeDetector().detectMulti(grey)
    for corners in patches if found else ():
        yield from _read_turned(grey, corners)
        for turned in (corners, np.roll(corners, 1, axis=0)):
            if _has_bars(upright(grey, turned)):
                yield _to_full_height(grey, turned)


def _busy(grey: Mask) -> Iterator[Array]:
    """Any rectangle full of contrast gets a second try. A slanted PDF417, as on a licence, needs that."""
    contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8))[::2, ::2]
    busy = cv2.blur(cv2.threshold(contrast, 70, 255, cv2.THRESH_BINARY)[1], (7, 7)) > 140
    solid = cv2.morphologyEx(busy.view(np.uint8), cv2.MORPH_OPEN, np.ones((9, 9), np.uint8))
    contours = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for contour in sorted(contours, key=cv2.contourArea)[-MOST_TRIES:]:
        corners = cv2.boxPoints(cv2.minAreaRect(contour))
        if cv2.contourArea(contour) > 0.7 * cv2.contourArea(corners):
            yield from _read_turned(grey, 2 * corners)


def _read_turned(grey: Mask, corners: Array) -> Iterator[Array]:
    centre, (width, height), angle = cv2.minAreaRect(corners)
    margins = 0.5 * max(width, height)  # the wide bars at a code's ends are easily left out
    roomy = cv2.boxPoints((centre, (width + margins, height + margins), angle))
    patch = upright(grey, roomy)
    for found in _read(patch):
        yield roomy[0] + found / patch.shape[::-1] @ (roomy[[1, 3]] - roomy[0])


def _is_chequered(patch: Mask) -> bool:
    """About half dark, changing often in both directions, and roughly square."""
    dark = patch < patch.mean()
    changes = min(np.diff(dark, axis=axis).sum(axis=axis).mean() for axis in (0, 1))
    return bool(
        changes >= 4
        and 0.25 < dark.mean() < 0.75
        and patch.std() > 12
        and max(patch.shape) < 5 * min(patch.shape)
    )


def _has_bars(patch: Mask) -> bool:
    """Blinds, radiators and striped shirts repeat themselves. A code does not."""
    profile = patch.mean(axis=0)
    profile -= cv2.blur(profile[None], (len(profile) // 4 | 1, 1))[0]
    edges = np.flatnonzero(np.diff(profile > 0))
    if len(edges) < 2 * LEAST_BARS or profile.std() < 18:
        return False
    widths = np.diff(edges)
    if np.median(widths) > WIDEST_UNREAD_BAR_PX:
        return False
    periods = widths[1:] + widths[:-1]
    return bool(np.median(np.abs(np.log(periods[2:] / periods[:-2]))) > 0.17)


def _to_full_height(grey: Mask, corners: Array) -> Array:
    """A reader reports only the cuts that it tried, and any other cut through the bars reads as well."""
    start, end = (corners[0] + corners[3]) / 2, (corners[1] + corners[2]) / 2
    up = np.array([start[1] - end[1], end[0] - start[0]])
    strip = upright(grey, np.array([start - up, end - up, end + up, start + up])).astype(np.float32)
    rows: Array = np.diff(cv2.blur(strip, (3, 3)), axis=1)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6
    # Each row against one nearby, give or take a pixel, so that slanted and curved bars are followed too.
    alike = np.max(
        [(rows[2:] * np.roll(rows[:-2], shift, axis=1)).sum(axis=1) for shift in (-1, 0, 1)], axis=0
    )
    bars = (alike > SAME_BARS) & (strip[1:-1].std(axis=1) > 0.4 * strip[len(strip) // 2].std())
    breaks = np.flatnonzero(~bars) / max(len(bars), 1) * 2 - 1
    low, high = breaks[breaks < -0.05].max(initial=-1), breaks[breaks > 0.05].min(initial=1)
    return np.vstack([corners, start + low * up, end + low * up, end + high * up, start + high * up])

"""How much of the presenter's torso has the colour of their own face."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.filters.grid import area, pare
from shroudcam.values import Image, Mask

# Lengths are in widths of the shoulders.
WIDE = 0.7
SHORTEST_HEAD, HEAD, TORSO = 0.25, 0.55, 1.2
LEAST_ROWS, LEAST_WIDTH = 5, 12  # cells
BANDS = 12
LEAST_CLOTHED = 0.3  # less than this on one side may be just hair and shadow
FACE_SHARE = 0.25  # of the head: with less, it is turned away or covered
SHADES = (0.33, 1.9)  # the brightness of a torso, beside the lit side of the face
HUE = 0.27  # the tangent of 15°

_TO_YCC = np.array([[0.114, 0.587, 0.299], [-0.081, -0.419, 0.5], [0.5, -0.331, -0.169]])
# Skin of every tone is redder than it is green, and yellower than grey.
_TO_WARMTH = np.array([[0, -1.04, 1, 127], [-1, 0, 0.92, 127], [0, 2.2, -1, 127]])

type Colour = NDArray[Any]  # brightness, redness, blueness
type Shares = NDArray[Any]  # BANDS × 3


class Bareness(NamedTuple):
    """Bands from the shoulders down, each in a left, a middle and a right part.

    Leaning forward takes the lower bands out of view, and must not make a low neckline look like more skin.
    """

    bare: Shares
    in_view: Shares

    def mean_of(self, shares: Shares) -> float:
        """Over the part of the torso that is in view."""
        return float((shares * self.in_view).sum() / self.in_view.sum())

    @property
    def has_clothing(self) -> bool:
        """Whether any side differs enough from the face for `bared_throughout` to notice a change."""
        worn = ((1 - self.bare) * self.in_view).sum(axis=0)
        return bool((worn > LEAST_CLOTHED * self.in_view.sum(axis=0)).any())

    def bared_throughout(self, before: Shares) -> float:
        """The share of its clothing that the least changed side has lost. Hands never fill all three."""
        lost, worn = ((part * self.in_view).sum(axis=0) for part in (self.bare - before, 1 - before))
        is_clothed = worn > LEAST_CLOTHED * self.in_view.sum(axis=0)
        return float((lost[is_clothed] / worn[is_clothed]).min()) if is_clothed.any() else 0.0


class SkinMeter:
    """The face is sampled afresh in each frame, so a change of light moves both sides of the comparison."""

    def __init__(self) -> None:
        self._face: Colour | None = None  # with exposure undone; it stands in while the face is out of sight
        self._shoulders_width = 0

    @property
    def has_face_color(self) -> bool:
        return self._face is not None

    def measure(self, image_bgr: Image, body: Mask, exposure: float) -> Bareness | None:
        """`None` if there is no torso in view, or no face has been seen yet."""
        x, y, width, height = cv2.boundingRect(body)
        if width < LEAST_WIDTH:
            return None
        is_cut_off = y <= 1
        image_bgr, body = image_bgr[y : y + height, x : x + width], body[y : y + height, x : x + width]
        head, torso = self._head_and_torso(body, is_cut_off=is_cut_off)
        if (face := _face_colour(image_bgr[head], body[head])) is not None:
            self._face = face / exposure
        if self._face is None or len(body[torso]) < LEAST_ROWS:
            return None
        skin = _coloured_like(self._face * exposure, image_bgr[torso])
        return _shares(skin, pare(body[torso], 1), rows=torso.stop - torso.start)

    def _head_and_torso(self, body: Mask, *, is_cut_off: bool) -> tuple[slice, slice]:
        """The rows of each. Either may be empty."""
        widths = cv2.reduce(body, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0] // 255
        width = int(widths.max())
        shoulders = int((widths >= WIDE * width).argmax())
        if has_head := shoulders >= SHORTEST_HEAD * width:
            self._shoulders_width = width
        elif width < WIDE * self._shoulders_width:  # a head alone
            return slice(0), slice(0)
        # A hand beside the face makes those rows as wide as shoulders.
        start = shoulders if is_cut_off else max(shoulders, round(HEAD * width))
        head = slice(start // 4, start * 3 // 4) if has_head else slice(0)
        return head, slice(start, start + round(TORSO * width))


def _face_colour(image_bgr: Image, head: Mask) -> Colour | None:
    if not head.size:
        return None
    warm = cv2.inRange(cv2.transform(image_bgr, _TO_WARMTH), (128, 128, 128), (255, 255, 255)) & head
    if area(warm) < max(FACE_SHARE * area(head), 1):
        return None
    red = image_bgr[..., 2]
    lit = warm & cv2.inRange(red, cv2.mean(red, warm)[0] - 1, 255)  # hair, eyes and a beard are darker
    return np.asarray(_TO_YCC @ cv2.mean(image_bgr, lit)[:3])


def _coloured_like(face: Colour, image_bgr: Image) -> Mask:
    """Of the face's hue. Skin in shade is darker and up to twice as saturated."""
    brightness, tint = max(float(face[0]), 1.0), max(float(np.hypot(*face[1:])), 1.0)
    redness, blueness = face[1:] / tint
    grey, along, across = np.array([[1, 0, 0], [0, redness, blueness], [0, -blueness, redness]]) @ _TO_YCC
    saturation = tint / brightness
    # Well short of grey, also where a warm lamp has tinted both the face and a white shirt.
    palest = saturation - min(0.35 * saturation, 0.06)
    limits = [
        along - palest * grey,
        2 * saturation * grey - along,
        HUE * along - across,
        HUE * along + across,
    ]
    within = cv2.transform(image_bgr, np.column_stack([limits, [1.0] * 4]))
    darkest, brightest = (brightness * shade for shade in SHADES)
    is_lit_alike = cv2.inRange(cv2.cvtColor(image_bgr, cv2.COLOR_BGR2GRAY), darkest, brightest)
    return cv2.min(cv2.inRange(within, (1,) * 4, (255,) * 4), is_lit_alike)


def _shares(skin: Mask, torso: Mask, *, rows: int) -> Bareness | None:
    """`rows` is the length of the whole torso, which may run past the frame."""
    x, _, width, _ = cv2.boundingRect(torso)
    if width < LEAST_WIDTH:
        return None
    whole = np.zeros((rows, width, 2), np.float32)
    whole[: len(torso)] = cv2.merge([skin & torso, torso])[:, x : x + width]
    bare, in_view = cv2.split(cv2.resize(whole, (3, BANDS), interpolation=cv2.INTER_AREA))
    bare /= np.maximum(in_view, 1)
    lowest = int(np.nonzero(in_view)[0][-1])
    bare[lowest + 1 :] = bare[lowest]  # the best guess at what is out of view
    return Bareness(bare, in_view)

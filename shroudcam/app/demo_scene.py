"""A make-believe call: a presenter in a room with a cup and a cat's portrait, and someone who walks in."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from shroudcam.app import demo_art
from shroudcam.app.demo_art import STAGE, Sprite
from shroudcam.filters.rules import BYSTANDERS
from shroudcam.values import Box, Image, Mask, Size

ACTORS = ("cat", "cup", "bystander", "presenter")  # back to front
_ENTERS_S, _ARRIVES_S, _TURNS_S, _LEAVES_S = 4.0, 6.0, 9.5, 11.5


class _Placed(NamedTuple):
    """The part of an actor that is on the stage."""

    sprite: Sprite
    area: tuple[slice, slice]


class DemoScene:
    duration_s = 12.0
    fps = 30.0
    ticks = frozenset({BYSTANDERS, "cup"})

    def __init__(self, size: Size = STAGE) -> None:
        self.size = size
        self._room, self._sofa = demo_art.draw_room()
        self._presenter = demo_art.draw_presenter()
        self._bystander = demo_art.draw_bystander()
        self._cup = _place(demo_art.draw_cup(), *demo_art.CUP_XY)
        _paste(self._room, self._cup)

    def frame_at(self, time_s: float) -> Image:
        image_bgr = self._room.copy()
        for placed in (self._place_bystander(time_s), self._place_presenter(time_s)):
            _paste(image_bgr, placed)
        return self._resized(image_bgr)

    def mask_at(self, actor: str, time_s: float) -> Mask:
        """The truth about what can be seen of one of `ACTORS`."""
        mask = np.zeros(STAGE[::-1], np.uint8)
        if actor == "cat":
            x0, y0, x1, y1 = demo_art.CAT_XYXY
            mask[y0:y1, x0:x1] = 255
            return self._resized(mask)
        presenter = self._place_presenter(time_s)
        placed = {"cup": self._cup, "bystander": self._place_bystander(time_s), "presenter": presenter}[actor]
        if placed is not None:
            mask[placed.area] = placed.sprite[..., 3]
        if presenter is not None and actor != "presenter":
            mask[presenter.area] = np.minimum(mask[presenter.area], ~presenter.sprite[..., 3])
        return self._resized(mask)

    def box_at(self, actor: str, time_s: float) -> Box | None:
        x, y, width, height = cv2.boundingRect((self.mask_at(actor, time_s) > 127).astype(np.uint8))
        if not width:
            return None
        across, down = self.size
        return Box(x / across, y / down, (x + width) / across, (y + height) / down)

    def _place_presenter(self, time_s: float) -> _Placed | None:
        turn = 2 * math.pi * (time_s % self.duration_s) / self.duration_s
        x, y = 296 + 9 * math.sin(2 * turn), 140 + 2 * math.sin(3 * turn)
        return _place(self._presenter, x, y, lean_deg=1.3 * math.sin(2 * turn + 0.8))

    def _place_bystander(self, time_s: float) -> _Placed | None:
        time_s %= self.duration_s
        progress = np.interp(time_s, (_ENTERS_S, _ARRIVES_S, _TURNS_S, _LEAVES_S), (0, 1, 1, 0))
        walked = math.sin(progress * math.pi / 2)  # slows down to stop
        x = STAGE.width - 400 * walked + 4 * math.sin(2 * time_s)
        y = 230 - 5 * abs(math.sin(4 * math.pi * walked))
        placed = _place(self._bystander, x, y, lean_deg=1.5 * math.sin(3 * time_s)) if progress else None
        if placed is not None:
            placed.sprite[..., 3] = np.minimum(placed.sprite[..., 3], ~self._sofa[placed.area])
        return placed

    def _resized(self, image: Image) -> Image:
        return image if self.size == STAGE else cv2.resize(image, self.size, interpolation=cv2.INTER_AREA)


def _place(sprite: Sprite, x: float, y: float, lean_deg: float = 0.0) -> _Placed | None:
    height, width = sprite.shape[:2]
    left, top = int(x), int(y)
    shown = Size(min(width, STAGE.width - left), min(height, STAGE.height - top))
    if min(shown) <= 0:
        return None
    motion = np.asarray(cv2.getRotationMatrix2D((width / 2, height), lean_deg, 1), np.float64)
    motion[:, 2] += (x - left, y - top)
    moved = np.asarray(cv2.warpAffine(sprite, motion, shown), np.uint8)
    return _Placed(moved, np.s_[top : top + shown.height, left : left + shown.width])


def _paste(image_bgr: Image, placed: _Placed | None) -> None:
    if placed is None:
        return
    opacity = cv2.cvtColor(cv2.extractChannel(placed.sprite, 3), cv2.COLOR_GRAY2BGR)
    front = cv2.multiply(cv2.cvtColor(placed.sprite, cv2.COLOR_BGRA2BGR), opacity, scale=1 / 255)
    image_bgr[placed.area] = cv2.add(
        front, cv2.multiply(image_bgr[placed.area], cv2.bitwise_not(opacity), scale=1 / 255)
    )

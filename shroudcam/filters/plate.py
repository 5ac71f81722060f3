"""The cleared room at full size. The call gets these examined pixels, never the camera's newer ones."""

import cv2
import numpy as np

from shroudcam.filters.camera_pose import UNMOVED, warp
from shroudcam.filters.cover import SOLID_BGR, fill
from shroudcam.filters.grid import area, blank, grow, pare, shrink
from shroudcam.filters.light import relight
from shroudcam.filters.memory import Comparison
from shroudcam.filters.stencil import blend
from shroudcam.values import Image, Mask, Size, size_of


class Plate:
    """Shares the scenery's viewpoint and light. What is not cleared is filled in from what is."""

    def __init__(self, size: Size, grid: Size) -> None:
        self._grid = grid
        self.pixels = np.full((size.height, size.width, 3), SOLID_BGR, np.uint8)
        self._real = blank(grid)

    def seen_as(self, scene: Comparison) -> Image:
        return relight(warp(self.pixels, scene.pose, self._grid), scene.gain)

    def take(self, image: Image, scene: Comparison, adopted: Mask, *, keep: Mask) -> None:
        """Paste in the adopted places of an examined frame, and wipe all that is not in `keep`."""
        if scene.is_rebase:
            self.pixels = self.seen_as(scene)
        self._real = warp(self._real, scene.pose, self._grid, is_mask=True) | adopted
        if area(adopted) or area(self._real & ~keep) or scene.pose is not UNMOVED:
            self.pixels = self.pixels.copy()
            if area(adopted):
                blend(self.pixels, scene.in_memory_light(image), adopted)
            self._fill_around(self._real & keep)

    def keep_only(self, places: Mask) -> None:
        if area(self._real & ~places):
            self.pixels = self.pixels.copy()
            self._fill_around(self._real & places)

    def _fill_around(self, real: Mask) -> None:
        if area(self._real):  # else the haze of a lost room stays
            blend(
                self.pixels,
                fill(shrink(self.pixels, self._grid), pare(real, 1)),
                cv2.blur(grow(~real, 1), (3, 3)) | ~real,
            )
        self._real = real

    def invalidate(self, *, keep_blurred: bool) -> None:
        """Discard the lost room. With `keep_blurred`, a blur of it shows until the next one is verified."""
        self.pixels = haze(self.pixels) if keep_blurred else np.full_like(self.pixels, SOLID_BGR)
        self._real = blank(self._grid)


def haze(image: Image) -> Image:
    coarse = cv2.GaussianBlur(
        cv2.resize(shrink(image, Size(256, 144)), (64, 36), interpolation=cv2.INTER_AREA), (0, 0), 3
    )
    return cv2.resize(coarse, size_of(image), interpolation=cv2.INTER_CUBIC)

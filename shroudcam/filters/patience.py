"""Keep a run of misses from lifting a cover: the more often checks run, the sooner one comes."""

import math

import cv2
import numpy as np

from shroudcam.filters.difference import differs
from shroudcam.filters.grid import as_mask, blank, dense, pick
from shroudcam.values import Image, Mask, Size

MISS_EVERY_S = 0.3  # about as often as a processor can check
DOUBT_S = 3.0


class Patience:
    def __init__(self, grid: Size) -> None:
        self._counted_s = -math.inf
        self._ticked_s = np.full((grid.height, grid.width), -np.inf)
        self._ticked_picture = cv2.merge([blank(grid)] * 3)

    def counts_misses(self, time_s: float) -> bool:
        """Whether this check may bring a held thing or a mark nearer to being shown."""
        if is_due := time_s - self._counted_s >= MISS_EVERY_S:
            self._counted_s = time_s
        return is_due

    def learn(self, ticked: Mask, steady: Image, time_s: float) -> None:
        """Where most of the picture has changed since, the thing has gone."""
        self._ticked_s[dense(differs(steady, self._ticked_picture), 4, 0.6) > 0] = -np.inf
        self._ticked_s[ticked > 0] = time_s
        self._ticked_picture = pick(ticked, steady, self._ticked_picture)

    def pardon(self) -> None:
        self._ticked_s[:] = -np.inf

    def doubted(self, time_s: float) -> Mask:
        """The places that a recent check had reason to keep covered, and that still look the same."""
        return as_mask(self._ticked_s > time_s - DOUBT_S)

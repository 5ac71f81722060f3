"""Notice a thing that rises into the picture wearing the presenter's own colours."""

from collections import deque

import numpy as np

from shroudcam.filters import palette
from shroudcam.filters.difference import beyond
from shroudcam.filters.grid import above, area, blank, blobs, close, dense, share
from shroudcam.filters.outline import NOTICEABLE
from shroudcam.values import Image, Mask, Size

BAND_SHARE = 0.25  # of the height, at the bottom
EARLIER_FRAMES = 4
RISING_FRAMES = 45
NEW_LEVELS = 16
SLEEVE_CELLS = 20  # sleeves have the commonest colours of the clothes
SKIN_CELLS = 3
UNKNOWN_CELLS = 8
UNKNOWN_SHARE = 0.12


class Arrivals:
    """Hands and sleeves come up that way too, so the colours of those that have been checked are spared."""

    def __init__(self, grid: Size) -> None:
        self._bands: deque[Image] = deque(maxlen=EARLIER_FRAMES)
        self._was_there: Mask | None = None
        self._skin, self._limbs, self._unchecked, self._being_checked = np.zeros(
            (4, *palette.BINS), np.float32
        )
        self.is_waiting = False  # something large has come up since the last check
        self._rising_frames = 0
        self.rising = blank(grid)  # what is changing at the very edge

    def watch(self, steady: Image, colours: Image, present: Mask) -> Mask:
        """What has come up over the bottom edge, and is no known limb."""
        band = slice(round((1 - BAND_SHARE) * len(steady)), None)
        self._bands.append(steady[band])
        unknown = np.zeros_like(present)
        new = dense(above(beyond(steady[band], self._bands[0], 2), NEW_LEVELS) & present[band], 1)
        self.rising = np.zeros_like(present)
        self.rising[-3:] = new[-3:]
        was_there, self._was_there = self._was_there, close(new, 2)
        self._rising_frames = max(self._rising_frames - 1, 0)
        if was_there is None or area(new[-3:]) < NOTICEABLE / 2:
            return unknown
        for blob in blobs(self._was_there, NOTICEABLE // 2):
            # An arm on its way down reaches the edge too, but it was in view before.
            if area(blob[-3:]) and area(blob & was_there) < max(NOTICEABLE, 0.3 * area(blob)):
                self._was_there &= ~blob
                risen = blob & new
                self._unchecked = np.maximum(self._unchecked, palette.count(colours[band], risen))
                strange = dense(
                    risen & ~palette.familiar(colours[band], self._limbs + self._skin / SKIN_CELLS), 1, 0.4
                )
                if area(strange) >= UNKNOWN_CELLS and share(risen, inside=strange) > UNKNOWN_SHARE:
                    unknown[band] |= blob
                if area(risen & ~palette.familiar(colours[band], self._skin)) >= 8 * NOTICEABLE:
                    self._rising_frames = RISING_FRAMES
        self.is_waiting |= self._rising_frames > 0  # a look at the top of a thing seldom names it
        return unknown

    def start_check(self) -> None:
        self.is_waiting = False
        self._being_checked, self._unchecked = self._unchecked, np.zeros_like(self._unchecked)

    def learn(self, skin: palette.Counts, worn: palette.Counts) -> None:
        """The check found the presenter with nothing ticked on them."""
        self._skin = np.maximum(self._skin * 0.98, skin)
        self._limbs = np.maximum(self._limbs * 0.995, np.maximum(self._being_checked, worn / SLEEVE_CELLS))

"""Which places of an examined frame may go into the cleared picture."""

import cv2
import numpy as np

from shroudcam.filters.camera_pose import UNMOVED, warp
from shroudcam.filters.difference import differs
from shroudcam.filters.grid import as_mask, blank, blobs, dense, grow, pick, share
from shroudcam.filters.light import relight
from shroudcam.filters.memory import Comparison
from shroudcam.values import Image, Mask, Size, size_of

# A change that crept in may be something fading into view that the detector cannot make out yet.
CREEP_SETTLES_S = 8.0
ARRIVAL_SETTLES_S = 1.0  # a flicker, or someone who pauses, does not replace what is cleared
WISP_CELLS = 5  # hair and shadow reach this far, so what was taken in here is taken again later
NEVER = np.float32(np.inf)


class Clearing:
    """It takes two clean looks that agree. A place that is cleared and unchanged keeps its old pixels."""

    def __init__(self, grid: Size) -> None:
        self._candidate = cv2.merge([blank(grid)] * 3)
        self._since_s = np.full((grid.height, grid.width), NEVER)
        self._provisional = blank(grid)

    def forget(self, places: Mask) -> None:
        self._since_s[places > 0] = NEVER

    def adopt(self, small: Image, then: Comparison, time_s: float, *, still: Mask, ticked: Mask) -> Mask:
        """`small` is in the light of the memory, as that is after this check."""
        if then.is_rebase:
            self._rebase(then, time_s)
        old, clean, looked = then.memory, still & ~ticked, as_mask(np.isfinite(self._since_s))
        agreed = clean & looked & ~grow(dense(differs(small, self._candidate), 1) & looked, 2)
        fringe = grow(~clean, WISP_CELLS)
        adopted = agreed & ~grow(then.changed, 2) & (~old.cleared | (self._provisional & ~fringe))
        adopted &= ~(grow(then.faint, 4) & old.cleared) | self._agreed_for(CREEP_SETTLES_S, agreed, time_s)
        # A detector that loses sight of a ticked thing has not seen it go.
        adopted &= ~grow(old.hidden & ~old.cleared, 1)
        for blob in blobs(grow((then.changed | then.shaded) & still, 2)):
            place = blob & still
            if then.is_rebase or share(place, inside=old.cleared) < 0.5:
                wait_s = 0.0
            else:
                has_arrived = share(place & ~then.same, inside=then.stirred & then.changed) > 0.3
                wait_s = ARRIVAL_SETTLES_S if has_arrived else CREEP_SETTLES_S
            if share(place, inside=self._agreed_for(wait_s, agreed, time_s)) > 0.9:
                adopted |= place & agreed

        adopted &= ~grow(then.still_standing(), 1)

        # Where there is faint new detail, the clock starts again for as long as it keeps growing.
        renewed = clean & (
            ~agreed
            | (
                grow(then.faint, 2)
                & ~then.stirred
                & grow(dense(differs(small, self._candidate, 4), 2, 0.3), 4)
            )
        )
        self._candidate = pick(renewed, small, self._candidate)
        self._since_s[renewed > 0] = time_s
        self.forget(ticked)
        # The cover's soft edge spoils the cleared pixels beside it too.
        spoilt = fringe | grow(~(old.cleared | adopted), 2)
        self._provisional = (
            (self._provisional & ~adopted) | (adopted & spoilt) | grow(ticked & old.cleared & then.same, 2)
        )
        return adopted

    def _agreed_for(self, seconds: float, agreed: Mask, time_s: float) -> Mask:
        return cv2.min(agreed, as_mask(self._since_s <= time_s - seconds))

    def _rebase(self, then: Comparison, time_s: float) -> None:
        grid = size_of(self._candidate)
        self._candidate = relight(warp(self._candidate, then.pose, grid), then.gain)
        if then.pose is not UNMOVED:
            looked = warp(as_mask(np.isfinite(self._since_s)), then.pose, grid, is_mask=True)
            self._since_s = np.where(looked, np.float32(time_s), NEVER)
        self._provisional = ~blank(grid)

"""The room as the checks have seen it, and how each new frame departs from that."""

from dataclasses import replace

import cv2
import numpy as np

from shroudcam.filters.camera_pose import UNMOVED, displacement, find_landmarks, find_pose, warp
from shroudcam.filters.clearing import Clearing
from shroudcam.filters.difference import NOISE, differs, edges, mismatch, shade
from shroudcam.filters.grid import (
    above,
    area,
    blank,
    blobs,
    close,
    dense,
    grow,
    pare,
    pick,
    share,
)
from shroudcam.filters.light import Gain, measure_gain, relight
from shroudcam.filters.memory import Comparison, Memory
from shroudcam.values import Image, Mask, Size

FAINT = 4  # levels
RELIT_GAIN = 0.012
ROUTINE_FRAMES = 4  # how often the light is measured while it seems steady
LOST_SHARE, LOST_EDGES = 0.45, 0.6


class Scenery:
    def __init__(self, grid: Size) -> None:
        self._grid = grid
        nothing = blank(grid)
        self.memory = self.aligned = Memory(cv2.merge([nothing] * 3), nothing, nothing, nothing, nothing)
        self._pose = UNMOVED
        self._gain: Gain = np.ones((grid.height // 16, grid.width // 16, 3), np.float32)
        self._expected: Image | None = None
        self._landmarks = np.empty((0, 2), np.float32)
        self._previous: Image | None = None
        self._frames = 0
        self._exposure, self._unrest, self._is_moving = 1.0, 0.0, False
        self._noise = NOISE
        self._clearing = Clearing(grid)
        self._stirred = self._in_the_way = nothing
        self.travelled_cells = 0.0

    def compare(self, small: Image, busy: Mask, exposure: float) -> Comparison:
        """`busy` is where people and moving things were a moment ago."""
        self._frames += 1
        self._noise = round(NOISE * min(max(exposure, 0.6), 1))
        earlier_pose = self._pose
        free = ~grow(busy, 3)
        is_routine = self._frames % ROUTINE_FRAMES == 0
        different = self._different(
            small, free, relit=is_routine or abs(exposure / self._exposure - 1) > RELIT_GAIN
        )
        self._exposure = exposure
        unrest = share(self.aligned.seen & free, inside=different)
        is_due = (
            self._is_moving
            or unrest > self._unrest + 0.01
            or (self._frames % (3 * ROUTINE_FRAMES) == 0 and unrest > 0.002)
        )
        self._is_moving = is_due and self._realign(small, free, unrest)
        if self._is_moving:
            different = self._different(small, free, relit=True)
        self._unrest = share(self.aligned.seen & free, inside=different)
        assert self._expected is not None
        seen = self.aligned.seen
        in_shade, is_moderate = shade(self._expected, small)
        unexplained = mismatch(small, in_shade)
        shaded = different & is_moderate & ~above(unexplained, self._noise)
        faint = dense(above(unexplained, FAINT) & self.aligned.cleared & ~grow(busy, 2), 2, 0.2)
        changed = close(dense(different & ~shaded & seen, 1), 1)
        if self._previous is not None:
            sudden = above(cv2.cvtColor(cv2.absdiff(small, self._previous), cv2.COLOR_BGR2GRAY), 12)
            self._stirred = (self._stirred | grow(sudden & free, 2)) & grow(different, 1)
        self._previous = small
        self._in_the_way = (
            grow(pare(changed, 1), 4) if share(seen, inside=changed) < LOST_SHARE else blank(self._grid)
        )
        is_lost = self._unrest > LOST_SHARE or (
            self._unrest > LOST_SHARE / 2
            and share(edges(self._expected) & pare(seen, 1) & free, inside=different) > LOST_EDGES
        )
        step = UNMOVED if self._pose is earlier_pose else self._pose @ np.linalg.inv(earlier_pose)
        same = seen & ~different & ~changed
        return Comparison(
            self.aligned,
            self._pose,
            self._gain,
            same,
            shaded & seen & ~changed,
            changed,
            faint,
            self._stirred,
            step,
            is_lost,
        )

    def learn(
        self,
        small: Image,
        then: Comparison,
        time_s: float,
        *,
        still: Mask,
        ticked: Mask,
        admitted: Mask,
        hidden: Mask,
        acquitted: Mask,
    ) -> Mask:
        """Take in an examined frame, and return the places of it that are now cleared.

        `still` is where no person was, and `ticked` is where a ticked thing may be. What was hidden in the
        `acquitted` places still stands there, but is no longer ticked.
        """
        old = self.memory.moved(then.pose)  # the rules may have withdrawn some of `then.memory` since
        small = then.in_memory_light(small)
        adopted = self._clearing.adopt(small, replace(then, memory=old), time_s, still=still, ticked=ticked)
        missed, put_down = np.zeros_like(still), np.zeros_like(still)
        for blob in blobs(admitted):
            if share(blob, inside=then.same) > 0.7:  # the memory holds it: earlier checks overlooked it
                missed |= blob & ticked
            elif share(blob & hidden, inside=old.hidden) > 0.9:
                put_down |= grow(blob, 1) & still
        cleared = (old.cleared | adopted) & ~missed & ~put_down
        noted = adopted | (still & ~cleared & (hidden | ~old.hidden))
        picture = relight(old.picture, then.gain) if then.is_rebase else old.picture
        memory = Memory(
            pick(noted, small, picture),
            seen=old.seen | noted,
            cleared=cleared,
            hidden=(old.hidden & ~adopted & ~old.cleared & ~acquitted) | hidden,
            screened=(old.screened | (old.cleared & put_down)) & ~cleared,
        )
        if then.pose is not UNMOVED:
            self._pose = UNMOVED if self._pose is then.pose else self._pose @ np.linalg.inv(then.pose)
        if then.is_rebase:
            self._gain = self._gain / then.gain
        self._remember(memory)
        grey = cv2.cvtColor(memory.picture, cv2.COLOR_BGR2GRAY)
        self._landmarks = find_landmarks(grey, pare(memory.seen, 5))
        return adopted

    def withdraw(self, places: Mask, *, in_view: Mask) -> None:
        """Rules have changed, and these must be cleared afresh: some of the memory, some of the frame."""
        if self._pose is not UNMOVED:
            in_view = warp(in_view, np.linalg.inv(self._pose), self._grid, is_mask=True)
        kept, memory = ~(places | in_view), self.memory
        self._clearing.forget(~kept)
        self._remember(replace(memory, cleared=memory.cleared & kept, screened=memory.screened & kept))

    def pardon(self) -> None:
        """Something was unticked, so what stays hidden must be found again."""
        self._remember(replace(self.memory, hidden=blank(self._grid)))

    def _remember(self, memory: Memory) -> None:
        self.memory, self.aligned, self._expected = memory, memory.moved(self._pose), None

    def _different(self, small: Image, free: Mask, *, relit: bool) -> Mask:
        gain = (
            measure_gain(small, self.aligned.picture, self.aligned.seen & free & ~self._in_the_way)
            if relit
            else None
        )
        if gain is not None and np.abs(gain / self._gain - 1).mean() > RELIT_GAIN:
            self._gain, self._expected = np.clip(gain, 0.1, 3.9), None
        if self._expected is None:
            self._expected = relight(self.aligned.picture, self._gain)
        return differs(small, self._expected, self._noise)

    def _realign(self, small: Image, free: Mask, unrest: float) -> bool:
        if not area(self.memory.seen):
            return False
        then = cv2.cvtColor(relight(self.memory.picture, self._gain), cv2.COLOR_BGR2GRAY)
        now = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        fixed = self.memory.cleared if area(self.memory.cleared) else self.memory.seen
        pose = find_pose(then, now, fixed, free, self._landmarks, self._pose, far=unrest > 0.015)
        if pose is self._pose:
            return False
        self.travelled_cells += displacement(pose @ np.linalg.inv(self._pose), self._grid)
        self._pose = pose
        self._remember(self.memory)
        return True

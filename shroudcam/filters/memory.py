"""What is known of the room, and how one frame stands to it."""

from dataclasses import dataclass, fields

import numpy as np

from shroudcam.filters.camera_pose import UNMOVED, Pose, warp
from shroudcam.filters.difference import edges
from shroudcam.filters.grid import area, blobs, pare, share
from shroudcam.filters.light import Gain, relight
from shroudcam.values import Image, Mask, size_of

REBASE_GAIN = 0.15
RIM_CELLS = 7


@dataclass(frozen=True, eq=False)
class Memory:
    picture: Image
    seen: Mask  # a check has looked here, so a change can be told
    cleared: Mask  # two checks found nothing ticked: the call may have it
    hidden: Mask  # a ticked thing stands here
    screened: Mask  # cleared, until a ticked thing was put down in front of it

    def shown(self, erases: bool) -> Mask:
        return self.cleared | self.screened if erases else self.cleared

    def moved(self, pose: Pose) -> Memory:
        grid = size_of(self.picture)
        picture, *masks = (getattr(self, field.name) for field in fields(self))
        return Memory(warp(picture, pose, grid), *(warp(mask, pose, grid, is_mask=True) for mask in masks))


@dataclass(frozen=True, eq=False)
class Comparison:
    """Where nothing was ever seen, the frame is neither same nor changed."""

    memory: Memory  # aligned with the frame
    pose: Pose
    gain: Gain
    same: Mask
    shaded: Mask
    changed: Mask
    faint: Mask  # has detail that the cleared picture lacks, be it too weak to count as a change
    stirred: Mask  # differs since a sudden movement, as opposed to a slow creep
    step: Pose  # how the camera moved since the previous frame
    is_lost: bool  # too little is left of the room to go on with

    @property
    def is_rebase(self) -> bool:
        """Whether the memory takes on this frame's view and light. Each time wears its pixels a little."""
        return self.pose is not UNMOVED or abs(float(np.mean(self.gain)) - 1) > REBASE_GAIN

    def still_standing(self) -> Mask:
        """The hidden things whose outlines are where they were. A screen's content may do what it likes."""
        standing = np.zeros_like(self.same)
        for place in blobs(self.memory.hidden & ~self.memory.cleared):
            rim = edges(self.memory.picture) & place & ~pare(place, RIM_CELLS)
            if share(rim if area(rim) >= 10 else place, inside=self.changed) < 0.4:
                standing |= place
        return standing

    def in_memory_light(self, image: Image) -> Image:
        return image if self.is_rebase else relight(image, 1 / self.gain)

"""Carry masks along with what moves in the picture."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.values import Image, Mask, Size, size_of

type Field = NDArray[Any]  # float32, height × width × (x, y)

REACH = 12  # cells that a hand may outrun the flow by in one frame
_ABSENT: Any = None  # OpenCV's stubs do not know that these arguments are optional


@cache
def _places(size: Size) -> Field:
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))


class Flow:
    """For every place, where it was in an earlier frame."""

    def __init__(self, shift: Field) -> None:
        self.shift = shift
        self._origin = shift + _places(size_of(shift))
        self._nearest = cv2.convertMaps(self._origin, _ABSENT, cv2.CV_16SC2, nninterpolation=True)[0]

    def carry(self, earlier: Image) -> Image:
        """What comes in over the frame's edge continues what was at the edge."""
        return cv2.remap(earlier, self._nearest, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)

    def carry_smoothly(self, earlier: NDArray[Any]) -> NDArray[Any]:
        """Keeps movements of less than a cell, which `carry` would round away frame after frame."""
        return cv2.remap(earlier, self._origin, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


class FlowMeter:
    def __init__(self) -> None:
        self._fine, self._coarse = (
            cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST) for _ in range(2)
        )
        self._fine.setFinestScale(1)
        self._fine.setPatchStride(5)
        self._fine.setGradientDescentIterations(8)

    def between(self, earlier_grey: Mask, grey: Mask, *, fine: bool = True) -> Flow:
        """The coarse flow costs a quarter, and will do where no two things move past each other."""
        return Flow((self._fine if fine else self._coarse).calc(grey, earlier_grey, _ABSENT))


@dataclass
class Trail:
    """The flow since one frame, summed up, so that a late result can be brought to the present."""

    _shift: Field | None = None

    def extend(self, flow: Flow) -> None:
        self._shift = flow.shift if self._shift is None else flow.shift + flow.carry(self._shift)

    def flow(self, size: Size) -> Flow:
        return Flow(np.zeros_like(_places(size)) if self._shift is None else self._shift)

"""Frames on the grid, in steady light, linked to their neighbours by flow."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from shroudcam.filters.camera_pose import Pose
from shroudcam.filters.continuity import is_discontinuous
from shroudcam.filters.grid import blank
from shroudcam.filters.light import exposure_change
from shroudcam.filters.lookahead.wardrobe import Wardrobe
from shroudcam.filters.marks import Marked
from shroudcam.filters.motion import Flow, FlowMeter
from shroudcam.filters.palette import Counts, colours_of
from shroudcam.values import Frame, Image, Mask, Matte, size_of

# Where a frame's highlights are put at first, and how far they may drift: thresholds assume a lit picture.
HIGHLIGHTS, DIMMEST, BRIGHTEST = 200, 110, 255
LEAST_EXPOSURE = 0.25
ALIKE_LEVELS = 6
SAME_SCENE_CORRELATION = 0.75


class Exposure:
    """Undoes changes of brightness, measured against the last key frame."""

    def __init__(self) -> None:
        self._key: tuple[Image, float] | None = None

    def steady(self, small: Image, *, is_key: bool) -> Image:
        sample = small[::8, ::8, 1].ravel()
        highlights = float(np.sort(sample)[len(sample) * 9 // 10])
        exposure = (
            self._key[1] * exposure_change(small, self._key[0]) if self._key else highlights / HIGHLIGHTS
        )
        exposure = max(min(exposure, highlights / DIMMEST), highlights / BRIGHTEST, LEAST_EXPOSURE)
        if is_key:
            self._key = small, exposure
        return cv2.convertScaleAbs(small, alpha=1 / exposure)


@dataclass(eq=False)
class Moment:
    time_s: float
    steady: Image
    render: Callable[[], Image] | None  # dropped once no check can be asked for, since it holds the frame
    stands_in: bool = False  # for a blank frame: its pixels are those of the last frame that had any
    follows_cut: bool = False
    shot_index: int = 0  # the number of cuts before this frame
    move: Pose | None = None  # of the camera since the frame before, if it is known
    labels: set[str] = field(default_factory=set)  # what `secret` stands for
    shown: Mask | None = None  # when the whole room is hidden, how much of each place is the presenter
    marked: Marked | None = None
    situation: str | None = None  # of a shot too short for the survey to have seen it

    def __post_init__(self) -> None:
        self.grey: Mask = cv2.cvtColor(self.steady, cv2.COLOR_BGR2GRAY)
        nothing = blank(size_of(self.steady))
        self.secret = nothing
        self.wearers = nothing  # of the marks
        self.presenter = nothing  # beyond doubt; marked only in frames with a secret nearby
        # Against the backdrop. Where that is unknown, a place is none of the three.
        self.same = self.changed = self.haunted = nothing
        self._matte: Mask | None = None
        self._colours: Image | None = None
        self._strange: tuple[Counts, Mask] | None = None
        self._flows: dict[tuple[int, bool], tuple[Mask, Flow]] = {}

    def frame(self) -> Frame:
        assert self.render is not None
        return Frame(self.render(), self.time_s)

    @property
    def colours(self) -> Image:
        if self._colours is None:
            self._colours = colours_of(self.steady)
        return self._colours

    def strange(self, wardrobe: Wardrobe) -> Mask:
        if self._strange is None or self._strange[0] is not wardrobe.counts:
            self._strange = wardrobe.counts, wardrobe.strange(self.colours)
        return self._strange[1]

    def matte(self, model: Matte) -> Mask:
        if self._matte is None:
            self._matte = model(self.steady)
        return self._matte

    def flow_from(self, neighbour: Moment, meter: FlowMeter, *, fine: bool) -> Flow:
        if (key := (id(neighbour.grey), fine)) not in self._flows:  # kept, so that its id is not reused
            self._flows[key] = neighbour.grey, meter.between(neighbour.grey, self.grey, fine=fine)
        return self._flows[key][1]

    def compact(self) -> None:
        """Flows take ten times the memory of all the rest, and are seldom needed again."""
        self._colours = self._strange = None
        self._flows.clear()


def is_cut(before: Moment, after: Moment, meter: FlowMeter, presenter_mask: Mask) -> bool:
    """Return whether the scene, or the person in `presenter_mask`, is replaced between two frames.

    Judged by correlation, so that fog or a lamp is no cut.
    """
    difference = cv2.absdiff(before.grey, after.grey)
    if max(cv2.mean(difference)[0], cv2.mean(difference, presenter_mask)[0]) < ALIKE_LEVELS:
        return False
    flow = after.flow_from(before, meter, fine=True)
    correlation = cv2.matchTemplate(flow.carry(before.grey), after.grey, cv2.TM_CCOEFF_NORMED)[0, 0]
    is_new_scene = cv2.mean(difference)[0] >= ALIKE_LEVELS and correlation < SAME_SCENE_CORRELATION
    return bool(is_new_scene or is_discontinuous(before.grey, after.grey, flow, presenter_mask))

"""Keep the user's zones on the part of the room that they were drawn around."""

import cv2
import numpy as np

from shroudcam.filters.camera_pose import UNMOVED, Pose, find_landmarks, measure_pose, warp
from shroudcam.filters.difference import differs, edges
from shroudcam.filters.grid import area, blank, box_mask, grow, share, union
from shroudcam.filters.light import exposure_change
from shroudcam.values import Box, Image, Mask, Size, size_of

FOUND_SHARE = 0.75  # of the room's edges must be as they were
FEWEST_EDGES = 30  # cells


class Zones:
    """Outlives cuts: after one, the zones are lost until the view that they belong to is found again."""

    def __init__(self) -> None:
        self.hidden: tuple[Box, ...] = ()
        self.live: tuple[Box, ...] = ()
        self._drawn: tuple[tuple[Box, ...], ...] = ((), ())
        self._view: tuple[Image, Mask] | None = None
        self._is_adrift = False

    @property
    def are_lost(self) -> bool:
        return self._is_adrift and bool(self.hidden or self.live)

    def draw(self, hidden: tuple[Box, ...], live: tuple[Box, ...]) -> None:
        """Zones that differ from the last ones were drawn on the present view."""
        if (hidden, live) != self._drawn:
            self.hidden, self.live, self._drawn = hidden, live, (hidden, live)
            self.confirm()

    def confirm(self) -> None:
        self._view, self._is_adrift = None, False

    def lose(self) -> None:
        self._is_adrift = self._view is not None

    def follow(self, small: Image, people: Mask, step: Pose) -> None:
        """`step` is how the camera has moved since the previous frame, as far as that is known."""
        if not (self.hidden or self.live):
            return
        if self._is_adrift:
            found = self._find(small, people)
            if found is None:
                return
            step, self._is_adrift = found, False
        if step is not UNMOVED:
            self.hidden, self.live = (
                tuple(_moved(box, step, size_of(small)) for box in boxes)
                for boxes in (self.hidden, self.live)
            )
        self._view = (small, people)

    def _find(self, small: Image, people: Mask) -> Pose | None:
        assert self._view is not None
        then, earlier_people = self._view
        if then.shape != small.shape:
            return None
        grid, room = size_of(small), ~grow(people | earlier_people, 4)
        then = cv2.convertScaleAbs(then, alpha=exposure_change(small, then))
        then_grey, grey = (cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in (then, small))
        measured = measure_pose(then_grey, grey, find_landmarks(then_grey, room), UNMOVED, levels=3)

        def fit(pose: Pose) -> float:
            moved = warp(then, pose, grid)
            telling = room & (edges(small) | edges(moved)) & warp(~blank(grid), pose, grid, is_mask=True)
            return share(telling if area(telling) >= FEWEST_EDGES else room, inside=~differs(small, moved))

        best = max((pose for pose in (UNMOVED, measured) if pose is not None), key=fit)
        return best if fit(best) > FOUND_SHARE else None


def mask_of(boxes: tuple[Box, ...], grid: Size) -> Mask:
    return union((box_mask(box, grid) for box in boxes), grid)


def _moved(box: Box, pose: Pose, grid: Size) -> Box:
    """Keeps its shape: a bounding box of the turned corners would grow with every wobble."""
    centre = pose @ ((box.x0 + box.x1) / 2 * grid.width, (box.y0 + box.y1) / 2 * grid.height, 1)
    x, y, zoom = centre[0] / grid.width, centre[1] / grid.height, np.hypot(pose[0, 0], pose[0, 1])
    across, down = zoom * (box.x1 - box.x0) / 2, zoom * (box.y1 - box.y0) / 2
    return Box(*map(float, (x - across, y - down, x + across, y + down)))

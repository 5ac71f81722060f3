"""Everything that the checks have seen in the room, ticked or not, so that new rules apply at once."""

from collections.abc import Iterable, Sequence
from functools import reduce

import cv2

from shroudcam.filters.camera_pose import Pose, warp
from shroudcam.filters.grid import above, blank, box_mask, grow
from shroudcam.values import Instance, Mask, Size

PADDING_CELLS = 3  # boxes run a little tight


class Inventory:
    def __init__(self, grid: Size) -> None:
        self._grid = grid
        self._scores: dict[str, Mask] = {}

    def add(self, instances: Sequence[Instance], pose: Pose) -> None:
        """`pose` leads from the view of the previous instances to the view of these."""
        self._scores = {
            label: warp(scores, pose, self._grid, is_mask=True) for label, scores in self._scores.items()
        }
        for item in instances:
            place = box_mask(item.box, self._grid)
            for label, score in item.scores.items():
                scores = cv2.min(place, round(255 * score))
                self._scores[label] = cv2.max(self._scores.get(label, scores), scores)

    def places_of(self, labels: Iterable[str], least_score: float) -> Mask:
        scores = (self._scores[label] for label in labels if label in self._scores)
        return grow(
            above(reduce(cv2.add, scores, blank(self._grid)), int(255 * least_score) - 1), PADDING_CELLS
        )

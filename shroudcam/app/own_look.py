"""Keep private moments independent of the profile's room recogniser."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce

import cv2

from shroudcam.filters.grid import blank, grid_for, likelihood
from shroudcam.filters.rules import PERSON
from shroudcam.models.protocols import RoomRecogniser, SituationRecogniser
from shroudcam.values import Image, Instance, Mask, size_of

PAINTED_OUT_SCORE = 0.5


class SituationsWithOwnLook:
    """The evidence is weighed for the built-in recogniser: another may know no bathroom, or never be sure."""

    def __init__(self, situations: SituationRecogniser, built_in: RoomRecogniser) -> None:
        self._situations, self._built_in = situations, built_in

    def recognise(
        self,
        image_bgr: Image,
        instances: Sequence[Instance],
        rooms: Mapping[str, float] | None,
        watched: Collection[str],
    ) -> dict[str, float]:
        people = with_people(blank(grid_for(size_of(image_bgr))), instances)
        rooms = self._built_in.recognise(image_bgr, people)
        return self._situations.recognise(image_bgr, instances, rooms, watched)


def with_people(mask: Mask, instances: Sequence[Instance]) -> Mask:
    """What to paint out before the room is recognised."""
    people = (item for item in instances if item.score_as([PERSON]) >= PAINTED_OUT_SCORE)
    return reduce(cv2.max, (likelihood(item, size_of(mask)) for item in people), mask)

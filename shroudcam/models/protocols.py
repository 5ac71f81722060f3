"""What the app asks of a model, so that a better one can drop in."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from shroudcam.values import Image, Instance, Mask


class Segmenter(Protocol):
    @property
    def labels(self) -> tuple[str, ...]:
        """All that it can find: COCO's classes under the names in `coco`, any others in lower case."""

    def segment(
        self, image_bgr: Image, *, pixels: int, masks_for: Collection[str] | None = None
    ) -> list[Instance]:
        """Examine the picture at about `pixels` in area.

        Things that might be one of `masks_for` (None: anything) get real masks; the rest fill their box.
        """


class RoomRecogniser(Protocol):
    @property
    def rooms(self) -> tuple[str, ...]: ...

    def recognise(self, image_bgr: Image, people: Mask | None = None) -> dict[str, float]:
        """The probability of each room. `people`, at any resolution, is painted out first."""


class SituationRecogniser(Protocol):
    def recognise(
        self,
        image_bgr: Image,
        instances: Sequence[Instance],
        rooms: Mapping[str, float] | None,
        watched: Collection[str],
    ) -> dict[str, float]:
        """The probability of each situation, given what is already known of the picture.

        Only the `watched` ones need be told with care.
        """

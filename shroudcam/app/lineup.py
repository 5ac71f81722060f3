"""The segmenter and the room recogniser that a profile needs, with the built-in ones to fill their gaps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from shroudcam.app.model_choice import BUILT_IN_MODELS, DETR, SIGLIP, ModelChoice
from shroudcam.app.shared_models import SharedModels
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.joined import JoinedRooms, JoinedSegmenter
from shroudcam.models.protocols import RoomRecogniser, Segmenter


@dataclass(frozen=True)
class Lineup:
    choice: ModelChoice = BUILT_IN_MODELS
    lacks_rooms: bool = False  # the rules name a room that the chosen recogniser does not know

    @property
    def lacks_things(self) -> bool:
        """Ticked or not, they count: the presenter, private moments and the lookout rest on them."""
        return not set(COCO_LABELS) <= set(self.choice.labels)

    @property
    def labels(self) -> frozenset[str]:
        """All that a check looks for, unasked."""
        return frozenset((*COCO_LABELS, *self.choice.labels))

    @property
    def summary(self) -> str:
        """Empty for the built-in models."""
        segmenter, rooms, parts = Path(self.choice.segmenter).name, Path(self.choice.rooms).name, []
        if segmenter != DETR:
            parts.append(f"{segmenter} for things" + " (and DETR for those it lacks)" * self.lacks_things)
        if rooms != SIGLIP:
            parts.append(f"{rooms} for rooms" + " (and SigLIP for those it lacks)" * self.lacks_rooms)
        return f"The profile uses {' and '.join(parts)}." if parts else ""


BUILT_IN_LINEUP = Lineup()


class Detectors:
    """One lineup's models, each loaded on first use. `segmenter` and `rooms` load the built-in ones."""

    def __init__(
        self,
        lineup: Lineup,
        shared: SharedModels,
        segmenter: Callable[[], Segmenter],
        rooms: Callable[[], RoomRecogniser],
    ) -> None:
        self.lineup = lineup
        self.segmenter = cache(partial(_load_segmenter, lineup, shared, segmenter))
        self.chosen_rooms = cache(partial(_load_chosen_rooms, lineup.choice, shared))
        self.rooms = cache(partial(_load_rooms, lineup, self.chosen_rooms, rooms))


def _load_segmenter(lineup: Lineup, shared: SharedModels, built_in: Callable[[], Segmenter]) -> Segmenter:
    lineup.choice.require()  # either file: the profile's names could not be checked against it
    if lineup.choice.segmenter == DETR:
        return built_in()
    chosen = lineup.choice.load_segmenter(shared.store, threads=shared.threads)
    return JoinedSegmenter(chosen, built_in()) if lineup.lacks_things else chosen


def _load_chosen_rooms(choice: ModelChoice, shared: SharedModels) -> RoomRecogniser | None:
    return None if choice.rooms == SIGLIP else choice.load_rooms(shared.store, threads=shared.threads)


def _load_rooms(
    lineup: Lineup, chosen: Callable[[], RoomRecogniser | None], built_in: Callable[[], RoomRecogniser]
) -> RoomRecogniser:
    if (recogniser := chosen()) is None:
        return built_in()
    return JoinedRooms(recogniser, built_in()) if lineup.lacks_rooms else recogniser

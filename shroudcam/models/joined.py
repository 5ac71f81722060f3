"""Let a built-in model answer for whatever a chosen one does not know, so that no rule goes unserved."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from shroudcam.models.detections import LEAST_OBJECTNESS
from shroudcam.models.protocols import RoomRecogniser, Segmenter
from shroudcam.values import NO_ROOM, Image, Instance, Mask

_BEHIND_CHOSEN = 1 - 1e-6


class JoinedSegmenter:
    def __init__(self, chosen: Segmenter, built_in: Segmenter) -> None:
        self._chosen, self._built_in = chosen, built_in
        self._rest = frozenset(built_in.labels).difference(chosen.labels)
        self.labels = tuple(dict.fromkeys((*chosen.labels, *built_in.labels)))

    def segment(
        self, image_bgr: Image, *, pixels: int, masks_for: Collection[str] | None = None
    ) -> list[Instance]:
        outlined = self._rest if masks_for is None else self._rest.intersection(masks_for)
        rest = [
            replace(item, scores={name: score for name, score in item.scores.items() if name in self._rest})
            for item in self._built_in.segment(image_bgr, pixels=pixels, masks_for=outlined)
            if item.score_as(self._rest) >= LEAST_OBJECTNESS
        ]
        found = self._chosen.segment(image_bgr, pixels=pixels, masks_for=masks_for)
        return sorted([*found, *rest], key=lambda item: -item.score)


class JoinedRooms:
    def __init__(self, chosen: RoomRecogniser, built_in: RoomRecogniser) -> None:
        self._chosen, self._built_in = chosen, built_in
        self.rooms = tuple(dict.fromkeys((*chosen.rooms, *_exclude_no_room(built_in.rooms))))

    def recognise(self, image_bgr: Image, people: Mask | None = None) -> dict[str, float]:
        chosen = self._chosen.recognise(image_bgr, people)
        return joined_chances(chosen, self._built_in.recognise(image_bgr, people))


def joined_chances(chosen: Mapping[str, float], built_in: Mapping[str, float]) -> dict[str, float]:
    """They do not add up to 1: a model must name one of its rooms even in a room that it never saw.

    The chosen model's best stays first, so that it names the room. While it has no idea, nothing has.
    The built-in `NO_ROOM` is left out: it says nothing about rooms that only the chosen model knows.
    """
    ceiling = _BEHIND_CHOSEN * max(chosen.values())
    return {
        **chosen,
        **{room: min(built_in[room], ceiling) for room in _exclude_no_room(built_in) if room not in chosen},
    }


def _exclude_no_room(rooms: Collection[str]) -> list[str]:
    return [room for room in rooms if room != NO_ROOM]

"""One look at the room behind the people: its kind, and how like each taught room it is."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.app.shared_models import SharedModels
from shroudcam.app.teaching.lessons import Room
from shroudcam.app.teaching.summary import summary
from shroudcam.values import Image, Mask, Size

VIEWS, PHRASES = "dinov2.views", "siglip.phrases"
_GRID = Size(20, 11)
_PARTS = 32
_PERSON_FROM = 25  # out of 255, as a patch's mean


class Look(NamedTuple):
    built_in: Mapping[str, float]
    named: Mapping[str, float]  # how each room that was added by name fares against the built-in ones
    likeness: Mapping[str, float]  # to each room that was shown


def look_at(models: SharedModels, image: Image, people: Mask | None, rooms: Collection[Room]) -> Look:
    siglip = models.siglip()
    embedding = siglip.view(image, people)
    named = {room.name: siglip.rival(embedding, room.vectors[PHRASES]) for room in rooms if room.by_words}
    shown = [room for room in rooms if not room.by_words]
    patches = room_patches(models, image, people) if shown else None
    return Look(siglip.classify(embedding), named, {room.name: _likeness(patches, room) for room in shown})


def room_patches(models: SharedModels, image: Image, people: Mask | None) -> NDArray[Any] | None:
    """`None` if too little of the room can be seen. One embedding of it all would confuse bedrooms."""
    people = np.zeros((1, 1), np.uint8) if people is None else people
    is_room = cv2.resize(people, _GRID, interpolation=cv2.INTER_AREA) < _PERSON_FROM
    if is_room.sum() < _PARTS or image.std() < 4:
        return None
    patches: NDArray[Any] = models.dino()(image, _GRID).patches[is_room]
    return patches


def view_of(patches: NDArray[Any]) -> NDArray[Any]:
    """What is kept of one frame: always the same number of rows, with repeats if need be."""
    return np.resize(summary(patches, _PARTS), (_PARTS, patches.shape[1]))


def _likeness(patches: NDArray[Any] | None, room: Room) -> float:
    """How well the patches are explained, on average, by the view that does it best."""
    if patches is None:
        return 0.0
    return float((room.vectors[VIEWS] @ patches.T).max(axis=1).mean(axis=1).max())

"""Hold back a fifth of each room's photos, of views that the rest do not show."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shroudcam.app.room_training.duplicates import views_of
from shroudcam.app.room_training.folders import Tell
from shroudcam.app.room_training.photos import RoomPhoto

_HELD_SHARE = 0.2


@dataclass(frozen=True)
class Split:
    training: tuple[RoomPhoto, ...]
    held_back: tuple[RoomPhoto, ...]


def split_photos(photos: Sequence[RoomPhoto], seed: int, tell: Tell) -> Split:
    views: dict[int, list[RoomPhoto]] = defaultdict(list)
    for photo, number in zip(photos, views_of(photo.image_bgr for photo in photos), strict=True):
        views[number].append(photo)
    clear = []
    for view in views.values():
        # A view that is filed under two rooms has no right answer, so it tests nothing.
        if other := next((photo for photo in view if photo.room != view[0].room), None):
            tell(f"{view[0].path} and {other.path} look alike, but are filed under different rooms.")
        else:
            clear.append(view)
    random, held_back = np.random.default_rng(seed), []
    for room in sorted({photo.room for photo in photos}):
        own = [photo for photo in photos if photo.room == room]
        wanted = max(1, round(len(own) * _HELD_SHARE))
        candidates = [view for view in clear if view[0].room == room and 2 * len(view) <= len(own)]
        if candidates:
            held_back += _pick([candidates[index] for index in random.permutation(len(candidates))], wanted)
        else:  # as from a fixed webcam: worth training on, though it cannot be tested fairly
            tell(f"The photos of '{room}' are too alike for a fair test, so its score will flatter it.")
            held_back += own[-wanted:]
    held = set(held_back)
    return Split(tuple(photo for photo in photos if photo not in held), tuple(held_back))


def _pick(views: Sequence[list[RoomPhoto]], wanted: int) -> list[RoomPhoto]:
    picked: list[RoomPhoto] = []
    for view in views:
        if len(picked) + len(view) <= wanted:
            picked += view
    return picked or min(views, key=len)

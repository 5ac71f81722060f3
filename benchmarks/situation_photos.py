"""The photos on which situations are measured. Even-numbered ones are for tuning, odd ones are held back.

Nobody here is undressed: for the toilet and the shower, clothed adults are placed in real bathrooms.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.presenters import presenters, with_presenter
from benchmarks.staging import cut_out, over
from shroudcam.values import Box, Image, Instance
from training.files import read

# COCO annotations of clothed adults, model-labelled.
SEATED = (477234, 1225044, 445068, 192465, 519833)
STANDING = (428335, 479439, 425686, 477423, 490947, 514707, 475292)
AT_A_DESK = (451781, 470033, 210632, 469280, 516417, 479218, 437492, 183681, 468966, 462393, 516984, 445625)
# Which of the sorted rooms/web/bathroom photos show a shower, and how far across, model-labelled.
SHOWERS = {
    **{4: 0.52, 7: 0.6, 8: 0.75, 9: 0.4, 10: 0.7, 11: 0.65, 12: 0.3, 14: 0.25, 19: 0.65, 23: 0.55},
    **{26: 0.6, 29: 0.33, 32: 0.6, 33: 0.35, 34: 0.28, 36: 0.45, 39: 0.22, 45: 0.55, 47: 0.6, 48: 0.75},
    **{53: 0.5, 58: 0.35, 59: 0.85, 63: 0.4, 65: 0.6, 67: 0.45, 72: 0.25, 74: 0.72},
}
ACTIONS = ("using_a_computer", "drinking", "phoning", "taking_photos", "texting_message", "waving_hands")
OTHER_ROOMS = ("house/living_room", "house/kitchen", "house/dining_room", "web/office")


class Photo(NamedTuple):
    group: str
    truth: str | None  # None where either answer is defensible
    name: str
    image_bgr: Image


class Photos:
    def __init__(self, data: Path, stages: Path, *, held_back: bool) -> None:
        self._data, self._stages, self._held_back = data, stages, held_back

    def sleepers(self) -> Iterator[Photo]:
        for path in self._in("actions/sleeping_in_bed"):
            yield Photo("sleepers", "sleeping", path.name, read(path))

    def actions(self) -> Iterator[Photo]:
        for action in ACTIONS:
            every = 1 if self._held_back or action == "using_a_computer" else 3
            for path in self._in(f"actions/{action}")[::every]:
                yield Photo("actions", "ordinary", path.name, read(path))

    def coco(self) -> Iterator[Photo]:
        for path in self._in("coco/indoor/images"):
            yield Photo("coco", "ordinary", path.name, read(path))
        labels = json.loads((self._data / "coco/val/instances.json").read_text())
        peopled = {item["image_id"] for item in labels["annotations"] if item["category_id"] == 1}
        for path in self._in("coco/val/images")[:: 1 if self._held_back else 2]:
            truth = "ordinary" if int(path.stem) in peopled else "empty"
            yield Photo("coco", truth, path.name, read(path))

    def empty_rooms(self) -> Iterator[Photo]:
        for folder in ("house/bathroom", "house/bedroom", "house/living_room"):
            for path in self._in(f"rooms/{folder}")[:12]:
                yield Photo("empty rooms", "empty", path.name, read(path))

    def presenters(self) -> Iterator[Photo]:
        desk = [cut_out(self._data, number) for number in self._half(AT_A_DESK)]
        cast = cycle([*presenters(self._stages)[::3], *((one[..., :3], one[..., 3]) for one in desk)])
        for group, truth, folders, count in (
            ("presenters in bedrooms", "ordinary", ("house/bedroom", "web/bedroom"), 22),
            ("presenters in other rooms", "ordinary", OTHER_ROOMS, 6),
            ("presenters in bathrooms", None, ("house/bathroom",), 22),
        ):
            for path in (path for folder in folders for path in self._in(f"rooms/{folder}")[-count:]):
                yield Photo(group, truth, path.name, with_presenter(read(path), next(cast)))

    def on_toilets(self, detect: Callable[[Image], Sequence[Instance]]) -> Iterator[Photo]:
        cast = cycle(cut_out(self._data, number) for number in SEATED)
        for path in self._in("rooms/house/bathroom")[:56]:
            room = read(path)
            toilets = [item.box for item in detect(room) if item.score_as(["toilet"]) >= 0.9]
            if toilets:
                x0, y0, x1, y1 = toilets[0]
                height = min(max(2 * (y1 - y0), 0.5), y1)
                place = Box(x0, y1 - height, x1, y1)
                yield Photo("placed on toilets", "toilet", path.name, _placed(next(cast), room, place))

    def in_showers(self) -> Iterator[Photo]:
        cast = cycle(cut_out(self._data, number) for number in STANDING)
        paths = sorted((self._data / "rooms/web/bathroom").iterdir())
        for index, across in self._half(list(SHOWERS.items())):
            image = _placed(next(cast), read(paths[index]), Box(across, 0.25, across, 1))
            yield Photo("placed in showers", "shower", paths[index].name, image)

    def _in(self, folder: str) -> Sequence[Path]:
        return self._half(
            [path for path in sorted((self._data / folder).iterdir()) if path.suffix != ".json"]
        )

    def _half[T](self, items: Sequence[T]) -> Sequence[T]:
        return items[self._held_back :: 2]


def _placed(actor: Image, room: Image, place: Box) -> Image:
    """The actor is as tall as the place, and centred on it."""
    height = 480
    width = round(room.shape[1] * height / room.shape[0])
    scale = place.height * height / actor.shape[0]
    left = (place.x0 + place.x1) / 2 * width - scale * actor.shape[1] / 2
    layer = cv2.warpAffine(
        actor, np.array([[scale, 0, left], [0, scale, place.y0 * height]]), (width, height)
    )
    return over(layer, cv2.resize(room, (width, height), interpolation=cv2.INTER_CUBIC))

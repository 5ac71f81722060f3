"""A tiny room whose secrets are marked, and stand-ins for the models that go by those marks.

Each secret is a chequerboard of two opposite colours. Any cover averages them to grey, so a pixel of
either colour in the output is detail that got through.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from shroudcam.filters.grid import box_of
from shroudcam.values import Box, Instance, Size

SIZE = Size(128, 80)
SQUARE = 2
ODD_CHANNELS = {"cup": 1, "stranger": 0, "poster": 2}  # the channel in which a mark differs from the others
SHIRT_BGR = (90, 125, 160)
FAINTEST = 64  # a quarter of a mark's contrast

PRESENTER = np.s_[26:80, 48:80]
SHIRT = np.s_[52:62, 56:60]
WALL = np.s_[2:10, 58:78]
PLACES = {
    "cup": {"shelf": np.s_[8:24, 100:116], "desk": np.s_[56:72, 98:114]},
    "stranger": {"door": np.s_[32:80, 2:18], "near": np.s_[32:80, 18:34]},
    "poster": {"wall": np.s_[4:18, 22:38]},
}


class Scene(NamedTuple):
    """The bathroom is the office's twin but for a poster, so only the engine can know that it has moved."""

    room: str = "office"
    cup: str | None = None
    stranger: str | None = None


@cache
def picture(scene: Scene, size: Size):
    noise = np.random.default_rng(0).integers(90, 190, (SIZE.height // 8, SIZE.width // 8), np.uint8)
    image = cv2.cvtColor(cv2.resize(noise, SIZE, interpolation=cv2.INTER_CUBIC), cv2.COLOR_GRAY2BGR)
    poster = "wall" if scene.room == "bathroom" else None
    for secret, place in {"cup": scene.cup, "stranger": scene.stranger, "poster": poster}.items():
        if place:
            region, colour = image[PLACES[secret][place]], np.zeros(3, np.uint8)
            colour[ODD_CHANNELS[secret]] = 255
            is_odd = (np.indices(region.shape[:2]) // SQUARE).sum(axis=0) % 2 == 1
            region[is_odd], region[~is_odd] = colour, ~colour
    image[PRESENTER] = SHIRT_BGR
    # Another shape of sensor sees less at the sides.
    crop = (SIZE.width - SIZE.height * size.width // size.height) // 2
    return cv2.resize(image[:, crop : SIZE.width - crop], size, interpolation=cv2.INTER_NEAREST)


def marks(image):
    """For each secret, where its colours show."""
    channels = cv2.split(image)
    apart = [cv2.absdiff(channels[index - 1], channels[index - 2]) for index in range(3)]  # the other two
    return {
        secret: cv2.compare(
            cv2.subtract(cv2.min(apart[odd - 1], apart[odd - 2]), apart[odd]), FAINTEST, cv2.CMP_GT
        )
        for secret, odd in ODD_CHANNELS.items()
    }


def presenter_in(image):
    return cv2.inRange(image, tuple(x - 8 for x in SHIRT_BGR), tuple(x + 8 for x in SHIRT_BGR))


def people_in(image):
    """Like the real matte, it takes in everybody."""
    return presenter_in(image) | _filled(marks(image)["stranger"])


def things_in(image, score=0.99):
    marked = marks(image)
    masks = [("person", presenter_in(image)), ("person", marked["stranger"]), ("cup", marked["cup"])]
    return [
        Instance({label: score}, box_of(mask), _filled(mask), Box(0, 0, 1, 1))
        for label, mask in masks
        if cv2.countNonZero(mask)
    ]


def rooms_in(image):
    is_bathroom = bool(cv2.countNonZero(marks(image)["poster"]))
    return {"bathroom": float(is_bathroom), "office": float(not is_bathroom)}


def _filled(mask):
    return cv2.rectangle(np.zeros_like(mask), cv2.boundingRect(mask), 255, cv2.FILLED)

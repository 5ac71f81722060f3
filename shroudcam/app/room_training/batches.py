"""Draw training batches: every room equally often, each photo as a webcam might have seen it."""

from collections.abc import Generator, Iterator, Sequence
from itertools import count, islice

import cv2
import numpy as np

from shroudcam.app.room_training.photos import RoomPhoto
from shroudcam.models.paint_out import paint_out
from shroudcam.models.pictures import resized
from shroudcam.models.runtime import Array
from shroudcam.values import Image, Mask, Size

BATCH = 32
_WITH_PRESENTER = 0.3


def batches(
    photos: Sequence[RoomPhoto], rooms: Sequence[str], *, side: int, steps: int, seed: int
) -> Generator[tuple[Array, Array]]:
    """RGB pictures, and the place of each one's room in `rooms`."""
    random = np.random.default_rng(seed)
    decks = [_dealt([photo for photo in photos if photo.room == room], random) for room in rooms]
    turns = (turn % len(rooms) for turn in count())
    for _ in range(steps):
        numbers = list(islice(turns, BATCH))
        pictures = [_varied(next(decks[number]).image_bgr, Size(side, side), random) for number in numbers]
        yield np.stack(pictures)[..., ::-1].copy(), np.array(numbers, np.int64)


def _dealt(photos: Sequence[RoomPhoto], random: np.random.Generator) -> Iterator[RoomPhoto]:
    while True:
        yield from (photos[index] for index in random.permutation(len(photos)).tolist())


def _varied(image: Image, size: Size, random: np.random.Generator) -> Image:
    height, width = (random.uniform(0.65, 1, 2) * image.shape[:2]).astype(int)
    top, left = random.integers(np.subtract(image.shape[:2], (height, width)), endpoint=True)
    picture = resized(image[top : top + height, left : left + width], size)
    if random.random() < 0.5:
        picture = cv2.flip(picture, 1)
    gains = random.uniform(0.7, 1.2) * random.uniform(0.92, 1.08, 3)  # exposure and white balance
    picture = cv2.transform(picture, np.diag(gains))
    return paint_out(picture, _presenter(size, random)) if random.random() < _WITH_PRESENTER else picture


def _presenter(size: Size, random: np.random.Generator) -> Mask:
    """A head and shoulders. In a call the recogniser sees the room with such a shape painted out."""
    mask = np.zeros((size.height, size.width), np.uint8)
    x, scale = random.uniform(0.3, 0.7), random.uniform(0.7, 1.1)
    for rise, across, upright in [(0.0, 0.3, 0.42), (0.62, 0.12, 0.27)]:
        centre = (round(x * size.width), round((1 - rise * scale) * size.height))
        radii = (round(across * scale * size.width), round(upright * scale * size.height))
        cv2.ellipse(mask, centre, radii, 0, 0, 360, (255,), cv2.FILLED)
    return mask

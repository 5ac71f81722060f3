"""Made-up photos: each room has its own tint, and each photo its own pattern."""

from pathlib import Path

import cv2
import numpy as np

from shroudcam.app.room_training.photos import RoomPhoto

TINTS_BGR = {"red": (0.3, 0.3, 1), "green": (0.3, 1, 0.3), "blue": (1, 0.3, 0.3), "grey": (1, 1, 1)}


def picture(number, tint="grey"):
    cells = np.random.default_rng(number).integers(40, 255, (18, 24, 1)) * TINTS_BGR[tint]
    return cv2.resize(cells.astype(np.uint8), (192, 144), interpolation=cv2.INTER_CUBIC)


def write_album(folder, count=5, *, first=0, tint="grey"):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(first, first + count):
        (folder / f"{number}.jpg").write_bytes(cv2.imencode(".jpg", picture(number, tint))[1])


def room_photo(room, image, name="photo"):
    return RoomPhoto(Path(room, str(name)), room, cv2.imencode(".jpg", image)[1])

"""Ask PP-OCR's recogniser whether a shape is made of letters. Which letters they are is never worked out."""

from collections.abc import Iterator

import numpy as np

from shroudcam.models.pictures import resized
from shroudcam.models.recipes import TEXT_RECOGNISER
from shroudcam.models.runtime import Array, Network
from shroudcam.models.store import ModelStore
from shroudcam.models.text_model import answer, upright
from shroudcam.values import Image, Size

HEIGHT, LEAST_WIDTH, MOST_WIDTH = 48, 48, 256
_BLANK = 0


class Letters:
    def __init__(self, store: ModelStore, *, threads: int = 1) -> None:
        self._network = Network(store.prepared(TEXT_RECOGNISER), threads=threads)

    def chances(self, image_bgr: Image, corners: Array) -> Iterator[Array]:
        """The chance of each letter in the rectangle, for each way up that it might be, likeliest first."""
        ways = [np.roll(corners, turn, axis=0) for turn in range(4)]
        for way in sorted(ways, key=lambda way: (way[0, 0] - way[1, 0]) / np.linalg.norm(way[1] - way[0])):
            shape = np.linalg.norm(way[1] - way[0]) / np.linalg.norm(way[3] - way[0])
            if shape > 0.8:
                size = Size(int(np.clip(HEIGHT * shape, LEAST_WIDTH, MOST_WIDTH)), HEIGHT)
                steps = answer(self._network, resized(upright(image_bgr, way), size))
                symbols = steps.argmax(axis=1)
                is_letter = (symbols != _BLANK) & (symbols != steps.shape[1] - 1)  # the last is a space
                yield steps.max(axis=1)[is_letter & (np.diff(symbols, prepend=_BLANK) != 0)]

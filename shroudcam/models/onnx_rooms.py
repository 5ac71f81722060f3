"""Say which room a picture shows, with a network that `shroudcam train-rooms` wrote."""

import json
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from shroudcam.models.errors import ModelError
from shroudcam.models.onnx_metadata import metadata_of
from shroudcam.models.paint_out import paint_out
from shroudcam.models.pictures import resized
from shroudcam.models.runtime import Network
from shroudcam.values import Image, Mask, ShroudcamError, Size

INPUT = "images_rgb"  # uint8, pictures × side × side × 3
OUTPUT = "chances"  # pictures × rooms, each row summing to 1
_ROOMS_KEY, _SIDE_KEY = "shroudcam.rooms", "shroudcam.side"
_SIDES = range(1, 4097)


def room_metadata(rooms: Sequence[str], side: int) -> dict[str, str]:
    """What a file must carry beside its graph."""
    return {_ROOMS_KEY: json.dumps(list(rooms)), _SIDE_KEY: str(side)}


def rooms_of(path: Path) -> tuple[str, ...]:
    """Loads no runtime. Raises ModelError."""
    return _read_metadata(path)[0]


class OnnxRooms:
    def __init__(self, path: Path, *, threads: int = 1) -> None:
        self.rooms, side = _read_metadata(path)
        self._size = Size(side, side)
        try:
            self._network = Network(path, threads=threads, gpu_graph=path)
            self.recognise(np.zeros((side, side, 3), np.uint8))  # a misfit must fail now, not in a call
        except ShroudcamError as error:
            raise _unfit(path, "it gives no usable answer") from error
        except Exception as error:  # the runtime's errors share no type
            raise _unfit(path, "its graph does not run, or does not match its rooms") from error

    def recognise(self, image_bgr: Image, people: Mask | None = None) -> dict[str, float]:
        picture = resized(image_bgr, self._size)
        if people is not None:
            picture = paint_out(picture, people)
        (chances,) = self._network.run({INPUT: cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)[None]})[OUTPUT]
        if chances.min() < 0 or abs(chances.sum() - 1) > 0.01:
            raise ModelError("The room model gave something other than probabilities.")
        return dict(zip(self.rooms, chances.tolist(), strict=True))


def _read_metadata(path: Path) -> tuple[tuple[str, ...], int]:
    metadata = metadata_of(path)
    try:
        rooms, side = json.loads(metadata[_ROOMS_KEY]), int(metadata[_SIDE_KEY])
    except (KeyError, ValueError) as error:
        raise _unfit(path, "it names no rooms") from error
    are_names = isinstance(rooms, list) and all(isinstance(room, str) and room for room in rooms)
    if not are_names or len(set(rooms)) != len(rooms) or len(rooms) < 2 or side not in _SIDES:
        raise _unfit(path, "its description is damaged")
    return tuple(rooms), side


def _unfit(path: Path, reason: str) -> ModelError:
    return ModelError(f"{path} is not a room model: {reason}. Make one with `shroudcam train-rooms FOLDER`.")

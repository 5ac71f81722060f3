"""Read each photo once, and keep a small copy of it in memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2

from shroudcam.app.files.threads import BUFFER_SIZE, workers
from shroudcam.media.photo import read_photo
from shroudcam.media.ports import SourceError
from shroudcam.models.pictures import resized
from shroudcam.models.runtime import Array
from shroudcam.values import Image, Size

_KEPT_SIZE = Size(288, 288)  # squeezed, as the recogniser squeezes a frame; with room to crop


@dataclass(frozen=True, eq=False)
class RoomPhoto:
    path: Path
    room: str
    jpeg: Array  # a tenth of the pixels' size, so that tens of thousands fit

    @property
    def image_bgr(self) -> Image:
        image = cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR)
        assert image is not None
        return image


def read_photos(rooms: Mapping[str, Sequence[Path]]) -> Iterator[RoomPhoto | SourceError]:
    """One result for each path, in order."""
    with workers() as pool:
        labelled = ((path, room) for room, paths in rooms.items() for path in paths)
        yield from pool.map(lambda pair: _read(*pair), labelled, buffersize=BUFFER_SIZE)


def _read(path: Path, room: str) -> RoomPhoto | SourceError:
    try:
        picture = resized(read_photo(path).image_bgr, _KEPT_SIZE)
    except SourceError as error:
        return error
    return RoomPhoto(path, room, cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])[1])

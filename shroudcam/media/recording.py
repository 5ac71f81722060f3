"""Keep what the virtual camera would get, in a file."""

from pathlib import Path

import av

from shroudcam.media.output_file import writing
from shroudcam.media.picture_track import PictureTrack
from shroudcam.media.ports import SinkError
from shroudcam.values import Frame, Size


class Recording:
    """Written in place, so that a run that is killed keeps what it recorded."""

    def __init__(self, path: Path | str, size: Size, fps: float, *, overwrite: bool = False) -> None:
        self._path = Path(path)
        if self._path.suffix.lower() != ".mkv":
            raise SinkError(f"Cannot record to {path}: the name must end in .mkv.")
        with writing(self._path):
            self._path.touch(exist_ok=overwrite)  # exclusive creation, unless `overwrite` is set
            self._container = av.open(f"file:{path}", "w", format="matroska")
            self._track = PictureTrack(self._container, "mjpeg", size, fps)
            self._container.start_encoding()  # else a bad path shows only at the first frame

    def send(self, frame: Frame) -> None:
        with writing(self._path):
            self._track.write(frame)

    def close(self) -> None:
        with writing(self._path), self._container:
            self._track.finish()

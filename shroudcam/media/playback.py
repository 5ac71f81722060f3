"""A video file that behaves like a camera."""

import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from shroudcam.media.ports import Capture, EndOfSource
from shroudcam.media.video_reader import Picture, VideoReader
from shroudcam.values import Frame

_QUEUED = 2  # as many frames as a camera's driver keeps for a reader that is late


class Playback:
    """Plays in real time from the first read, on the reader's own thread."""

    def __init__(self, path: Path | str, *, loop: bool = False) -> None:
        reader = VideoReader(path)
        self.name, self.size, self.fps = reader.path.name, reader.size, reader.fps
        self._pictures = _from_zero(reader, loop)
        self._waiting: deque[Picture] = deque()
        self._started_at_s: float | None = None

    def read(self, timeout_s: float) -> Capture | None:
        if not self._waiting and not self._fetch():
            raise EndOfSource
        now_s = time.perf_counter()
        if self._started_at_s is None:
            self._started_at_s = now_s
        played_s = now_s - self._started_at_s
        early_s = self._waiting[0].time_s - played_s
        if early_s > timeout_s:
            time.sleep(timeout_s)
            return None
        if early_s > 0:
            time.sleep(early_s)
        dropped = self._drop_late(played_s, give_up_at_s=now_s + max(timeout_s, 1 / self.fps))
        picture = self._waiting.popleft()
        return Capture(Frame(picture.render(), picture.time_s), self._started_at_s + picture.time_s, dropped)

    def close(self) -> None:
        self._pictures.close()
        self._waiting.clear()

    def _fetch(self) -> bool:
        picture = next(self._pictures, None)
        if picture:
            self._waiting.append(picture)
        return picture is not None

    def _drop_late(self, played_s: float, give_up_at_s: float) -> int:
        dropped = 0
        # A file that decodes slower than it plays can never be caught up with.
        while time.perf_counter() < give_up_at_s:
            last = self._waiting[-1]
            if len(self._waiting) > _QUEUED and self._waiting[_QUEUED].time_s <= played_s:
                self._waiting.popleft()
                dropped += 1
            elif last.time_s + last.length_s > played_s or not self._fetch():
                break
        return dropped


def _from_zero(reader: VideoReader, loop: bool) -> Generator[Picture]:
    end_s = 0.0
    while True:
        shift_s = None
        with closing(reader.pictures()) as pictures:
            for picture in pictures:
                if shift_s is None:
                    shift_s = end_s - picture.time_s
                yield picture._replace(time_s=picture.time_s + shift_s)
                end_s = picture.time_s + shift_s + picture.length_s
        if not loop or shift_s is None:
            return

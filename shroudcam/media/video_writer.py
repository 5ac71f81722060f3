"""The filtered copy of a video: one new picture track and the source's sound."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

import av
from av.container import OutputContainer

from shroudcam.media.containers import open_container, read_packet_times
from shroudcam.media.formats import VIDEO_FORMATS, VideoFormat
from shroudcam.media.output_file import atomic_output, writing
from shroudcam.media.picture_track import PictureTrack
from shroudcam.media.ports import SinkError
from shroudcam.media.sound_tracks import SoundTracks
from shroudcam.media.video_reader import VideoReader
from shroudcam.values import Frame

_MAX_GRID_ERROR_S = 0.005


class VideoWriter:
    """A context manager. The file appears when the block ends well, and otherwise not at all.

    It starts empty and gets only what is named here, so no tag, thumbnail or extra track can survive.
    """

    def __init__(
        self,
        path: Path | str,
        source: VideoReader,
        *,
        overwrite: bool = False,
        drop_unreadable_audio: bool = False,
    ) -> None:
        self._drop_unreadable_audio = drop_unreadable_audio
        self._path, self._source, self._overwrite = Path(path), source, overwrite
        if self._path.suffix.lower() not in VIDEO_FORMATS:
            raise SinkError(f"Cannot write a video as {path}: end its name in {', '.join(VIDEO_FORMATS)}.")
        self._format = VIDEO_FORMATS[self._path.suffix.lower()]
        self._last_time_s: float | None = None

    def __enter__(self) -> Self:
        source = self._source
        with ExitStack() as stack, writing(self._path):
            partial = stack.enter_context(
                atomic_output(self._path, source=source.path, overwrite=self._overwrite)
            )
            original = stack.enter_context(open_container(source.path))
            output = stack.enter_context(self._muxing(partial, self._format))
            self._picture = PictureTrack(
                output,
                (source.is_near_lossless and self._format.near_lossless_codec) or self._format.picture_codec,
                source.size,
                source.fps,
                state_colours=source.states_colours,
                is_variable_rate=not self._format.has_timestamps and _has_variable_rate(source),
            )
            self._sound = SoundTracks(
                source.path,
                original,
                source.origin_s,
                output,
                self._format,
                drop_unreadable=self._drop_unreadable_audio,
            )
            output.start_encoding()
            self._stack = stack.pop_all()
        return self

    @property
    def dropped_audio_tracks(self) -> list[str]:
        """A description of each audio track that `drop_unreadable_audio` omits from the output."""
        return self._sound.dropped_tracks

    def write(self, frame: Frame) -> None:
        """Frames come in order, with the times that the reader gave them."""
        with writing(self._path):
            self._picture.write(frame)
            self._sound.advance(frame.time_s)
        self._last_time_s = frame.time_s

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if error is not None:
            self._stack.__exit__(kind, error, traceback)
            return
        with self._stack, writing(self._path):
            if self._last_time_s is None:
                raise SinkError(f"Cannot write {self._path}: there were no frames.")
            # A screen recording may end on a frame that stays for seconds.
            time_s, length_s = self._source.last_frame_s or (None, None)
            self._picture.finish(length_s if time_s == self._last_time_s else None)
            self._sound.finish()

    @contextmanager
    def _muxing(self, partial: Path, target: VideoFormat) -> Iterator[OutputContainer]:
        options = {"movflags": "+faststart"} if target.muxer in ("mp4", "mov") else {}
        output = av.open(f"file:{partial}", "w", format=target.muxer, container_options=options)
        try:
            yield output
        except BaseException:
            with suppress(av.FFmpegError, OSError):  # the first failure is the one to report
                output.close()
            raise
        with writing(self._path):
            output.close()


def _has_variable_rate(source: VideoReader) -> bool:
    """Whether any frame is more than `_MAX_GRID_ERROR_S` from its time at the constant rate `source.fps`."""
    times_s = sorted(time_s for time_s, _ in read_packet_times(source.path, source.stream_index))
    start_s = times_s[0]
    return any(
        abs(time_s - start_s - index / source.fps) > _MAX_GRID_ERROR_S for index, time_s in enumerate(times_s)
    )

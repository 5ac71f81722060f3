"""A video file as upright BGR frames, the way a player shows it."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import Colorspace, VideoReformatter

from shroudcam.media.containers import open_container
from shroudcam.media.deinterlace import deinterlace_frames
from shroudcam.media.hdr import HDR_TRANSFERS, tone_map
from shroudcam.media.ports import SourceError
from shroudcam.media.sizes import MAX_VIDEO_PIXELS, fit
from shroudcam.media.timestamps import TimedItem, TimestampRepairer
from shroudcam.media.video_colors import COLORSPACE_UNSPECIFIED, is_dolby_vision_only, is_high_definition
from shroudcam.values import Frame, Image, Size, size_of

_DEFAULT_FPS = 30.0
_GLANCE_PIXELS, _FULL_HD_PIXELS = 512 * 288, 1920 * 1088
_MAX_FPS = 240  # a higher figure is the file's clock, not its frame rate


class Picture(NamedTuple):
    """A frame whose pixels cost nothing more until they are asked for."""

    time_s: float
    length_s: float
    render: Callable[[], Image]
    glance: Callable[[], Image]  # the same or smaller, if that is cheaper


class VideoReader:
    """Holds no file open between passes, and each pass has its own decoder. Raises SourceError."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.last_frame_s: tuple[float, float] | None = None  # its time and length, once a pass got there
        with open_container(self.path) as container:
            stream = self._picture_stream(container)
            self._check_size(Size(stream.cctx.width, stream.cctx.height))
            rates = (stream.average_rate, stream.guessed_rate)
            self.fps = next((float(rate) for rate in rates if rate and rate <= _MAX_FPS), _DEFAULT_FPS)
            tracks = (stream, *container.streams.audio)
            # Where frame times count from; sound may begin before the picture does.
            self.origin_s = min(
                (_start_s(track) for track in tracks if track.start_time is not None), default=0.0
            )
            # Between tracks that start late, an MP4's overall figure comes out too long.
            ends_s = [_start_s(track) + _length_s(track) for track in tracks if track.duration]
            overall_s = (container.duration or 0) / av.time_base
            self.duration_s = (max(ends_s) - self.origin_s if ends_s else overall_s) or None
            self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
            first = next(self._decode(container, stream), None)
            if first is None:
                raise SourceError(f"{self.path} is damaged: it holds no frame that can be decoded.")
            if is_dolby_vision_only(stream, first):
                raise SourceError(
                    f"{self.path} is Dolby Vision without an HDR10, HLG or SDR base layer (as in profile 5), "
                    "so its colors cannot be decoded. Export it as HDR10, HLG or SDR first."
                )
            self.stream_index = stream.index
            codec = stream.cctx.codec
            # H.264 has its lossless mode in that profile.
            self.is_near_lossless = (
                codec.intra_only or not codec.lossy or stream.cctx.profile == "High 4:4:4 Predictive"
            )
            # A JPEG stands alone, so even its decoding can wait, unless deinterlacing needs its neighbors.
            self._decodes_lazily = (
                codec.name == "mjpeg" and not stream.cctx.extradata and not first.interlaced_frame
            )
            self._turn = _turn_of(first)
            self.size = size_of(self._upright(first, VideoReformatter()))
            # Players infer an untagged video's matrix from its size, so a resized copy needs the tag.
            is_resized = self.size != (first.width, first.height)
            self.states_colours = first.colorspace != COLORSPACE_UNSPECIFIED or is_resized
            pixels = self.size.width * self.size.height
            is_dear = first.color_trc in HDR_TRANSFERS or pixels > _FULL_HD_PIXELS
            self._glance_scale = min(math.sqrt(_GLANCE_PIXELS / pixels), 1.0) if is_dear else 1.0

    def frames(self) -> Generator[Frame]:
        with closing(self.pictures()) as pictures:
            for picture in pictures:
                yield Frame(picture.render(), picture.time_s)

    def pictures(self) -> Generator[Picture]:
        """For callers that skip frames. A picture can still be rendered after later ones were taken."""
        small = self._glance_scale
        reformatters = {1.0: VideoReformatter(), small: VideoReformatter()}
        with open_container(self.path) as container:
            stream = self._picture_stream(container)
            # For lazy decoding, the decoder must outlive the file.
            jpeg_decoder = av.CodecContext.create("mjpeg", "r")
            jpeg_decoder.thread_count = 1
            jpeg_decoder.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}

            def render(item: av.VideoFrame | av.Packet[Any], time_s: float, scale: float) -> Image:
                try:
                    decoded = jpeg_decoder.decode(item)[0] if isinstance(item, av.Packet) else item
                    return fit(self._upright(decoded, reformatters[scale], scale), _scaled(self.size, scale))
                except (av.FFmpegError, IndexError) as error:
                    raise self._damaged(self.origin_s + time_s) from error

            last = None
            items = (
                self._assign_times(self._demux(container, stream), container, stream)
                if self._decodes_lazily
                else deinterlace_frames(
                    self._assign_times(self._decode(container, stream), container, stream)
                )
            )
            for item, time_s, length_s in items:
                render_at = partial(render, item, time_s)
                last = Picture(max(time_s, 0.0), length_s, partial(render_at, 1.0), partial(render_at, small))
                yield last
            if last:
                # With reordered frames, an MP4's last one carries another's length.
                left_s = _start_s(stream) + _length_s(stream) - self.origin_s - last.time_s
                exact = container.format.name.startswith("mov") and left_s > 0
                self.last_frame_s = (last.time_s, left_s if exact else last.length_s)

    def _assign_times[Item: (av.VideoFrame, av.Packet[Any])](
        self, items: Iterable[Item], container: InputContainer, stream: av.VideoStream
    ) -> Iterator[TimedItem[Item]]:
        unit_s = float(stream.time_base or 0)
        # These store decoding times only. FFmpeg's guesses at presentation times are late or out of order.
        uses_dts = container.format.name in ("avi", "asf")

        def get_timestamp_s(item: Item) -> float | None:
            if not uses_dts:
                return None if item.pts is None else item.pts * unit_s
            return None if item.dts is None else item.dts * unit_s - stream.cctx.reorder_depth / self.fps

        return TimestampRepairer[Item](self.origin_s).repair(
            (item, get_timestamp_s(item), (item.duration or 0) * unit_s or 1 / self.fps) for item in items
        )

    def _picture_stream(self, container: InputContainer) -> av.VideoStream:
        stills = Disposition.attached_pic | Disposition.timed_thumbnails
        streams = [stream for stream in container.streams.video if not stream.disposition & stills]
        if not streams:
            raise SourceError(f"{self.path} holds no video.")
        stream = max(streams, key=lambda stream: bool(stream.disposition & Disposition.default))
        if (decoder := stream.cctx) is None:
            raise SourceError(f"{self.path} uses a video codec that cannot be decoded here.")
        # Threads cost CPU in all, and are worth it only where one core cannot keep up.
        decoder.thread_type = "AUTO"
        decoder.thread_count = 2 if decoder.width * decoder.height > _FULL_HD_PIXELS else 1
        decoder.options = {"max_pixels": str(2 * MAX_VIDEO_PIXELS)}
        return stream

    def _demux(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet[Any]]:
        reached_s = 0.0
        try:
            for packet in container.demux():
                if packet.pts is not None and packet.time_base:
                    reached_s = max(
                        reached_s, float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    )
                if packet.size and packet.stream_index == stream.index:
                    yield packet
        except av.FFmpegError as error:
            raise self._damaged(reached_s) from error
        # FFmpeg takes a file that was cut off for one that ended.
        stated_s = _stated_length_s(container, stream)
        if stated_s and reached_s < stated_s - max(0.25, 3 / self.fps):
            raise SourceError(f"{self.path} is cut off: it ends after {reached_s:.1f} of {stated_s:.1f} s.")

    def _decode(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        reached_s: float | None = None
        for packet in _then_flush(self._demux(container, stream)):
            try:
                frames = stream.decode(packet)
            except av.FFmpegError as error:
                if reached_s is None:
                    continue  # a recording may begin between two key frames
                raise self._damaged(reached_s) from error
            for frame in frames:
                reached_s = float((frame.pts or 0) * (stream.time_base or 0))
                yield frame

    def _upright(self, frame: av.VideoFrame, reformatter: VideoReformatter, scale: float = 1.0) -> Image:
        stored = Size(round(frame.width * self._pixel_aspect) or 1, frame.height)
        self._check_size(stored)
        hdr = frame.color_trc in HDR_TRANSFERS
        is_untagged_hd = frame.colorspace == COLORSPACE_UNSPECIFIED and is_high_definition(
            Size(frame.width, frame.height)
        )
        inferred_matrix = Colorspace.BT2020 if hdr else Colorspace.ITU709
        image: Image = reformatter.reformat(
            frame,
            *_scaled(stored, scale),
            "bgr48le" if hdr else "bgr24",
            src_colorspace=inferred_matrix if is_untagged_hd else None,
            interpolation="AREA" if scale < 1 else None,
            threads=1,
        ).to_ndarray()
        if hdr:
            image = tone_map(image, frame.color_trc)
        return np.ascontiguousarray(self._turn.apply(image))

    def _check_size(self, size: Size) -> None:
        if size.width * size.height > MAX_VIDEO_PIXELS:
            raise SourceError(f"{self.path} is {size.width}×{size.height}; the limit for video is 8192×4320.")

    def _damaged(self, time_s: float) -> SourceError:
        return SourceError(f"{self.path} is damaged at {max(time_s - self.origin_s, 0):.1f} s.")


class _Turn(NamedTuple):
    """Any of the eight ways to rotate and mirror."""

    transpose: bool = False
    flip_across: bool = False
    flip_down: bool = False

    def apply(self, image: Image) -> Image:
        if self.transpose:
            image = cv2.transpose(image)
        if self.flip_across or self.flip_down:
            image = cv2.flip(image, -1 if self.flip_across and self.flip_down else int(self.flip_across))
        return image


def _scaled(size: Size, scale: float) -> Size:
    return Size(*(round(side * scale) or 1 for side in size))


def _turn_of(frame: av.VideoFrame) -> _Turn:
    # frame.rotation would lose the mirroring.
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return _Turn()
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()  # x' = ax + cy, y' = bx + dy
    return _Turn(True, c < 0, b < 0) if abs(b) > abs(a) else _Turn(False, a < 0, d < 0)


def _stated_length_s(container: InputContainer, stream: av.VideoStream) -> float | None:
    """What the header promises. Other containers' lengths are estimates."""
    if container.format.name.startswith("mov"):
        return _length_s(stream)
    if container.format.name.startswith("matroska"):
        return (container.duration or 0) / av.time_base
    return None


def _length_s(stream: av.stream.Stream) -> float:
    return float((stream.duration or 0) * (stream.time_base or 0))


def _start_s(stream: av.stream.Stream) -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def _then_flush(packets: Iterator[av.Packet[Any]]) -> Iterator[av.Packet[Any] | None]:
    yield from packets
    yield None

"""The one picture track of an output file."""

import math
from fractions import Fraction
from typing import Any

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import (
    ColorPrimaries,
    ColorRange,
    ColorTrc,
)
from numpy.typing import NDArray

from shroudcam.media.sizes import fit
from shroudcam.media.video_colors import is_high_definition
from shroudcam.values import Frame, Image, Size

# Neither setting reorders frames, which PictureTrack relies on.
_OPTIONS = {
    "libx264": {"preset": "superfast", "crf": "23", "bf": "0", "x264-params": "mbtree=1:rc-lookahead=10"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "24", "b": "0", "lag-in-frames": "0"},
}
_MIN_AVI_VARIABLE_RATE = 200  # ticks per second; a tick without a frame takes 24 bytes
_MAX_AVI_GAP_TICKS = 50_000  # the muxer refuses more than 60,000 ticks without a frame
_PACK_BYTES = 2048  # of an MPEG program stream
_AVCOL_SPC_BT709 = 1
_BT709, _BT601 = (0.2126, 0.0722), (0.299, 0.114)  # the shares of red and of blue in brightness


class PictureTrack:
    """Keeps each frame's own time. A frame lasts until the next, so one is always held back."""

    def __init__(
        self,
        container: OutputContainer,
        codec: str,
        size: Size,
        fps: float,
        *,
        state_colours: bool = True,
        is_variable_rate: bool = False,
    ) -> None:
        self._container, self._size, self._fps = container, size, fps
        rate = Fraction(fps).limit_denominator(1001)
        # AVI has no timestamps, only a slot for every tick; most of the others count milliseconds.
        self._is_avi = container.format.name == "avi"
        avi_rate = rate * (math.ceil(_MIN_AVI_VARIABLE_RATE / rate) if is_variable_rate else 1)
        ticks = {"avi": 1 / avi_rate, "mp4": Fraction(1, 90000), "mov": Fraction(1, 90000)}
        self._tick = ticks.get(container.format.name, Fraction(1, 1000))
        self._encoder = (
            _Jpeg(container, size, rate)
            if codec == "mjpeg"
            else _Yuv(container, codec, size, rate, self._tick, state_colours)
        )
        self._encoder.stream.time_base = self._tick
        self._last_pts = -1
        self._last_avi_image: Image | None = None
        self._held: av.Packet[Any] | None = None

    def write(self, frame: Frame) -> None:
        # AVI cannot start a track late: the muxer would move every frame forward, instead of only the first.
        time_s = 0.0 if self._is_avi and self._last_pts < 0 else frame.time_s
        self._encode_image(fit(frame.image_bgr, self._size), round(time_s / self._tick))

    def finish(self, last_length_s: float | None = None) -> None:
        length_s = last_length_s or 1 / self._fps
        end_pts = self._last_pts + max(1, round(length_s / self._tick))
        if self._last_avi_image is not None and length_s > 2 / self._fps:  # AVI stores no durations
            self._encode_image(self._last_avi_image, end_pts - 1)
        self._mux(self._encoder.flush())
        self._release(end_pts)

    def _encode_image(self, image: Image, pts: int) -> None:
        if self._last_avi_image is not None:
            for repeat_pts in range(self._last_pts + _MAX_AVI_GAP_TICKS, pts, _MAX_AVI_GAP_TICKS):
                self._mux(self._encoder.encode(self._last_avi_image, repeat_pts))
        self._last_avi_image = image if self._is_avi else None
        self._last_pts = max(pts, self._last_pts + 1)
        self._mux(self._encoder.encode(image, self._last_pts))

    def _mux(self, packets: list[av.Packet[Any]]) -> None:
        for packet in packets:
            if self._container.format.name == "vob":
                packet = _pad_to_pack_size(packet)
            self._release(packet.pts or 0)
            packet.stream, packet.time_base = self._encoder.stream, self._tick
            self._held = packet

    def _release(self, until_pts: int) -> None:
        packet, self._held = self._held, None
        if packet is not None:
            packet.duration = until_pts - (packet.pts or 0)
            self._container.mux(packet)


class _Jpeg:
    """Near lossless, for less CPU than H.264 or a lossless codec takes."""

    def __init__(self, container: OutputContainer, size: Size, rate: Fraction) -> None:
        self.stream = container.add_mux_stream("mjpeg", rate, width=size.width, height=size.height)

    def encode(self, image: Image, pts: int) -> list[av.Packet[Any]]:
        packet: av.Packet[Any] = av.Packet(
            cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
        )
        packet.pts = packet.dts = pts
        packet.is_keyframe = True
        return [packet]

    def flush(self) -> list[av.Packet[Any]]:
        return []


class _Yuv:
    """4:2:0 in 8 bits, which every player takes."""

    def __init__(
        self,
        container: OutputContainer,
        codec: str,
        size: Size,
        rate: Fraction,
        tick: Fraction,
        state_colours: bool,
    ) -> None:
        stream = container.add_stream(codec, rate, dict(_OPTIONS[codec]))
        assert isinstance(stream, av.VideoStream)
        self.stream, encoder = stream, stream.cctx
        self._padding = (size.width % 2, size.height % 2)
        encoder.width, encoder.height = size.width + self._padding[0], size.height + self._padding[1]
        encoder.pix_fmt, encoder.thread_count = "yuv420p", 1
        encoder.time_base = self._tick = tick
        encoder.color_range = ColorRange.MPEG
        # Players guess differently at a file that names no matrix. Undoing our own guess, and naming
        # none either, makes each of them show the output as it showed the input.
        self._matrix = _bgr_to_yuv(*(_BT709 if state_colours or is_high_definition(size) else _BT601))
        if state_colours:
            encoder.colorspace = _AVCOL_SPC_BT709
            encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709

    def encode(self, image: Image, pts: int) -> list[av.Packet[Any]]:
        if any(self._padding):
            image = cv2.copyMakeBorder(image, 0, self._padding[1], 0, self._padding[0], cv2.BORDER_REPLICATE)
        # A third of the CPU of FFmpeg's exact conversion; its fast one darkens the picture.
        yuv = cv2.transform(image, self._matrix)
        _, u, v = cv2.split(cv2.resize(yuv, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        planes: Image = np.concatenate([plane.ravel() for plane in (cv2.extractChannel(yuv, 0), u, v)])
        frame = av.VideoFrame.from_numpy_buffer(planes.reshape(-1, image.shape[1]), "yuv420p")
        frame.pts, frame.time_base = pts, self._tick
        return self.stream.encode(frame)

    def flush(self) -> list[av.Packet[Any]]:
        return self.stream.encode(None)


def _pad_to_pack_size(packet: av.Packet[Any]) -> av.Packet[Any]:
    """Append H.264 filler data. A program stream has one timestamp per pack, so frames must not share one."""
    if packet.size >= _PACK_BYTES:
        return packet
    filler = b"\0\0\1\x0c" + b"\xff" * (_PACK_BYTES - packet.size) + b"\x80"
    padded: av.Packet[Any] = av.Packet(bytes(packet) + filler)
    padded.pts, padded.dts, padded.is_keyframe = packet.pts, packet.dts, packet.is_keyframe
    return padded


def _bgr_to_yuv(red: float, blue: float) -> NDArray[Any]:
    """An affine map into video's limited range."""
    luma = np.array([blue, 1 - red - blue, red])
    rows = [219 * luma, 112 * ((1, 0, 0) - luma) / (1 - blue), 112 * ((0, 0, 1) - luma) / (1 - red)]
    return np.column_stack([np.array(rows) / 255, (16, 128, 128)])

"""Carry a file's sound over to its filtered copy, and nothing else of it."""

import math
import re
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer, OutputContainer
from av.filter import Graph
from av.stream import Disposition

from shroudcam.media.containers import open_container, read_packet_times
from shroudcam.media.formats import VideoFormat
from shroudcam.media.ports import SourceError
from shroudcam.media.timestamps import TimedItem, TimestampRepairer

_RATE = 48000  # every encoder that we use takes it
_SURROUND_ENCODERS = ("aac", "libopus")
_BITS_PER_CHANNEL = 80_000
_PROBE_PACKET_COUNT = 200
_MAX_AVI_OFFSET_S = 0.02  # between a packet's timestamp and the time at which AVI would play it


class SoundTracks:
    def __init__(
        self,
        path: Path,
        source: InputContainer,
        origin_s: float,
        output: OutputContainer,
        target: VideoFormat,
        *,
        drop_unreadable: bool = False,
    ) -> None:
        """Raise SourceError for an audio track that cannot be decoded, unless `drop_unreadable` is set."""
        self._path = path
        self.dropped_tracks: list[str] = []  # descriptions, such as "audio track 2 (fra)"
        self._tracks: dict[int, _Copy | _Transcode] = {}
        for number, stream in enumerate(source.streams.audio, start=1):
            if (
                (decoder := stream.cctx) is None
                or not decoder.sample_rate
                or _fails_to_decode(path, stream.index)
            ):
                description = _describe_track(stream, number)
                if not drop_unreadable:
                    raise SourceError(
                        f"Cannot decode {description} of {path}. "
                        "Pass --drop-unreadable-audio to filter the video without that track."
                    )
                self.dropped_tracks.append(description)
                continue
            # Transport streams frame their AAC in a way that only some other containers take.
            reframed = decoder.codec.canonical_name == "aac" and not decoder.extradata
            copied = decoder.codec.canonical_name in target.copied_audio and not reframed
            if copied and not target.has_timestamps:
                copied = _is_contiguous(read_packet_times(path, stream.index), origin_s)
            track = (_Copy if copied else _Transcode)(stream, origin_s, output, target)
            track.stream.metadata.clear()
            if language := _get_language(stream):
                track.stream.metadata["language"] = language
            track.stream.disposition = stream.disposition & Disposition.default
            self._tracks[stream.index] = track
        self._packets = source.demux(tuple(self._tracks)) if self._tracks else iter(())
        self._output = output
        self._reached_s = -math.inf

    def advance(self, until_s: float) -> None:
        """Keeping pace with the picture spares the muxer from holding either in memory."""
        while self._reached_s <= until_s:
            try:
                packet = next(self._packets, None)
                if packet is None:
                    return
                if not packet.size:
                    continue
                track = self._tracks[packet.stream_index]
                ready = track.convert(packet)
            except av.FFmpegError as error:
                at_s = max(self._reached_s, 0)
                raise SourceError(f"The sound of {self._path} is damaged at {at_s:.1f} s.") from error
            self._output.mux(ready)
            self._reached_s = track.time_s

    def finish(self) -> None:
        self.advance(math.inf)
        for track in self._tracks.values():
            self._output.mux(track.flush())


def _get_language(stream: av.AudioStream) -> str | None:
    """Return the ISO 639-2 code. Any other value of the tag is free text, which is not copied."""
    language = stream.metadata.get("language", "")
    return language if re.fullmatch("[a-z]{3}", language) else None


def _describe_track(stream: av.AudioStream, number: int) -> str:
    language = _get_language(stream)
    suffix = "" if language in (None, "und") else f", language {language}"
    return f"audio track {number} (stream {stream.index}{suffix})"


def _fails_to_decode(path: Path, stream_index: int) -> bool:
    """Whether the decoder rejects a track's first packets and returns no frame, as for a mislabeled codec."""
    has_error = False
    with open_container(path) as container:
        for packet in islice(container.demux(stream_index), _PROBE_PACKET_COUNT):
            try:
                if packet.decode():
                    return False
            except av.FFmpegError:
                has_error = True
    return has_error


def _is_contiguous(packet_times: list[tuple[float, float]], start_s: float) -> bool:
    """Whether playing the packets back to back from `start_s` matches their timestamps."""
    for timestamp_s, duration_s in packet_times:
        if abs(timestamp_s - start_s) > _MAX_AVI_OFFSET_S:
            return False
        start_s += duration_s
    return True


class _Copy:
    def __init__(
        self, source: av.AudioStream, origin_s: float, output: OutputContainer, target: VideoFormat
    ) -> None:
        self.stream = output.add_stream_from_template(source)
        self.time_s = 0.0
        self._repairer = TimestampRepairer[av.Packet[Any]](origin_s, is_audio=True)
        self._unit = Fraction(1, source.cctx.sample_rate)
        self._frame_duration_s = float(source.cctx.frame_size * self._unit)  # 0 if it varies
        # A decoder warms up on sound from before the start. Where a container cannot mark it as such,
        # the muxer would delay the picture to make room.
        opus_s = 0.0075 if source.cctx.codec.canonical_name == "opus" else 0.0
        self._lead_in_s = 0.05 if target.muxer in ("mp4", "mov", "3gp") else opus_s
        if source.cctx.initial_padding * self._unit > self._lead_in_s:  # left out, so not to be skipped
            self.stream.cctx.initial_padding = 0

    def convert(self, packet: av.Packet[Any]) -> list[av.Packet[Any]]:
        unit_s = float(packet.time_base or 0)
        duration_s = (packet.duration or 0) * unit_s
        # Containers omit the duration, or round it to their time base.
        if self._frame_duration_s and (not duration_s or abs(duration_s - self._frame_duration_s) < unit_s):
            duration_s = self._frame_duration_s
        timestamp_s = None if packet.pts is None else packet.pts * unit_s
        return self._retime_packets(self._repairer.push(packet, timestamp_s, duration_s))

    def flush(self) -> list[av.Packet[Any]]:
        return self._retime_packets(self._repairer.flush())

    def _retime_packets(self, packets: list[TimedItem[av.Packet[Any]]]) -> list[av.Packet[Any]]:
        ready = []
        for packet, time_s, duration_s in packets:
            self.time_s = time_s
            # Trimming often only hides sound behind an edit list; what was cut must not come back.
            if time_s < -self._lead_in_s - 1e-6 or (packet.is_discard and time_s > 0):
                continue
            packet.stream, packet.time_base = self.stream, self._unit
            packet.pts = packet.dts = round(time_s / self._unit)
            packet.duration = round(duration_s / self._unit)
            ready.append(packet)
        return ready


class _Transcode:
    def __init__(
        self, source: av.AudioStream, origin_s: float, output: OutputContainer, target: VideoFormat
    ) -> None:
        surround = source.cctx.channels >= 6 and target.audio_encoder in _SURROUND_ENCODERS
        layout = "5.1" if surround else "mono" if source.cctx.channels == 1 else "stereo"
        stream = output.add_stream(target.audio_encoder, _RATE, layout=layout)
        assert isinstance(stream, av.AudioStream)
        stream.cctx.bit_rate = _BITS_PER_CHANNEL * stream.cctx.channels
        self.stream = stream
        self.time_s = 0.0
        self._source = source
        self._repairer = TimestampRepairer[av.AudioFrame](origin_s, is_audio=True)
        self._needs_gap_filling = not target.has_timestamps
        self._gap_filler: Graph | None = None
        self._resampler = av.AudioResampler()
        self._input_shape: tuple[str, str, int] | None = None

    def convert(self, packet: av.Packet[Any] | None) -> list[av.Packet[Any]]:
        try:
            frames = self._source.decode(packet)
        except av.InvalidDataError:
            if self._input_shape:
                raise
            return []  # a recording may begin in the middle of a packet
        ready = []
        for frame in frames:
            timestamp_s = None if frame.pts is None else float(frame.pts * (self._source.time_base or 0))
            ready += self._repairer.push(frame, timestamp_s, frame.samples / frame.sample_rate)
        return self._encode_frames(ready)

    def flush(self) -> list[av.Packet[Any]]:
        packets = [*self.convert(None), *self._encode_frames(self._repairer.flush()), *self._encode(None)]
        if self._gap_filler:
            packets += (packet for part in self._fill_gaps(None) for packet in self.stream.encode(part))
        return [*packets, *self.stream.encode(None)]

    def _encode_frames(self, frames: list[TimedItem[av.AudioFrame]]) -> list[av.Packet[Any]]:
        ready = []
        for frame, time_s, _ in frames:
            self.time_s = time_s
            if time_s < -1e-3:
                continue
            frame.pts, frame.time_base = round(time_s * frame.sample_rate), Fraction(1, frame.sample_rate)
            # Broadcasts change between stereo and surround as they go, and a resampler cannot.
            if (shape := (frame.format.name, frame.layout.name, frame.sample_rate)) != self._input_shape:
                self._input_shape = shape
                self._resampler = av.AudioResampler(self.stream.cctx.format, self.stream.cctx.layout, _RATE)
            ready += self._encode(frame)
        return ready

    def _encode(self, frame: av.AudioFrame | None) -> list[av.Packet[Any]]:
        parts = [part for part in self._resampler.resample(frame) if part is not None]
        if self._needs_gap_filling:
            parts = [filled for part in parts for filled in self._fill_gaps(part)]
        return [packet for part in parts for packet in self.stream.encode(part)]

    def _fill_gaps(self, frame: av.AudioFrame | None) -> list[av.AudioFrame]:
        """Insert silence for a late start or a gap, and cut the encoder's delay from the start."""
        if self._gap_filler is None:
            options = (
                f"async=1:min_hard_comp={_MAX_AVI_OFFSET_S}:first_pts={self.stream.cctx.initial_padding}"
            )
            graph = self._gap_filler = Graph()
            graph.link_nodes(
                graph.add_abuffer(frame, time_base=Fraction(1, _RATE)),
                graph.add("aresample", options),
                graph.add("abuffersink"),
            ).configure()
        self._gap_filler.push(frame)
        frames = []
        with suppress(av.BlockingIOError, av.EOFError):
            while isinstance(filled := self._gap_filler.pull(), av.AudioFrame):
                frames.append(filled)
        return frames

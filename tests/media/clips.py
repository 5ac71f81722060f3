"""Small clips made on the spot, and ways to look at a result that do not use our reader."""

from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import Interpolation

from shroudcam.media.video_reader import VideoReader
from shroudcam.media.video_writer import VideoWriter

RED, GREEN, BLUE, WHITE = (0, 0, 255), (0, 255, 0), (255, 0, 0), (255, 255, 255)
MILLISECOND = Fraction(1, 1000)
RATE = 48000
BEEP_AT_S = 0.5


def card(width=96, height=64):
    """No two of its rotations and mirror images are alike."""
    image = np.full((height, width, 3), WHITE, np.uint8)
    image[: height // 2, : width // 2] = RED
    image[: height // 2, width // 2 :] = GREEN
    image[height // 2 :, : width // 2] = BLUE
    return image


def corners(image):
    return image[[4, 4, -5, -5], [4, -5, 4, -5]].astype(int)


def alike(image, expected, tolerance=8):
    return image.shape == expected.shape and np.abs(corners(image) - corners(expected)).max() <= tolerance


def steady(count=25, fps=25):
    return [index / fps for index in range(count)]


def add_video(container, image, codec="libx264", pix_fmt="yuv420p", **attributes):
    stream = container.add_stream(codec, 25, width=image.shape[1], height=image.shape[0], pix_fmt=pix_fmt)
    stream.cctx.time_base = MILLISECOND
    for name, value in attributes.items():
        setattr(stream.cctx, name, value)
    return stream


def encode_video(stream, image, times_s, **conversion):
    packets, conversion["interpolation"] = [], Interpolation.BILINEAR | Interpolation.ACCURATE_RND
    for time_s in times_s:
        frame = av.VideoFrame.from_ndarray(image, "bgr24").reformat(format=stream.cctx.pix_fmt, **conversion)
        frame.pts, frame.time_base = round(time_s * 1000), MILLISECOND
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def encode_beep(stream, start_s=0.0, end_s=1.0):
    """Silence, with a beep at BEEP_AT_S on the file's clock."""
    times_s = np.arange(round(start_s * RATE), round(end_s * RATE)) / RATE
    wave = np.sin(times_s * 2 * np.pi * 1000) * 20000 * ((times_s >= BEEP_AT_S) & (times_s < BEEP_AT_S + 0.1))
    frame = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], "s16", "mono")
    frame.sample_rate, frame.pts, frame.time_base = RATE, round(start_s * RATE), Fraction(1, RATE)
    return stream.encode(frame) + stream.encode(None)


def make_clip(
    path, image=None, times_s=None, *, sound=(), sound_from_s=0.0, prepare=None, options=None, **video
):
    """The sound tracks come first, which has made other tools copy the wrong stream."""
    image = card() if image is None else image
    with av.open(str(path), "w", container_options=options) as container:
        tracks = [container.add_stream(codec, RATE, layout="mono") for codec in sound]
        stream = add_video(container, image, **video)
        packets = (prepare(container, stream) if prepare else None) or []
        container.start_encoding()
        packets += encode_video(stream, image, times_s or steady())
        for track in tracks:
            packets += encode_beep(track, sound_from_s)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def copy(source, output, **options):
    reader = VideoReader(source)
    with VideoWriter(output, reader, **options) as writer:
        for frame in reader.frames():
            writer.write(frame)
    return output


def decoded(path):
    with av.open(str(path)) as container:
        # AVI and ASF store decoding times only, and FFmpeg's guess at the presentation time is a frame late.
        uses_dts = container.format.name in ("avi", "asf")
        return [
            (float(frame.dts * frame.time_base) if uses_dts else frame.time, frame.to_ndarray(format="bgr24"))
            for frame in container.decode(video=0)
        ]


def stream_types(path):
    with av.open(str(path)) as container:
        return [stream.type for stream in container.streams]


def beep_after_first_frame_s(path, track=0):
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("flt", "mono")
        for frame in container.decode(audio=track):
            loud = np.flatnonzero(np.abs(resampler.resample(frame)[0].to_ndarray()[0]) > 0.2)
            if loud.size:
                return frame.time + loud[0] / frame.sample_rate - decoded(path)[0][0]
    return None

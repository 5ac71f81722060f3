"""Interlacing, color conventions, the choice of codec, and audio that cannot be decoded."""

import struct

import av
import cv2
import numpy as np
import pytest

from shroudcam.media.playback import Playback
from shroudcam.media.ports import SourceError
from shroudcam.media.video_reader import VideoReader
from tests.media.clips import add_video, alike, card, copy, decoded, encode_video, make_clip, steady

BAR_STEP_PX = 6  # per field


def draw_bar(field_index):
    image = np.full((64, 192, 3), 30, np.uint8)
    image[:, field_index * BAR_STEP_PX :][:, :20] = (60, 200, 220)
    return image


def make_interlaced_clip(path, field_order):
    with av.open(str(path), "w") as container:
        options = {"x264-params": f"{field_order}=1", "crf": "10"}
        stream = container.add_stream("libx264", 25, options, width=192, height=64)
        stream.cctx.flags |= av.codec.context.Flags.interlaced_dct
        stream.cctx.colorspace = 1
        graph = av.filter.Graph()
        graph.link_nodes(
            graph.add_buffer(width=192, height=64, format="yuv420p", time_base=av.AVRational(1, 25)),
            graph.add("setfield", field_order),
            graph.add("buffersink"),
        ).configure()
        for index in range(12):
            image, second_rows = draw_bar(2 * index), np.s_[int(field_order == "tff") :: 2]
            image[second_rows] = draw_bar(2 * index + 1)[second_rows]
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts = index
            graph.vpush(frame.reformat(format="yuv420p", dst_colorspace="ITU709"))
            container.mux(stream.encode(graph.vpull()))
        container.mux(stream.encode(None))
    return path


def measure_combing(image):
    return np.abs(np.diff(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(int), axis=0)).mean()


@pytest.mark.parametrize("field_order", ["tff", "bff"])
@pytest.mark.parametrize("suffix", [".mp4", ".ts"])
def test_reader_deinterlaces_to_first_field_with_same_times(tmp_path, suffix, field_order):
    path = make_interlaced_clip(tmp_path / f"in{suffix}", field_order)
    assert min(measure_combing(image) for _, image in decoded(path)) > 5
    frames = list(VideoReader(path).frames())
    assert [frame.time_s for frame in frames] == pytest.approx(steady(12))
    for index, frame in enumerate(frames[1:-1], start=1):
        assert measure_combing(frame.image_bgr) < 1
        assert np.argmax(frame.image_bgr[31, :, 1] > 130) == pytest.approx(2 * index * BAR_STEP_PX, abs=1)
        assert frame.image_bgr[31, 2 * index * BAR_STEP_PX + 12] == pytest.approx((60, 200, 220), abs=6)


def test_playback_deinterlaces(tmp_path):
    playback = Playback(make_interlaced_clip(tmp_path / "in.mp4", "tff"))
    assert measure_combing(playback.read(timeout_s=5).frame.image_bgr) < 1
    playback.close()


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
@pytest.mark.parametrize(("size", "matrix"), [((1280, 720), "ITU709"), ((720, 576), "ITU601")])
def test_reader_infers_matrix_of_untagged_video_from_size(tmp_path, size, matrix, suffix):
    image = card(*size) // 4 * 3 + 30
    with av.open(str(tmp_path / "in.mp4"), "w") as container:
        container.mux(encode_video(add_video(container, image), image, [0], dst_colorspace=matrix))
    reader = VideoReader(tmp_path / "in.mp4")
    assert not reader.states_colours
    assert alike(next(reader.frames()).image_bgr, image, tolerance=4)
    output = copy(reader.path, tmp_path / f"out{suffix}")
    assert alike(next(VideoReader(output).frames()).image_bgr, image, tolerance=6)


def add_dolby_vision_record(path, profile, compatibility_id):
    """Insert a dvcC box into the sample entry of an MP4 whose moov box comes last."""
    box = struct.pack(">I4sBBHB19x", 32, b"dvcC", 1, 0, profile << 9 | 0b1101, compatibility_id << 4)
    data = bytearray(path.read_bytes())
    offset = data.rindex(b"moov")
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        offset = data.index(name, offset)
        data[offset - 4 : offset] = (int.from_bytes(data[offset - 4 : offset]) + len(box)).to_bytes(4)
    offset = data.index(b"avcC", offset) - 4
    path.write_bytes(data[:offset] + box + data[offset:])
    return path


def test_reader_refuses_dolby_vision_without_compatible_base_layer(tmp_path):
    assert VideoReader(add_dolby_vision_record(make_clip(tmp_path / "8.mp4"), 8, 4)).size == (96, 64)
    with pytest.raises(SourceError, match=r"Dolby Vision.*Export"):
        VideoReader(add_dolby_vision_record(make_clip(tmp_path / "5.mp4"), 5, 0))


@pytest.mark.parametrize(
    ("codec", "pix_fmt", "expected"),
    [
        ("libx264", "yuv420p", "h264"),
        ("libvpx-vp9", "yuv420p", "h264"),
        ("mpeg4", "yuv420p", "h264"),
        ("mjpeg", "yuvj420p", "mjpeg"),
        ("ffv1", "yuv420p", "mjpeg"),
        ("rawvideo", "yuv420p", "mjpeg"),
        ("prores", "yuv422p10le", "mjpeg"),
    ],
)
def test_writer_selects_mkv_codec_by_source_codec(tmp_path, codec, pix_fmt, expected):
    output = copy(make_clip(tmp_path / "in.mkv", codec=codec, pix_fmt=pix_fmt), tmp_path / "out.mkv")
    with av.open(str(output)) as container:
        assert container.streams.video[0].cctx.name == expected


def test_writer_keeps_h264_at_similar_size(tmp_path):
    texture = cv2.resize(np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8), (320, 192))
    with av.open(str(source := tmp_path / "in.mkv"), "w") as container:
        stream = container.add_stream("libx264", 25, width=320, height=192)
        for shift in range(50):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(texture, shift, axis=1), "bgr24")))
        container.mux(stream.encode(None))
    assert 0.5 < copy(source, tmp_path / "out.mkv").stat().st_size / source.stat().st_size < 2

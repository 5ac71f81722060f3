from fractions import Fraction

import av
import numpy as np
import pytest

from shroudcam.media.ports import SourceError
from shroudcam.media.video_reader import VideoReader
from tests.media.clips import add_video, alike, card, encode_video, make_clip, steady


def first_image(path):
    return next(VideoReader(path).frames()).image_bgr


def test_facts_and_independent_passes(tmp_path):
    reader = VideoReader(make_clip(tmp_path / "фильм: 1 %d.MP4"))
    assert (reader.size, reader.fps, reader.duration_s) == (
        (96, 64),
        pytest.approx(25, rel=0.05),
        pytest.approx(1, abs=0.04),
    )
    pairs = list(zip(reader.frames(), reader.frames(), strict=True))
    assert [one.time_s for one, _ in pairs] == [other.time_s for _, other in pairs] == pytest.approx(steady())


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_rotated_and_mirrored_clips_are_upright(tmp_path, quarters, mirrored):
    path = make_clip(
        tmp_path / "phone.mp4",
        prepare=lambda _, stream: stream.set_display_rotation(90 * quarters, hflip=mirrored),
    )
    expected = np.rot90(card(), quarters)[:, :: -1 if mirrored else 1]
    assert alike(first_image(path), expected)
    assert VideoReader(path).size == expected.shape[1::-1]


@pytest.mark.parametrize(("matrix", "tag"), [("ITU601", 6), ("ITU709", 1)])
@pytest.mark.parametrize("levels", [1, 2], ids=["limited", "full"])
@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv420p10le"])
def test_colours_follow_the_matrix_and_range(tmp_path, matrix, tag, levels, pix_fmt):
    image = card() // 4 * 3 + 30  # pure colours would hide an error by clipping
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = add_video(container, image, "ffv1", pix_fmt, colorspace=tag, color_range=levels)
        container.mux(encode_video(stream, image, [0], dst_colorspace=matrix, dst_color_range=levels))
    assert alike(first_image(tmp_path / "a.mkv"), image, tolerance=4)


@pytest.mark.parametrize(
    ("transfer", "grey", "white"), [(18, 0.38, 0.75), (16, 0.38, 0.58)], ids=["HLG", "PQ"]
)
def test_hdr_reference_levels_land_where_sdr_has_them(tmp_path, transfer, grey, white):
    image = np.zeros((64, 96, 3), np.uint8)
    image[:, :32], image[:, 32:64], image[:, 64:] = round(grey * 255), round(white * 255), 255
    path = make_clip(tmp_path / "a.mkv", image, [0], codec="ffv1", pix_fmt="yuv420p10le", color_trc=transfer)
    shown_grey, shown_white, peak = first_image(path)[32, [16, 48, 80], 1]
    assert 100 < shown_grey < 125 and 215 < shown_white < 240 and peak > 245


@pytest.mark.parametrize("transfer", [18, 16], ids=["HLG", "PQ"])
def test_a_bright_hdr_orange_does_not_turn_yellow(tmp_path, transfer):
    image = np.full((64, 96, 3), (140, 200, 225), np.uint8)
    path = make_clip(tmp_path / "a.mkv", image, [0], codec="ffv1", pix_fmt="yuv420p10le", color_trc=transfer)
    blue, green, red = first_image(path)[32, 48]
    assert red > 235 and blue < green < 0.75 * red


def test_a_glance_at_a_large_picture_is_small_and_the_same_way_up(tmp_path):
    path = make_clip(
        tmp_path / "a.mp4", card(2560, 1440), [0], prepare=lambda _, one: one.set_display_rotation(90)
    )
    (picture,) = VideoReader(path).pictures()
    assert picture.render().shape == (2560, 1440, 3)
    assert alike(picture.glance(), picture.render()[::5, ::5])


def test_wide_pixels_become_square(tmp_path):
    assert alike(first_image(make_clip(tmp_path / "a.mp4", sample_aspect_ratio=Fraction(2))), card(192, 64))


def test_a_webm_without_a_duration(tmp_path):
    reader = VideoReader(make_clip(tmp_path / "a.webm", codec="libvpx", options={"live": "1"}))
    assert reader.duration_s is None
    assert len(list(reader.frames())) == 25


def test_joined_recordings_keep_one_size_and_rising_times(tmp_path):
    parts = [make_clip(tmp_path / f"{width}.ts", card(width, width * 2 // 3)) for width in (96, 192)]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    reader = VideoReader(tmp_path / "both.ts")
    frames = list(reader.frames())
    assert [frame.time_s for frame in frames] == pytest.approx(steady(50), abs=0.045)
    assert all(alike(frame.image_bgr, card(*reader.size)) for frame in frames)


@pytest.mark.parametrize(
    ("name", "options"), [("a.mkv", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mp4", {})]
)
def test_a_file_that_was_cut_off_is_refused(tmp_path, name, options):
    noise = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)
    path = make_clip(tmp_path / name, noise, options=options, gop_size=1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(SourceError, match=r"cut off|damaged"):
        list(VideoReader(path).frames())


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no file"), (b"", "empty"), (b"hello " * 99, "not a video")]
)
def test_what_is_no_video_is_named_as_such(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(SourceError, match=cause):
        VideoReader(tmp_path / "a.mp4")


@pytest.mark.parametrize(
    ("name", "playlist"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_opens_nothing_else(tmp_path, name, playlist):
    make_clip(tmp_path / "other.ts")
    (tmp_path / name).write_text(playlist)
    with av.open(str(tmp_path / name)) as unguarded:
        assert unguarded.streams.video, "FFmpeg alone would follow it"
    with pytest.raises(SourceError, match="not a video"):
        VideoReader(tmp_path / name)


def test_an_oversized_picture_is_refused_at_once(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"YUV4MPEG2 W8200 H4400 F25:1 C420jpeg\nFRAME\n")
    with pytest.raises(SourceError, match="limit"):
        VideoReader(tmp_path / "a.mp4")

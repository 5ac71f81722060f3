from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from av.stream import Disposition

from shroudcam.media.formats import VIDEO_FORMATS
from shroudcam.media.ports import SinkError
from shroudcam.media.video_reader import VideoReader
from shroudcam.media.video_writer import VideoWriter
from shroudcam.values import Frame
from tests.media import clips
from tests.media.clips import BEEP_AT_S, alike, beep_after_first_frame_s, card, copy, decoded, make_clip

MAIN_FORMATS = [".mp4", ".mkv", ".webm"]


@pytest.mark.parametrize("suffix", VIDEO_FORMATS)
def test_every_format_keeps_colours_length_and_sync(tmp_path, suffix):
    output = copy(make_clip(tmp_path / "in.mp4", sound=["aac"]), tmp_path / f"out ü{suffix.upper()}")
    frames = decoded(output)
    assert len(frames) == 25
    assert alike(frames[-1][1], card())
    assert beep_after_first_frame_s(output) == pytest.approx(BEEP_AT_S, abs=0.015)
    assert VideoReader(output).size == (96, 64)
    copy(output, tmp_path / f"again{suffix}")


@pytest.mark.parametrize("suffix", MAIN_FORMATS)
@pytest.mark.parametrize("sound", [[], ["aac"], ["libopus", "pcm_s16le"]])
def test_every_sound_track_stays_in_sync(tmp_path, sound, suffix):
    output = copy(make_clip(tmp_path / "in.mkv", sound=sound), tmp_path / f"out{suffix}")
    assert clips.stream_types(output) == ["video"] + ["audio"] * len(sound)
    assert decoded(output)[0][0] == pytest.approx(0, abs=0.002)
    for track in range(len(sound)):
        assert beep_after_first_frame_s(output, track) == pytest.approx(BEEP_AT_S, abs=0.01)


@pytest.mark.parametrize("suffix", MAIN_FORMATS)
@pytest.mark.parametrize(("picture_from_s", "sound_from_s"), [(0.2, 0), (0, 0.2)])
def test_a_track_that_starts_late_stays_late(tmp_path, suffix, picture_from_s, sound_from_s):
    times_s = [picture_from_s + time_s for time_s in clips.steady()]
    source = make_clip(tmp_path / "in.mp4", times_s=times_s, sound=["aac"], sound_from_s=sound_from_s)
    output = copy(source, tmp_path / f"out{suffix}")
    assert beep_after_first_frame_s(output) == pytest.approx(BEEP_AT_S - picture_from_s, abs=0.01)


@pytest.mark.parametrize("suffix", MAIN_FORMATS)
def test_what_an_edit_list_hides_does_not_come_back(tmp_path, suffix):
    times_s = [time_s - 1 for time_s in clips.steady(50)]
    source = make_clip(tmp_path / "in.mp4", times_s=times_s, sound=["aac"], sound_from_s=-1)
    output = copy(source, tmp_path / f"out{suffix}")
    with av.open(str(output), options={"ignore_editlist": "1"}) as container:
        assert container.duration / av.time_base < 1.1
    assert len(decoded(output)) == 25
    assert beep_after_first_frame_s(output) == pytest.approx(BEEP_AT_S, abs=0.01)


@pytest.mark.parametrize("suffix", MAIN_FORMATS)
def test_a_variable_rate_keeps_its_times(tmp_path, suffix):
    times_s = [0, 0.01, 0.02, 0.5, 0.533, 2, 2.001, 2.04]
    output = copy(make_clip(tmp_path / "in.mkv", times_s=times_s), tmp_path / f"out{suffix}")
    assert [time_s for time_s, _ in decoded(output)] == pytest.approx(times_s, abs=1e-4)


@pytest.mark.parametrize("suffix", MAIN_FORMATS)
def test_a_long_last_frame_keeps_its_length(tmp_path, suffix):
    with av.open(str(tmp_path / "in.mp4"), "w") as container:
        packets = clips.encode_video(clips.add_video(container, card(), max_b_frames=0), card(), [0, 0.04])
        packets[-1].duration = round(3 / packets[-1].time_base)
        container.mux(packets)
    output = copy(tmp_path / "in.mp4", tmp_path / f"out{suffix}")
    assert VideoReader(output).duration_s == pytest.approx(3.04, abs=0.01)


@pytest.mark.parametrize("suffix", MAIN_FORMATS)
def test_odd_sizes(tmp_path, suffix):
    source = make_clip(tmp_path / "in.mkv", card(85, 49), codec="ffv1", pix_fmt="yuv444p")
    expected = card(85, 49) if suffix == ".mkv" else card(86, 50)
    assert alike(decoded(copy(source, tmp_path / f"out{suffix}"))[0][1], expected)


def test_a_rotated_clip_comes_out_upright_and_unflagged(tmp_path):
    source = make_clip(tmp_path / "in.mp4", prepare=lambda _, stream: stream.set_display_rotation(90))
    output = copy(source, tmp_path / "out.mp4")
    assert alike(decoded(output)[0][1], np.rot90(card()))
    assert VideoReader(output).size == (64, 96)


@pytest.mark.parametrize("tag", [1, 2], ids=["named", "unnamed"])
def test_the_matrix_is_named_only_if_the_source_named_its_own(tmp_path, tag):
    source = make_clip(tmp_path / "in.mp4", card() // 2 + 60, colorspace=tag)
    output = copy(source, tmp_path / "out.mp4")
    with av.open(str(output)) as container:
        assert next(container.decode(video=0)).colorspace == tag
    assert alike(decoded(output)[0][1], decoded(source)[0][1], tolerance=4)


def test_mkv_is_near_lossless(tmp_path):
    grain = np.random.default_rng(0).integers(60, 200, (64, 96, 1), np.uint8).repeat(3, axis=2)
    source = make_clip(tmp_path / "in.mkv", grain, codec="ffv1", pix_fmt="bgr0")
    assert cv2.PSNR(decoded(copy(source, tmp_path / "out.mkv"))[0][1], grain) > 40


def plant_secrets(container, stream):
    """Tags, a chapter, a second picture, cover art, subtitles and a data track."""
    container.metadata.update(location="+48.8577+002.2950/", make="SECRET make", title="SECRET title")
    for track in container.streams:
        track.metadata.update(handler_name="SECRET device", title="SECRET track", language="fra")
    chapter = {
        "id": 1,
        "start": 0,
        "end": 1,
        "time_base": Fraction(1),
        "metadata": {"title": "SECRET chapter"},
    }
    container.set_chapters([chapter])
    blue = np.full((128, 192, 3), clips.BLUE, np.uint8)
    second = clips.add_video(container, blue)
    cover = clips.add_video(container, blue, "mjpeg", "yuvj420p")
    cover.disposition = Disposition.attached_pic
    subtitles = container.add_mux_stream("mov_text" if container.format.name == "mp4" else "subrip")
    if container.format.name == "matroska":
        container.add_attachment("notes.txt", "text/plain", b"SECRET attachment")
    container.start_encoding()
    line = av.Packet(b"\0\x0bSECRET line")
    line.stream, line.time_base, line.pts, line.dts, line.duration = subtitles, Fraction(1), 0, 0, 1
    return [line, *clips.encode_video(second, blue, clips.steady()), *clips.encode_video(cover, blue, [0])]


@pytest.mark.parametrize("suffix", MAIN_FORMATS)
@pytest.mark.parametrize("name", ["in.mp4", "in.mkv"])
def test_only_the_filtered_picture_and_the_sound_survive(tmp_path, name, suffix):
    source = make_clip(tmp_path / name, sound=["aac"], prepare=plant_secrets)
    assert source.read_bytes().count(b"SECRET") >= 4
    reader, output = VideoReader(source), tmp_path / f"out{suffix}"
    with VideoWriter(output, reader) as writer:
        for frame in reader.frames():
            writer.write(Frame(255 - frame.image_bgr, frame.time_s))
    assert clips.stream_types(output) == ["video", "audio"]
    assert all(alike(image, 255 - card()) for _, image in decoded(output))
    assert not [word for word in (b"SECRET", b"48.8577", b"loci") if word in output.read_bytes()]
    with av.open(str(output)) as container:
        assert container.streams.audio[0].language == "fra"


def test_a_data_track_is_left_behind(tmp_path):
    def plant(container, stream):
        data = container.add_data_stream("bin_data")
        packet = av.Packet(b"SECRET position")
        packet.stream, packet.time_base, packet.pts, packet.dts = data, Fraction(1), 0, 0
        return [packet]

    source = make_clip(tmp_path / "in.ts", prepare=plant)
    assert b"SECRET" in source.read_bytes()
    assert b"SECRET" not in copy(source, tmp_path / "out.ts").read_bytes()


def test_an_interruption_leaves_nothing(tmp_path):
    reader = VideoReader(make_clip(tmp_path / "in.mp4", sound=["aac"]))
    with pytest.raises(KeyboardInterrupt), VideoWriter(tmp_path / "out.mp4", reader) as writer:
        writer.write(next(reader.frames()))
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["in.mp4"]


@pytest.mark.parametrize("suffix", MAIN_FORMATS)
def test_a_full_disk_is_reported_and_leaves_nothing(tmp_path, suffix):
    resource = pytest.importorskip("resource")
    source = make_clip(tmp_path / "in.mp4", sound=["aac"])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1500, limits[1]))
    try:
        with pytest.raises(SinkError, match=f"out{suffix}: File too large"):
            copy(source, tmp_path / f"out{suffix}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.name for path in tmp_path.iterdir()] == ["in.mp4"]


def test_an_unknown_extension_lists_the_known_ones(tmp_path):
    with pytest.raises(SinkError, match=r"\.mp4"):
        copy(make_clip(tmp_path / "in.mp4"), tmp_path / "out.xyz")

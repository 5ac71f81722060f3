from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shroudcam.media.formats import VIDEO_FORMATS
from shroudcam.media.timestamps import TimestampRepairer
from shroudcam.media.video_reader import VideoReader
from tests.media.clips import (
    BEEP_AT_S,
    add_video,
    beep_after_first_frame_s,
    card,
    copy,
    decoded,
    encode_video,
    make_clip,
    steady,
)

TIMES_S = steady(100)
FAULTS = {
    "repeated": lambda index, time_s: TIMES_S[index // 5 * 5],
    "missing": lambda index, time_s: None if index % 7 > 2 else time_s,
    "constant": lambda index, time_s: 0.0,
    "swapped": lambda index, time_s: TIMES_S[{5: 6, 6: 5}.get(index, index)],
    "small backward glitch": lambda index, time_s: time_s - 0.2 * (8 <= index < 11),
    "large backward glitch": lambda index, time_s: 0.0 if index in (30, 31) else time_s,
    "forward glitch": lambda index, time_s: time_s + 60 * (index == 9),
    "restart": lambda index, time_s: time_s - 2 * (index >= 50),
}


def repair_times(timestamps_s, duration_s=0.04, is_audio=False):
    items = ((index, timestamp_s, duration_s) for index, timestamp_s in enumerate(timestamps_s))
    repaired = list(TimestampRepairer(0.0, is_audio=is_audio).repair(items))
    assert [one.item for one in repaired] == list(range(len(timestamps_s)))
    return [one.time_s for one in repaired]


@pytest.mark.parametrize("is_audio", [False, True])
@pytest.mark.parametrize("fault", FAULTS)
def test_repairer_restores_original_times(fault, is_audio):
    timestamps_s = [FAULTS[fault](index, time_s) for index, time_s in enumerate(TIMES_S)]
    assert repair_times(timestamps_s, is_audio=is_audio) == pytest.approx(TIMES_S)


@pytest.mark.parametrize("is_audio", [False, True])
def test_repairer_keeps_gaps(is_audio):
    timestamps_s = [0, 0.04, 0.3, 0.34, 5, 5.04]
    assert repair_times(timestamps_s, is_audio=is_audio) == pytest.approx(timestamps_s)


def test_repairer_does_not_drift_when_nominal_frame_duration_is_too_long():
    repaired = repair_times([TIMES_S[index // 5 * 5] for index in range(96)], duration_s=0.2)
    assert repaired == pytest.approx(TIMES_S[:96])


def test_repairer_bounds_audio_lag_from_surplus_packets():
    timestamps_s = [(index - index // 200) * 0.04 for index in range(20_000)]
    assert repair_times(timestamps_s, is_audio=True)[-1] == pytest.approx(timestamps_s[-1], abs=0.1)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.none() | st.integers(-20, 100).map(lambda step: step * 0.02)), st.booleans())
def test_repairer_returns_increasing_times_for_any_timestamps(timestamps_s, is_audio):
    assert (np.diff(repair_times(timestamps_s, is_audio=is_audio)) > 0.00099).all()


def corrupt_timestamps(path, output, corrupt):
    """Remux with each presentation timestamp, in ms, replaced by `corrupt(timestamp)`."""
    with av.open(str(path)) as source, av.open(str(output), "w") as container:
        streams = [container.add_stream_from_template(stream) for stream in source.streams]
        for packet in source.demux():
            if packet.size:
                # The muxer checks decoding timestamps only, and Matroska does not store them.
                packet.pts, packet.dts = corrupt(max(packet.pts, 0)), 0
                packet.stream = streams[packet.stream_index]
                container.mux(packet)
    return output


@pytest.mark.parametrize("suffix", {target.muxer: name for name, target in VIDEO_FORMATS.items()}.values())
@pytest.mark.parametrize(
    "corrupt",
    [lambda ms: ms // 200 * 200, lambda ms: ms - 150 * (440 <= ms < 560)],
    ids=["repeated", "backward"],
)
@pytest.mark.parametrize("audio_codec", ["libopus", "pcm_s16le"])
def test_writer_keeps_sync_with_corrupt_timestamps(tmp_path, audio_codec, corrupt, suffix):
    clean = make_clip(tmp_path / "clean.mkv", sound=[audio_codec], codec="libvpx")
    output = copy(corrupt_timestamps(clean, tmp_path / "in.mkv", corrupt), tmp_path / f"out{suffix}")
    times_s = np.array([time_s for time_s, _ in decoded(output)])
    assert times_s - times_s[0] == pytest.approx(steady(), abs=0.015)
    assert beep_after_first_frame_s(output) == pytest.approx(BEEP_AT_S, abs=0.02)


def test_writer_keeps_variable_frame_times_in_avi(tmp_path):
    times_s = [0, 0.01, 0.02, 0.5, 0.533, 2, 2.04]
    output = copy(make_clip(tmp_path / "in.mkv", times_s=times_s), tmp_path / "out.avi")
    assert [time_s for time_s, _ in decoded(output)] == pytest.approx(times_s, abs=0.003)
    assert [frame.time_s for frame in VideoReader(output).frames()] == pytest.approx(times_s, abs=0.003)


def test_writer_keeps_variable_frame_times_in_program_stream(tmp_path):
    times_s = [0, 0.01, 0.02, 0.5, 0.533, 2, 2.04]
    output = copy(make_clip(tmp_path / "in.mkv", times_s=times_s), tmp_path / "out.mpg")
    assert [frame.time_s for frame in VideoReader(output).frames()] == pytest.approx(times_s)


def test_writer_keeps_long_frames_in_avi(tmp_path):
    with av.open(str(tmp_path / "in.mp4"), "w") as container:
        packets = encode_video(add_video(container, card(), max_b_frames=0), card(), [*steady(), 400])
        packets[-1].duration = round(100 / packets[-1].time_base)
        container.mux(packets)
    times_s = [time_s for time_s, _ in decoded(copy(tmp_path / "in.mp4", tmp_path / "out.avi"))]
    assert times_s[-2:] == pytest.approx([400, 500], abs=0.01)


def test_writer_keeps_constant_frame_rate_in_avi(tmp_path):
    with av.open(str(copy(make_clip(tmp_path / "in.mkv"), tmp_path / "out.avi"))) as container:
        assert container.streams.video[0].time_base == Fraction(1, 25)


@pytest.mark.parametrize("audio_codec", ["aac", "pcm_s16le"])
@pytest.mark.parametrize(("video_start_s", "audio_start_s"), [(0.2, 0), (0, 0.2)])
def test_writer_keeps_sync_of_late_track_in_avi(tmp_path, audio_codec, video_start_s, audio_start_s):
    times_s = [video_start_s + time_s for time_s in steady()]
    source = make_clip(tmp_path / "in.mov", times_s=times_s, sound=[audio_codec], sound_from_s=audio_start_s)
    output = copy(source, tmp_path / "out.avi")
    assert [time_s for time_s, _ in decoded(output)][1:] == pytest.approx(times_s[1:], abs=0.021)
    assert beep_after_first_frame_s(output) == pytest.approx(BEEP_AT_S, abs=0.01)


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_reader_gives_even_times_for_avi_with_b_frames(tmp_path, codec):
    with av.open(str(tmp_path / "in.avi"), "w") as container:
        stream = container.add_stream(codec, 25, width=96, height=64)
        stream.cctx.max_b_frames = 2
        for _ in range(25):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(card(), "bgr24")))
        container.mux(stream.encode(None))
    times_s = [frame.time_s for frame in VideoReader(tmp_path / "in.avi").frames()]
    assert np.diff(times_s) == pytest.approx([0.04] * 24)
    assert times_s[0] == pytest.approx(0, abs=0.041)

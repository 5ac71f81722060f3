from contextlib import closing

import pytest

from shroudcam.media.ports import SinkError
from shroudcam.media.recording import Recording
from shroudcam.values import Frame, Size
from tests.media.clips import alike, card, decoded


def test_frames_keep_their_times_and_colours(tmp_path):
    image, times_s = card() // 4 * 3 + 30, [0.1, 0.133, 0.5, 7]
    with closing(Recording(tmp_path / "call.mkv", Size(96, 64), 30)) as recording:
        for time_s in times_s:
            recording.send(Frame(image, time_s))
    frames = decoded(tmp_path / "call.mkv")
    assert [time_s for time_s, _ in frames] == pytest.approx(times_s)
    assert all(alike(shown, image, tolerance=3) for _, shown in frames)


@pytest.mark.parametrize(("name", "cause"), [("call.mp4", r"\.mkv"), ("nowhere/call.mkv", "No such")])
def test_a_bad_name_fails_on_opening(tmp_path, name, cause):
    with pytest.raises(SinkError, match=cause):
        Recording(tmp_path / name, Size(96, 64), 30)


def test_recording_without_overwrite_keeps_existing_file(tmp_path):
    (tmp_path / "call.mkv").write_text("earlier call")
    with pytest.raises(SinkError, match="exists"):
        Recording(tmp_path / "call.mkv", Size(96, 64), 30)
    assert (tmp_path / "call.mkv").read_text() == "earlier call"

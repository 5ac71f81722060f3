import pytest

from shroudcam.media import playback
from shroudcam.media.playback import Playback
from shroudcam.media.ports import EndOfSource
from tests.media.clips import alike, card, make_clip, steady

PERIOD_S = 0.04


class Clock:
    now_s = 100.0

    def perf_counter(self):
        return self.now_s

    def sleep(self, seconds):
        self.now_s += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(playback, "time", clock := Clock())
    return clock


@pytest.fixture(
    params=[{"codec": "mjpeg", "pix_fmt": "yuvj420p"}, {"codec": "libx264"}], ids=["MJPG", "H.264"]
)
def clip(request, tmp_path):
    return make_clip(tmp_path / "clip.mkv", times_s=[2 + time_s for time_s in steady()], **request.param)


def test_plays_in_real_time_from_the_first_read_and_ends(clip, clock):
    source = Playback(clip)
    clock.sleep(60)
    for time_s in steady():
        capture = source.read(1)
        assert (capture.frame.time_s, capture.dropped) == (pytest.approx(time_s), 0)
        assert clock.now_s == capture.captured_at_s == pytest.approx(160 + time_s)
        assert alike(capture.frame.image_bgr, card())
    with pytest.raises(EndOfSource):
        source.read(1)


def test_a_timeout_loses_nothing(clip, clock):
    source = Playback(clip)
    source.read(1)
    assert source.read(0.01) is None
    assert source.read(1).frame.time_s == pytest.approx(PERIOD_S)


@pytest.mark.parametrize(("busy_frames", "dropped"), [(1.5, 0), (2.5, 0), (3.5, 1), (10.5, 8), (99, 22)])
def test_a_late_reader_finds_the_last_two_frames(clip, clock, busy_frames, dropped):
    source = Playback(clip)
    source.read(1)
    clock.sleep(busy_frames * PERIOD_S)
    capture = source.read(1)
    assert (capture.dropped, capture.frame.time_s) == (dropped, pytest.approx((1 + dropped) * PERIOD_S))
    assert alike(capture.frame.image_bgr, card())
    assert source.read(1).dropped == 0


def test_time_keeps_rising_in_a_loop(clip, clock):
    source = Playback(clip, loop=True)
    assert [source.read(1).frame.time_s for _ in range(80)] == pytest.approx(steady(80))
    source.close()

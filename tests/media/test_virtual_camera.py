"""Windows and macOS, against a stand-in back end. The device tests cover Linux."""

from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
import pyvirtualcam
from pyvirtualcam.util import encode_fourcc

from shroudcam.media.ports import SinkError
from shroudcam.media.sizes import STANDARD_SIZES
from shroudcam.media.virtual_camera import VirtualCamera
from shroudcam.values import Frame, Size
from tests.media.clips import alike, card


class FakeObs:
    """Record the frames that pyvirtualcam passes to its back end."""

    def __init__(self):
        self.frames = []

    def open(self, *, width, height, **_):
        self.size = Size(width, height)
        return SimpleNamespace(
            send=self.frames.append, device=lambda: "OBS Virtual Camera", close=lambda: None
        )


@pytest.fixture(autouse=True)
def format_path(tmp_path, monkeypatch):
    monkeypatch.setenv("APPDATA", str(tmp_path))
    return tmp_path / "obs-virtualcam.txt"


def install(monkeypatch, system, backend):
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {"obs": backend})


def test_frames_arrive_as_bgr_at_the_one_size(monkeypatch):
    sent = []

    class Obs:
        send = sent.append

        def __init__(self, fourcc, **_):
            assert fourcc == encode_fourcc(pyvirtualcam.PixelFormat.BGR.value)

        def device(self):
            return "OBS Virtual Camera"

        def close(self):
            sent.append("closed")

    install(monkeypatch, "Windows", Obs)
    with closing(VirtualCamera(Size(192, 128), 30)) as camera:
        camera.send(Frame(card(), 0))
        assert camera.name == "OBS Virtual Camera"
        assert camera.watched()
    assert alike(sent[0].reshape(128, 192, 3), card(192, 128))
    assert sent[1:] == ["closed"]
    with pytest.raises(SinkError, match="closed"):
        camera.send(Frame(card(), 0))


@pytest.mark.parametrize(("system", "fix"), [("Windows", "winget install"), ("Darwin", "brew install")])
def test_a_missing_driver_gives_the_fix(monkeypatch, system, fix):
    def missing(**_):
        raise RuntimeError("device not found")

    install(monkeypatch, system, missing)
    with pytest.raises(SinkError, match=fix):
        VirtualCamera(Size(640, 480), 30)


@pytest.mark.parametrize(("existing", "expected"), [(None, "1280x720x333333"), ("1920x1080x166666",) * 2])
def test_open_on_windows_creates_obs_format_file_only_if_absent(monkeypatch, format_path, existing, expected):
    if existing:
        format_path.write_text(existing)
    install(monkeypatch, "Windows", FakeObs().open)
    VirtualCamera(Size(1280, 720), 30).close()
    assert format_path.read_bytes() == expected.encode()


def test_open_on_windows_with_unwritable_format_file_still_sends(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("APPDATA", str(tmp_path / "missing"))
    install(monkeypatch, "Windows", (obs := FakeObs()).open)
    with closing(VirtualCamera(Size(640, 480), 30)) as camera:
        camera.send(Frame(card(), 0))
    assert len(obs.frames) == 1 and "obs-virtualcam.txt" in caplog.text


@pytest.mark.parametrize(
    ("size", "expected_width"), [(Size(854, 480), 896), *((size, size.width) for size in STANDARD_SIZES)]
)
def test_open_on_macos_aligns_width_without_scaling(monkeypatch, format_path, size, expected_width):
    install(monkeypatch, "Darwin", (obs := FakeObs()).open)
    with closing(VirtualCamera(size, 30)) as camera:
        camera.send(Frame(image := card(*size), 0))
    assert obs.size == (expected_width, size.height)
    left = (expected_width - size.width) // 2
    sent = obs.frames[0].reshape(size.height, expected_width, 3)
    assert np.array_equal(sent[:, left : left + size.width], image)
    assert not format_path.exists()


def test_an_odd_size_is_refused():
    with pytest.raises(SinkError, match="even"):
        VirtualCamera(Size(853, 480), 30)

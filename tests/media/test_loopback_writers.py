"""Writer detection on v4l2loopback versions that the device tests do not load, with a fake driver."""

import struct

import pytest

from shroudcam.media import loopback


@pytest.mark.parametrize(
    ("accepts_querybuf", "state", "keep_format", "expected"),
    [
        pytest.param(False, "capture", 0, ["another program"], id="0.14 writer"),
        pytest.param(False, "output", 0, [], id="0.14 reader only"),
        pytest.param(False, "capture", 1, [], id="0.14 keep_format"),
        pytest.param(True, "capture", 0, [], id="0.13 reader only"),
    ],
)
def test_writers_without_visible_holder_follows_driver_state(
    tmp_path, monkeypatch, accepts_querybuf, state, keep_format, expected
):
    def fake_ioctl(descriptor, request, argument):
        if request == loopback._VIDIOC_G_CTRL:
            return argument[:4] + struct.pack("i", keep_format)
        return argument if accepts_querybuf else None

    (device_directory := tmp_path / "sysfs" / "video10").mkdir(parents=True)
    (device_directory / "format").write_text("YU12:1280x720@30\n")
    (device_directory / "state").write_text(f"{state}\n")
    (node := tmp_path / "video10").touch()
    monkeypatch.setattr(loopback, "_SYSFS", device_directory.parent)
    monkeypatch.setattr(loopback, "_SECOND_LOOK_S", 0)
    monkeypatch.setattr(loopback, "_ioctl", fake_ioctl)
    monkeypatch.setattr(loopback, "holders", lambda path: [])
    assert loopback.Loopback(str(node), "Shroudcam").writers() == expected

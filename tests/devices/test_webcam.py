import time
from contextlib import closing
from pathlib import Path

import pytest

from shroudcam.media.camera import Camera, list_cameras
from shroudcam.media.ports import SourceError
from tests.devices.rig import FPS, PATIENCE_S, SIZE, flat, near, running, sending, streaming, wait_for

pytestmark = pytest.mark.devices

# white, yellow, cyan, green, magenta, red, blue, black
BARS_BGR = [(255, 255, 255), (0, 255, 255), (255, 255, 0), (0, 255, 0)]
BARS_BGR += [(255, 0, 255), (0, 0, 255), (255, 0, 0), (0, 0, 0)]


def opened(which=None):
    return closing(Camera(which, size=SIZE, fps=FPS))


def picture(camera):
    return wait_for(lambda: camera.read(0.2), "a frame").frame.image_bgr


def failure(camera):
    deadline = time.monotonic() + PATIENCE_S
    with pytest.raises(SourceError) as caught:
        while time.monotonic() < deadline:
            camera.read(0.2)
    return str(caught.value)


def test_colours_and_orientation(webcam):
    webcam.set("test_pattern=1,osd_text_mode=1")
    with opened() as camera:
        image = picture(camera)
    assert camera.size == SIZE
    for bar, colour in enumerate(BARS_BGR):
        assert near(image[-10, bar * 40 + 20], colour), f"bar {bar}"
    assert image[:40, :40].min() < 50, "vivid writes its clock on black in the top left corner"


def test_found_by_index_name_path_and_id(webcam):
    (listed,) = list_cameras()
    for which in ("0", "VIVID", webcam.path, listed.id):
        with opened(which) as camera:
            assert camera.name == listed.name


def test_a_late_reader_gets_the_newest_frame(webcam):
    with opened() as camera:
        picture(camera)
        time.sleep(2)
        capture = camera.read(1)
        assert capture.dropped > 4, "more than the driver's queue holds"


def test_unplug_and_replug(webcam):
    with opened() as camera:
        picture(camera)
        webcam.unplug()
        assert "unplugged" in failure(camera)
    with pytest.raises(SourceError, match="No camera"):
        Camera(None)
    webcam.plug()
    with opened() as camera:
        assert picture(camera).any()


def test_a_busy_camera_names_its_user_and_recovers(webcam):
    with streaming(webcam.path) as other:
        wait_for(lambda: webcam.path in Path(f"/proc/{other.pid}/maps").read_text(), "the other program")
        with pytest.raises(SourceError, match=rf"busy: v4l2-ctl \(pid {other.pid}\)"):
            Camera(None)
    with opened() as camera:
        assert picture(camera).any()


def test_a_silent_camera(webcam):
    with opened() as camera:
        picture(camera)
        webcam.set("percentage_of_dropped_buffers=100")
        assert "silent" in failure(camera)


def test_a_frozen_camera(webcam):
    webcam.set("osd_text_mode=2")  # without its clock, vivid repeats one picture
    with opened() as camera:
        assert "frozen" in failure(camera)


def test_other_users_of_the_real_camera(webcam):
    with opened() as camera:
        assert camera.other_users() == []
        with running("sh", "-c", f"exec sleep 600 <{webcam.path}") as other:
            wait_for(lambda: any(str(other.pid) in user for user in camera.other_users()), "the other user")
        assert camera.other_users() == []


def test_our_own_output_is_neither_listed_nor_accepted(webcam, loopback):
    with pytest.raises(SourceError, match="own output"):
        Camera(loopback)
    with sending(flat((0, 0, 255))):
        assert [camera.path for camera in list_cameras()] == [webcam.path]
        for which in (loopback, "10", "shroudcam"):
            with pytest.raises(SourceError, match="own output"):
                Camera(which)

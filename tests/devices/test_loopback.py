import os
import time

import pytest

from shroudcam.media.camera import list_cameras
from shroudcam.media.ports import SinkError
from shroudcam.media.virtual_camera import VirtualCamera
from shroudcam.values import Size
from tests.devices import rig
from tests.devices.rig import FPS, SIZE, Viewer, flat, near, sending, sending_elsewhere, wait_for

pytestmark = pytest.mark.devices

RED, BLUE, WHITE = (0, 0, 255), (255, 0, 0), (255, 255, 255)


def is_blank(image):
    """The driver's frame of zeros, which is green."""
    return image[..., 1].min() > 100 and image[..., ::2].max() < 10


def test_colours_and_orientation_on_the_device_with_our_label(loopback):
    image = flat(WHITE)
    image[:90, :160], image[:90, 160:], image[90:, :160] = RED, (0, 255, 0), BLUE
    with sending(image) as camera, Viewer.of(loopback) as viewer:
        assert camera.name == "Shroudcam"
        assert near(viewer.next(), image, tolerance=2)


def test_without_the_module_the_error_gives_the_command():
    with pytest.raises(SinkError, match=r"apt install v4l2loopback-dkms.*exclusive_caps=1"):
        VirtualCamera(SIZE, FPS)


def test_another_programs_idle_device_is_borrowed_when_we_have_none():
    with rig.loopbacks_loaded("Other"), sending(flat(RED)) as camera:
        assert camera.name == "Other"
        assert rig.THEIRS not in [found.path for found in list_cameras()]


def test_a_second_writer_is_named_and_the_first_is_undisturbed(loopback):
    with sending_elsewhere(flat(RED)) as first:
        with pytest.raises(SinkError, match=rf"already being fed by .*pid {first.pid}"):
            VirtualCamera(SIZE, FPS)
        with Viewer.of(loopback) as viewer:
            assert all(near(viewer.next(), RED) for _ in range(3))


def test_a_writer_that_proc_hides_shows_by_its_frames(loopback, monkeypatch):
    with sending_elsewhere(flat(RED)):
        monkeypatch.setattr("shroudcam.media.loopback.holders", lambda device: [])
        with pytest.raises(SinkError, match="already being fed by another program"):
            VirtualCamera(SIZE, FPS)


@pytest.mark.parametrize("first_run", [sending, sending_elsewhere], ids=["clean exit", "SIGKILL"])
def test_restart(loopback, first_run):
    with first_run(flat(RED)):
        pass
    larger = Size(640, 360)
    with sending(flat(BLUE, larger)), Viewer.of(loopback, larger) as viewer:
        assert near(viewer.next(), BLUE)


def test_a_reader_that_stays_through_a_crash_sees_blank_and_then_the_next_run(loopback):
    with sending_elsewhere(flat(RED)) as first, Viewer.of(loopback) as viewer:
        viewer.until_shown(RED)
        first.kill()
        viewer.until(is_blank)
        with Viewer.of(loopback) as newcomer:
            assert is_blank(newcomer.next()), "a dead run's last frame must not greet the next call"
        # The reader pins the old size, and must not get garbage.
        with sending(flat(BLUE, Size(640, 360))):
            viewer.until_shown(BLUE)
    assert all(near(image, RED) or is_blank(image) or near(image, BLUE) for image in viewer.seen)


def test_readers_come_and_go_and_probes_do_not_count(loopback):
    with sending(flat(RED)) as camera:
        assert not camera.watched()
        for _ in range(2):
            with rig.streaming(loopback):
                wait_for(camera.watched, "the reader to be noticed")
            assert not camera.watched()
        for _ in range(3):
            probe = os.open(loopback, os.O_RDWR)
            assert not camera.watched()
            os.close(probe)
            time.sleep(0.6)
            assert not camera.watched()

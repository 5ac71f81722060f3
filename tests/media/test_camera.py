"""What the device tests cannot stage: several cameras, slow formats and other systems."""

import queue
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from shroudcam.media import camera, camera_list, freeze_detector
from shroudcam.media.camera import Camera, list_cameras
from shroudcam.media.camera_list import find_camera
from shroudcam.media.ports import SourceError
from tests.media.clips import card
from tests.ui.rig import wait_until


class Driver:
    """Stands in for cv2.VideoCapture. Put images on `coming`, and None for a failure."""

    grab_timeout_s = 0.05

    def __init__(self):
        self.coming, self.settings, self.released, self.raw_only = queue.Queue(), {}, False, False
        self.coming.put(card())

    def isOpened(self):
        return True

    def set(self, key, value):
        self.settings[key] = value

    def get(self, key):
        if self.raw_only:
            return 7 if self.settings[cv2.CAP_PROP_FRAME_WIDTH] > 640 else 30
        return self.settings[key]

    def grab(self):
        try:
            self.image = self.coming.get(timeout=self.grab_timeout_s)
        except queue.Empty:
            return False
        return self.image is not None

    def retrieve(self):
        return self.image.size > 0, self.image

    def read(self):
        self.grab()
        return self.retrieve()

    def release(self):
        self.released = True


@pytest.fixture(autouse=True)
def plugged(monkeypatch):
    names = ["OBS Virtual Camera", "Integrated Webcam", "Logitech C920"]
    cameras = [
        SimpleNamespace(index=index, name=name, path=f"usb#{index}") for index, name in enumerate(names)
    ]
    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setattr(camera_list, "enumerate_cameras", lambda backend: cameras)
    monkeypatch.setattr(camera_list, "loopbacks", list)
    monkeypatch.setattr(freeze_detector, "_frozen_camera_ids", set())
    return cameras


@pytest.fixture
def driver(monkeypatch):
    driver = Driver()
    monkeypatch.setattr(cv2, "VideoCapture", lambda index, backend: driver)
    return driver


@pytest.mark.parametrize(("which", "index"), [(None, 1), ("2", 2), ("logitech", 2), ("usb#2", 2)])
def test_choosing(which, index):
    assert find_camera(which).index == index


def test_a_wrong_choice_lists_the_cameras():
    with pytest.raises(SourceError, match="1: Integrated Webcam, 2: Logitech C920"):
        find_camera("9")


@pytest.mark.parametrize("which", ["0", "obs virtual camera"])
def test_our_own_output_is_no_camera(which):
    assert [found.index for found in list_cameras()] == [1, 2]
    with pytest.raises(SourceError, match="own output"):
        find_camera(which)


def test_capture_backend_exists_in_installed_opencv():
    assert cv2.videoio_registry.hasBackend(camera_list.BACKEND), cv2.getBuildInformation()


def test_camera_with_directshow_only_names_backend_and_package(monkeypatch):
    monkeypatch.setattr(camera_list, "BACKEND", cv2.CAP_MSMF)
    monkeypatch.setattr(camera_list, "_BACKEND_NAME", "Media Foundation")
    monkeypatch.setattr(cv2.videoio_registry, "hasBackend", lambda backend: backend == cv2.CAP_DSHOW)
    with pytest.raises(SourceError, match=r"no Media Foundation back end.*install opencv-python alone"):
        Camera(None)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"\\?\root#image#0000#{e5323777}\global", True),
        (r"\\?\SWD#VCAMDEVAPI#ad06#{e5323777}", True),
        (r"\\?\usb#vid_046d&pid_085c&mi_00#7&1#{e5323777}\global", False),
        (r"\\?\display#int3480#4&1#{e5323777}", False),
    ],
)
def test_list_cameras_on_windows_marks_software_devices_virtual(plugged, path, expected):
    plugged[1].path = path
    assert find_camera("1").virtual is expected
    assert list_cameras()[0].index == (2 if expected else 1)


def test_list_cameras_on_macos_marks_virtual_transport_virtual(monkeypatch):
    devices = {
        "usb#1": SimpleNamespace(transportType=lambda: 0x76697274),
        "usb#2": SimpleNamespace(transportType=lambda: int.from_bytes(b"bltn")),
    }
    av_foundation = SimpleNamespace(AVCaptureDevice=SimpleNamespace(deviceWithUniqueID_=devices.get))
    monkeypatch.setitem(sys.modules, "AVFoundation", av_foundation)
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    assert [(found.index, found.virtual) for found in list_cameras()] == [(2, False), (1, True)]


@pytest.mark.parametrize("backend", [cv2.CAP_V4L2, cv2.CAP_MSMF, cv2.CAP_AVFOUNDATION])
@pytest.mark.parametrize(("raw_only", "width"), [(False, 1280), (True, 640)])
def test_camera_requests_mjpg_on_v4l2_only_and_lowers_size_at_low_rate(
    driver, monkeypatch, backend, raw_only, width
):
    monkeypatch.setattr(camera, "BACKEND", backend)
    driver.raw_only = raw_only
    with closing(Camera(None)) as source:
        assert (source.size, source.fps) == ((96, 64), 30)
    if backend == cv2.CAP_V4L2:
        assert next(iter(driver.settings.items())) == (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    else:
        assert cv2.CAP_PROP_FOURCC not in driver.settings
    assert driver.settings[cv2.CAP_PROP_FRAME_WIDTH] == width
    assert driver.released


def test_read_after_failed_grabs_returns_next_frame(driver):
    with closing(Camera(None)) as source:
        for result in (None, None, image := card()):
            driver.coming.put(result)
        assert source.read(30).frame.image_bgr is image


def test_camera_blocked_open_times_out_once_and_releases_device(driver, monkeypatch):
    unblocked, threads = threading.Event(), []

    def open_blocking(index, backend):
        threads.append(threading.current_thread())
        unblocked.wait()
        return driver

    monkeypatch.setattr(cv2, "VideoCapture", open_blocking)
    monkeypatch.setattr(camera, "OPEN_TIMEOUT_S", 0.01)
    for _ in range(3):
        with pytest.raises(SourceError, match="has not responded"):
            Camera(None)
    unblocked.set()
    wait_until(lambda: driver.released)
    assert len(threads) == 1
    monkeypatch.setattr(camera, "OPEN_TIMEOUT_S", 30)
    driver.coming.put(card())
    with closing(Camera(None)) as source:
        assert source.size == (96, 64)


def test_a_mangled_frame_is_skipped_and_unplugging_is_named(driver, plugged):
    with closing(Camera("2")) as source:
        driver.coming.put(np.empty(0))
        driver.coming.put(image := card())
        assert source.read(30).frame.image_bgr is image
        plugged.pop()
        driver.coming.put(None)
        with pytest.raises(SourceError, match="C920 was unplugged"):
            source.read(30)


@pytest.mark.parametrize("grab_timeout_s", [None, 0], ids=["grab blocks", "grab fails"])
def test_read_without_frames_reports_silence(driver, monkeypatch, grab_timeout_s):
    driver.grab_timeout_s = grab_timeout_s
    monkeypatch.setattr(camera, "SILENT_S", 0.015)
    with closing(Camera(None)) as source:
        assert source.read(0.01) is None
        with pytest.raises(SourceError, match="silent"):
            source.read(0.01)
    driver.coming.put(None)


def test_a_repeated_picture_is_frozen_but_a_closed_shutter_is_not(driver, monkeypatch):
    monkeypatch.setattr(camera, "FROZEN_S", 0)
    with closing(Camera(None)) as source:
        for image in (card() * 0, card() * 0, card() * 0, card()):
            driver.coming.put(image)
            assert source.read(30)
        driver.coming.put(card())
        with pytest.raises(SourceError, match="frozen"):
            source.read(30)


def test_reopened_frozen_camera_delivers_no_frame_until_image_changes(driver, monkeypatch):
    monkeypatch.setattr(camera, "FROZEN_S", 0)
    with closing(Camera(None)) as source:
        driver.coming.put(card())
        assert source.read(30)
        driver.coming.put(card())
        with pytest.raises(SourceError, match="frozen"):
            source.read(30)
    driver.coming.put(card())
    with closing(Camera(None)) as source:
        for image in (card(), changed_image := 255 - card()):
            driver.coming.put(image)
        capture = source.read(30)
        assert capture.frame.image_bgr is changed_image and capture.dropped == 0


def test_freeze_detector_after_freeze_ignores_warm_up_and_uses_short_timeout():
    def classify_frames(frames):
        detector = freeze_detector.FreezeDetector("usb#1", timeout_s=5)
        return [detector.classify_frame(image, time_s).name for time_s, image in frames]

    still, other, black = card(), 255 - card(), card() * 0
    assert classify_frames([(0, still), (4, still), (6, still)]) == ["LIVE", "LIVE", "FROZEN"]
    assert classify_frames([(0, black), (1, other), (2, other)]) == ["LIVE", "UNVERIFIED", "FROZEN"]
    assert classify_frames([(0, still), (1, other), (4, other)]) == ["UNVERIFIED", "LIVE", "LIVE"]

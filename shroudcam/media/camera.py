"""A webcam as a source of frames."""

import errno
import os
import platform
import threading
import time
from concurrent.futures import Future, wait
from dataclasses import replace

import cv2

from shroudcam.media.camera_list import (
    BACKEND,
    CameraInfo,
    find_camera,
    list_cameras,
    require_capture_backend,
)
from shroudcam.media.freeze_detector import FreezeDetector, Liveness
from shroudcam.media.holders import DeviceWatch, other_holders
from shroudcam.media.ports import Capture, SourceError
from shroudcam.values import Frame, Image, Size, size_of

__all__ = ["Camera", "CameraInfo", "list_cameras"]

DEFAULT_SIZE = Size(1280, 720)
DEFAULT_FPS = 30.0
SILENT_S = 3.0
FROZEN_S = 5.0
OPEN_TIMEOUT_S = 20.0

_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_WARM_UP_S = 3.0  # the first reads may fail while the sensor starts
_RETRY_INTERVAL_S = 0.1
_RELEASE_TIMEOUT_S = 0.2  # after a failure, when the caller has yet to send the pause image
_PERMISSION_HINTS = {
    "Darwin": " Allow camera access in System Settings, under Privacy & Security.",
    "Windows": " Allow camera access for desktop apps in Settings, under Privacy & security.",
}

_timed_out_opens: dict[str | None, Future[None]] = {}  # by `which`, so that blocked threads do not accumulate


class Camera:
    """`size` and `fps` are requests; the attributes say what the camera delivers.

    One thread opens, reads and releases the device, so a driver that hangs blocks no caller for long.
    """

    def __init__(self, which: str | None, *, size: Size | None = None, fps: float | None = None) -> None:
        require_capture_backend()
        timeout_error = SourceError(
            f"The camera's driver has not responded for {OPEN_TIMEOUT_S:.0f} s. "
            "Unplug the camera and plug it in again."
        )
        if which in _timed_out_opens and not _timed_out_opens[which].done():
            raise timeout_error
        self._news = threading.Condition()
        self._newest: Capture | None = None
        self._failure: SourceError | None = None
        self._waited_s = 0.0
        self._closing = threading.Event()
        opened: Future[None] = Future()
        arguments = (opened, which, size or DEFAULT_SIZE, fps or DEFAULT_FPS)
        self._thread = threading.Thread(target=self._run_capture, args=arguments, name="camera", daemon=True)
        self._thread.start()
        if not wait([opened], OPEN_TIMEOUT_S).done:
            self._closing.set()
            _timed_out_opens[which] = opened
            raise timeout_error
        opened.result()
        self._watch = DeviceWatch(self._node) if self._node else None

    def read(self, timeout_s: float) -> Capture | None:
        with self._news:
            self._news.wait_for(lambda: self._newest or self._failure, timeout_s)
            if self._failure:
                raise self._failure
            capture, self._newest = self._newest, None
        # Counting the waits, not the clock, keeps a computer's sleep from passing for silence.
        self._waited_s = 0.0 if capture else self._waited_s + timeout_s
        if self._waited_s > SILENT_S:
            raise self._lost()
        return capture

    def other_users(self) -> list[str]:
        """Other programs that hold the real camera open, and so could see it unfiltered. Linux only."""
        return [str(holder) for holder in self._watch.others()] if self._watch else []

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_RELEASE_TIMEOUT_S if self._failure else SILENT_S)
        if self._watch:
            self._watch.close()
            self._watch = None

    def _run_capture(self, opened: Future[None], which: str | None, size: Size, fps: float) -> None:
        try:
            capture = self._open_capture(which, size, fps)
        except Exception as error:
            opened.set_exception(error)
        else:
            opened.set_result(None)
            self._drain(capture)  # else the driver would hand a late reader its stale frames first

    def _open_capture(self, which: str | None, size: Size, fps: float) -> cv2.VideoCapture:
        self._info = find_camera(which)
        self.name = self._info.name
        self._node = self._info.path if platform.system() == "Linux" else None
        capture = cv2.VideoCapture(self._info.index, BACKEND)
        try:
            _configure(capture, size, fps)
            self.size = size_of(self._first_image(capture))
        except BaseException:
            capture.release()
            raise
        reported_fps = capture.get(cv2.CAP_PROP_FPS)
        self.fps = reported_fps if reported_fps > 0 else fps
        return capture

    def _first_image(self, capture: cv2.VideoCapture) -> Image:
        give_up_at_s = time.perf_counter() + _WARM_UP_S
        while capture.isOpened() and time.perf_counter() < give_up_at_s:
            delivered, image = capture.read()
            if delivered:
                return image
            if self._node and any(holder.streams for holder in other_holders(self._node)):
                break
            time.sleep(_RETRY_INTERVAL_S)
        raise self._refused()

    def _drain(self, capture: cv2.VideoCapture) -> None:
        started_at_s = time.perf_counter()
        freeze_detector = FreezeDetector(self._info.id, FROZEN_S)
        failure = SourceError(f"The camera {self.name} is closed.")
        try:
            while not self._closing.is_set():
                # Retry until `read` reports silence: AVFoundation's grab() times out after 1 s.
                if not capture.grab():
                    if not self._plugged_in():
                        raise self._lost()
                    self._closing.wait(_RETRY_INTERVAL_S)
                    continue
                now_s = time.perf_counter()
                decoded, image = capture.retrieve()
                if not decoded:  # USB corrupts a JPEG now and then
                    continue
                # Another program's virtual camera may well show a still picture.
                liveness = (
                    Liveness.LIVE if self._info.virtual else freeze_detector.classify_frame(image, now_s)
                )
                if liveness is Liveness.FROZEN:
                    raise SourceError(f"The camera {self.name} is frozen. Unplug it and plug it in again.")
                if liveness is Liveness.LIVE:
                    self._offer(Capture(Frame(image, now_s - started_at_s), now_s, 0))
        except SourceError as error:
            failure = error
        except cv2.error as error:
            failure = SourceError(f"The camera {self.name} failed: {error}")
        finally:
            with self._news:
                self._failure = failure
                self._news.notify_all()
            capture.release()  # only here, since releasing it during a grab crashes

    def _offer(self, capture: Capture) -> None:
        with self._news:
            self._newest = replace(capture, dropped=self._newest.dropped + 1) if self._newest else capture
            self._news.notify_all()

    def _refused(self) -> SourceError:
        if not self._plugged_in():
            return self._lost()
        if self._node and not os.access(self._node, os.R_OK | os.W_OK):
            return SourceError(
                f"The camera {self.name} is not open to you. "
                "Run `sudo usermod -aG video $USER` and log in again."
            )
        if self._node and (users := other_holders(self._node)):
            return SourceError(
                f"The camera {self.name} is busy: {', '.join(map(str, users))} is using it. "
                "Choose Shroudcam's virtual camera there, or close it."
            )
        hint = _PERMISSION_HINTS.get(platform.system(), "")
        return SourceError(
            f"The camera {self.name} gives no picture. Close other apps that may be using it.{hint}"
        )

    def _plugged_in(self) -> bool:
        if self._node is None:
            return any(camera.id == self._info.id for camera in list_cameras())
        try:
            os.close(os.open(self._node, os.O_RDONLY))  # the name lingers a moment after the device
        except OSError as error:
            return error.errno not in (errno.ENOENT, errno.ENODEV, errno.ENXIO)
        return True

    def _lost(self) -> SourceError:
        if not self._plugged_in():
            return SourceError(f"The camera {self.name} was unplugged. Plug it in again.")
        return SourceError(f"The camera {self.name} has gone silent. Check its cable and its privacy switch.")


def _configure(capture: cv2.VideoCapture, size: Size, fps: float) -> None:
    # Over USB 2, raw 720p comes at 4 to 10 fps. V4L2 needs the format first, since it decides the sizes on
    # offer. Media Foundation and AVFoundation select it by size and rate, and do not report it.
    if BACKEND == cv2.CAP_V4L2:
        capture.set(cv2.CAP_PROP_FOURCC, _MJPG)
    _ask_for(capture, size, fps)
    if size == DEFAULT_SIZE and 0 < capture.get(cv2.CAP_PROP_FPS) < min(fps, DEFAULT_FPS) / 2:
        _ask_for(capture, Size(640, 480), fps)  # a call needs motion more than it needs pixels


def _ask_for(capture: cv2.VideoCapture, size: Size, fps: float) -> None:
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, size.width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size.height)
    capture.set(cv2.CAP_PROP_FPS, fps)

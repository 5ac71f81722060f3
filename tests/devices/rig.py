"""Inside the guest: the devices, and the programs on their other side."""

import multiprocessing
import os
import select
import signal
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from shroudcam.media.virtual_camera import VirtualCamera
from shroudcam.values import Frame, Size
from tests.devices.guest import MODULES_VARIABLE

THEIRS, OURS = "/dev/video9", "/dev/video10"
SIZE = Size(320, 180)
FPS = 10
PATIENCE_S = 40


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return result


def flat(colour_bgr, size=SIZE):
    return np.full((size.height, size.width, 3), colour_bgr, np.uint8)


def near(image, expected, tolerance=6):
    return np.abs(image.astype(int) - expected).mean() <= tolerance


def _modprobe(*arguments):
    # The variable is missing on the host, so this can never touch the host's kernel.
    subprocess.run(["modprobe", "-d", os.environ[MODULES_VARIABLE], *arguments], check=True)


@contextmanager
def loopbacks_loaded(labels="Other,Shroudcam"):
    numbers = ",".join(["9", "10"][: labels.count(",") + 1])
    _modprobe("v4l2loopback", f"video_nr={numbers}", "exclusive_caps=1,1", f"card_label={labels}")
    try:
        yield
    finally:
        wait_for(lambda: subprocess.run(["rmmod", "v4l2loopback"]).returncode == 0, "everyone to let go")


class Webcam:
    path = "/dev/video0"
    _driver = Path("/sys/bus/platform/drivers/vivid")

    @classmethod
    @contextmanager
    def plugged_in(cls):
        webcam = cls()
        if not cls._driver.exists():
            _modprobe("vivid", "node_types=0x1", "num_inputs=1", "input_types=0", "vid_cap_nr=0")
        else:
            webcam.plug()
        try:
            yield webcam
        finally:
            if Path(cls.path).exists():
                webcam.unplug()

    def plug(self):
        (self._driver / "bind").write_text("vivid.0")

    def unplug(self):
        (self._driver / "unbind").write_text("vivid.0")

    def set(self, controls):
        subprocess.run(["v4l2-ctl", "-d", self.path, "-c", controls], check=True)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)  # a browser has children


def streaming(device):
    """A program that reads a camera and starts sooner than ffmpeg."""
    return running("v4l2-ctl", "-d", device, "--stream-mmap", stderr=subprocess.DEVNULL)


class Viewer:
    """ffmpeg in the place of the meeting app."""

    def __init__(self, process, size):
        self._process, self._size = process, size
        self.seen = []

    @classmethod
    @contextmanager
    def of(cls, device, size=SIZE):
        source = ("-probesize", "32", "-analyzeduration", "0", "-f", "v4l2", "-i", device)
        output = ("-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "bgr24", "-")
        with running("ffmpeg", "-v", "fatal", *source, *output, stdout=subprocess.PIPE, bufsize=0) as process:
            yield cls(process, size)

    def next(self):
        data, length = b"", self._size.width * self._size.height * 3
        while len(data) < length:
            assert select.select([self._process.stdout], [], [], PATIENCE_S)[0], "ffmpeg got no frame"
            part = self._process.stdout.read(length - len(data))
            assert part, "ffmpeg ended"
            data += part
        self.seen.append(np.frombuffer(data, np.uint8).reshape(self._size.height, self._size.width, 3))
        return self.seen[-1]

    def until(self, wanted):
        deadline = time.monotonic() + PATIENCE_S
        while not wanted(image := self.next()):
            assert time.monotonic() < deadline, f"ffmpeg still sees a mean colour of {image.mean((0, 1))}"
        return image

    def until_shown(self, expected):
        return self.until(lambda image: near(image, expected))


@contextmanager
def sending(image):
    """Our virtual camera, showing one picture."""
    stop = threading.Event()
    with closing(VirtualCamera(Size(image.shape[1], image.shape[0]), FPS)) as camera:
        camera.send(Frame(image, 0))

        def repeat():
            while not stop.wait(1 / FPS):
                camera.send(Frame(image, 0))

        thread = threading.Thread(target=repeat)
        thread.start()
        try:
            yield camera
        finally:
            stop.set()
            thread.join()


@contextmanager
def sending_elsewhere(image):
    """The same in another process, which ends by SIGKILL. Forking spares it the slow imports."""
    context = multiprocessing.get_context("fork")
    live = context.Event()

    def send():
        with sending(image):
            live.set()
            threading.Event().wait()

    process = context.Process(target=send)
    process.start()
    try:
        assert live.wait(PATIENCE_S)
        yield process
    finally:
        process.kill()
        process.join()

"""A session whose devices, and unless asked its models, are stand-ins."""

import shutil
import threading
import time
from functools import cache

import cv2
import numpy as np
import pytest

from shroudcam.app.catalogue import ROOM_NAMES, CameraInfo
from shroudcam.app.control import private_folder
from shroudcam.app.demo_scene import ACTORS, DemoScene
from shroudcam.app.demo_source import DemoSource
from shroudcam.app.perception import Perception
from shroudcam.app.session import Session
from shroudcam.media.ports import SinkError, SourceError
from shroudcam.values import Box, Instance, Size

PATIENCE_S = 90  # only a failing test waits this long
DESK, DOOR = CameraInfo("Desk <b>cam</b>", "desk"), CameraInfo("Door cam", "door")


class StillScene(DemoScene):
    """Held at its first frame, so that any difference in the output is the filter's doing."""

    def __init__(self):
        super().__init__(Size(640, 360))
        self.image_bgr = super().frame_at(0)
        self.masks = {actor: self.mask_at(actor, 0) for actor in ACTORS}
        self.masks["shelf"] = np.zeros_like(self.masks["cup"])
        self.masks["shelf"][175:215, 35:90] = 255  # its books stand for the rest of the room
        self.boxes = {actor: self.box_at(actor, 0) for actor in ACTORS}

    def frame_at(self, time_s):
        return self.image_bgr.copy()


@cache
def scene():
    return StillScene()


class KnowingModels:
    """Answers from the scene's own truth."""

    rooms = ROOM_NAMES

    def __call__(self, image_bgr):
        return cv2.resize(scene().masks["presenter"], image_bgr.shape[1::-1])

    def segment(self, image_bgr, *, pixels, masks_for=None):
        whole = image_bgr.shape == scene().image_bgr.shape
        actors = {"presenter": "person", "cup": "cup", "cat": "cat"} if whole else {}
        return [
            Instance({label: 0.99}, scene().boxes[actor], scene().masks[actor], Box(0, 0, 1, 1))
            for actor, label in actors.items()
        ]

    def recognise(self, image_bgr, people=None):
        return {room: float(room == "office") for room in ROOM_NAMES}


class Moment:
    name = "ordinary"

    def recognise(self, image_bgr, instances, rooms, watched):
        return {Moment.name: 1.0}


LOADERS = dict.fromkeys(("matte", "segmenter", "rooms"), KnowingModels) | {"situations": Moment}


def knowing_models(store, beacons=None):
    return Perception(**LOADERS, beacons=beacons)


class Rig:
    """Plays the cameras, and the virtual camera too."""

    name = "Test output"

    def __init__(self):
        self.cameras, self.opened, self.sessions = [DESK, DOOR], [], []
        self.output_problem, self.has_reader = None, True
        self.frames_sent = self.cameras_open = 0
        self.sent_bgr = None

    def build(self, perceive=knowing_models):
        return Session(
            find_cameras=lambda: list(self.cameras),
            open_camera=self._open_camera,
            open_sink=self._open_sink,
            perceive=perceive,
        )

    def start(self, **options):
        self.sessions.append(session := self.build(**options))
        session.start()
        return session

    def stop(self):
        while self.sessions:
            self.sessions.pop().close()

    def shown(self, actor):
        """The share of an actor that reached the virtual camera as it is."""
        sent_bgr = self.sent_bgr
        if sent_bgr is None or sent_bgr.shape != scene().image_bgr.shape:
            return 0.0
        same = cv2.absdiff(sent_bgr, scene().image_bgr).max(axis=2) < 8
        return np.mean(same[scene().masks[actor] == 255])

    def send(self, frame):
        self.sent_bgr = frame.image_bgr.copy()
        self.frames_sent += 1

    def watched(self):
        return self.has_reader

    def close(self):
        """The last frame stays, as it does in a real device."""

    def _open_camera(self, camera_id):
        if camera_id not in [camera.id for camera in self.cameras]:
            raise SourceError(f"The camera {camera_id} was not found.")
        self.opened.append(camera_id)
        self.cameras_open += 1
        source = DemoSource(scene())
        source.close = lambda: setattr(self, "cameras_open", self.cameras_open - 1)
        return source

    def _open_sink(self, size, fps):
        if self.output_problem:
            raise SinkError(self.output_problem)
        return self


class SlowModels:
    """One of the models is a download that ends when the test says so."""

    def __init__(self, slow="segmenter"):
        self._slow, self.arrived = slow, threading.Event()

    def __call__(self, store, beacons=None):
        def download():
            store._progress("Downloading the detector", 40_000_000, 160_000_000)
            self.arrived.wait(PATIENCE_S)
            return LOADERS[self._slow]()

        return Perception(**LOADERS | {self._slow: download})


def wait_until(condition, pause=lambda: time.sleep(0.02)):
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline_s, "The condition never came true."
        pause()


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.setattr("shroudcam.app.session.CHORES_EVERY_S", 0.1)
    monkeypatch.setattr("shroudcam.app.session.WATCH_EVERY_S", 0.02)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    rig = Rig()
    yield rig
    rig.stop()
    shutil.rmtree(private_folder())

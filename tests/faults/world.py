"""Everything outside the engine, simulated on one thread: clocks, workers, cameras, models and the call."""

import math
from concurrent.futures import Future
from dataclasses import replace

import numpy as np

from shroudcam.app.machine import Machine
from shroudcam.media.camera import FROZEN_S, SILENT_S
from shroudcam.media.ports import Capture, SinkError, SourceError
from shroudcam.values import Box, Frame, ShroudcamError, Size
from tests.faults import scene

CHECK_S = 0.25
FAULTS = {
    "detector": ("raises", "nan score", "nan box", "slow", "very slow", "hangs"),
    "rooms": ("raises", "nan"),
    "matte": ("raises", "wrong shape", "everything", "nothing"),
    "loading": ("raises", "slow"),
    "camera": ("stalls", "freezes", "black", "unplugged", "empty frame", "larger", "narrower", "stuck open"),
    "output": ("raises", "gone"),
}


class World(Machine):
    """A worker's job runs at once, but its result is held back for as long as the job claims to take."""

    def __init__(self, on_frame):
        self.faults = {}  # by part
        self.scene, self.frame_s = scene.Scene(), 0.3
        self.interruptions = {}  # what the user does the next time that the engine is inside a part
        self.cameras, self.detector, self.last_read, self.sent_at_s = [], None, None, None
        self.outputs_opened = self.failed_sends = self.reads = 0
        self._on_frame = on_frame
        self._now_s, self._wall_ahead_s, self._takes_s = 1000.0, 1.7e9, 0.0
        self._jobs = []

    def now_s(self):
        return self._now_s

    def wall_s(self):
        return self._now_s + self._wall_ahead_s

    def wait(self, timeout_s, unless=None):
        self.pass_time(max(timeout_s, self.frame_s))

    def start_timer(self, name, interval_s, callback):
        """The simulated frame thread never blocks, so its watchdog is not needed."""
        return lambda: None

    def worker(self, name):
        return _Worker(self)

    def pass_time(self, seconds):
        self._now_s += seconds
        for job in list(self._jobs):
            has_ended, finish = job
            if has_ended():
                self._jobs.remove(job)
                finish()

    def set_wall_clock(self, ahead_s):
        self._wall_ahead_s += ahead_s

    def start(self, job, after):
        future, self._takes_s = Future(), 0.0
        try:
            answer, settle = job(), future.set_result
        except Exception as error:
            answer, settle = error, future.set_exception
        ends_s, hangs = self._now_s + self._takes_s, self.faults.get("detector") == "hangs" and self._takes_s

        def has_ended():
            is_held = hangs and self.faults.get("detector") == "hangs"
            return self._now_s >= ends_s and not is_held and (after is None or after.done())

        self._jobs.append((has_ended, lambda: settle(answer)))
        return future

    def enter(self, part, takes_s=0.0):
        """The part's fault, if it has one that does not simply raise."""
        self.interruptions.pop(part, lambda: None)()
        self._takes_s += takes_s
        if self.faults.get(part) == "raises":
            raise RuntimeError(f"The {part} failed.")
        return self.faults.get(part)

    def load_matte(self):
        return self._matte

    def load_detector(self):
        self._load()
        self.detector = _Detector(self)
        return self.detector

    def load_rooms(self):
        self._load()
        return self

    def recognise(self, image_bgr, people=None):
        rooms = scene.rooms_in(image_bgr)
        return rooms | {"bathroom": math.nan} if self.enter("rooms", CHECK_S / 2) else rooms

    def open_camera(self, room):
        if self.faults.get("camera") == "unplugged":
            raise SourceError("It is unplugged.")
        self.cameras.append(camera := _Camera(self, room))
        return camera

    def open_output(self, size, fps):
        if self.faults.get("output") == "gone":
            raise SinkError("It is gone.")
        self.outputs_opened += 1
        return self

    def send(self, frame):
        self._on_frame(frame.image_bgr)
        self.sent_at_s = frame.time_s
        self.failed_sends += "output" in self.faults
        if self.enter("output"):
            raise SinkError("It is gone.")

    def close(self):
        pass

    def _load(self):
        fault = self.faults.get("loading")
        if fault == "raises":
            raise ShroudcamError("It could not be downloaded.")
        self.enter("loading", 5.0 if fault else 0.0)

    def _matte(self, small):
        fault, people = self.enter("matte"), scene.people_in(small)
        if fault == "wrong shape":
            return people[1:]
        return np.full_like(people, 255 * (fault == "everything")) if fault else people


class _Worker:
    def __init__(self, world):
        self._world, self._last = world, None

    def submit(self, job):
        self._last = self._world.start(job, after=self._last)
        return self._last

    def close(self, patience_s=0.0):
        if self._last and not self._last.done():
            self._world.pass_time(patience_s)


class _Detector:
    def __init__(self, world):
        self._world, self.is_wedged = world, False  # if so, this copy of the model never answers again

    def segment(self, image_bgr, *, pixels, masks_for=None):
        takes_s = {"slow": 3.0, "very slow": 20.0}.get(self._world.faults.get("detector"), CHECK_S)
        fault = self._world.enter("detector", math.inf if self.is_wedged else takes_s)
        found = scene.things_in(image_bgr, math.nan if fault == "nan score" else 0.99)
        return [replace(item, box=Box(*[math.nan] * 4)) for item in found] if fault == "nan box" else found


class _Camera:
    """Fails as `media.camera.Camera` does, and like it counts time from its opening."""

    name, size, fps = "Simulated", scene.SIZE, 30.0

    def __init__(self, world, room):
        self._world, self._room = world, room
        self._opened_s = self._good_s = world.now_s()
        self._image = None

    def read(self, timeout_s):
        world = self._world
        world.pass_time(world.frame_s)
        room = self._room()
        fault = world.enter("camera")
        if fault == "unplugged":
            raise SourceError("It was unplugged.")
        if fault not in ("stalls", "freezes"):
            self._good_s, self._image = world.now_s(), self._capture(room, fault)
        elif world.now_s() - self._good_s > (SILENT_S if fault == "stalls" else FROZEN_S):
            raise SourceError(f"It {fault}.")
        if fault == "stalls" or self._image is None:
            return None
        world.last_read = self._image.copy()
        return Capture(Frame(world.last_read, world.now_s() - self._opened_s), 0.0, 0)

    def forget_picture(self):
        self._image = None

    def close(self):
        self._world.cameras.remove(self)
        if self._world.faults.get("camera") == "stuck open":
            raise OSError("It would not close.")

    def _capture(self, room, fault):
        size = {"larger": Size(256, 160), "narrower": Size(112, 80)}.get(fault, scene.SIZE)
        image = scene.picture(self._world.scene._replace(room=room), size).copy()
        self._world.reads += 1
        image[scene.SHIRT] ^= self._world.reads % 4  # tells this frame from the last, like a sensor's noise
        return image[:0] if fault == "empty frame" else image * (fault != "black")

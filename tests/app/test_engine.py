"""The engine from the receiver's side: whatever fails, no frame shows the secret."""

import math
import threading
import time

import numpy as np
import pytest

from shroudcam.app.engine import Engine
from shroudcam.app.perception import Perception
from shroudcam.app.slate import slate
from shroudcam.app.status import Mode, State
from shroudcam.filters.rules import Rules
from shroudcam.media.ports import Capture, SinkError, SourceError
from shroudcam.values import Box, Frame, Instance, Size

SIZE = Size(640, 360)
SECRET, PLACE = (255, 0, 255), Box(0.1, 0.1, 0.3, 0.4)


class Call:
    """Plays the camera, the models and the receiver. `fault` names the one that is broken."""

    name, size, fps = "test", SIZE, 30.0

    def __init__(self):
        self.fault, self.loaded, self.frames, self.secret_frames = None, threading.Event(), 0, 0
        self.last = None
        self._image = np.full((SIZE.height, SIZE.width, 3), 120, np.uint8)
        self._image[36:144, 64:192] = SECRET
        self.engine = Engine(
            open_source=lambda: self,
            open_sink=lambda size, fps: self,
            perception=Perception(matte=lambda: self.matte, segmenter=self.load, rooms=self.load),
            rules=Rules(frozenset({"cup"})),
        )

    def load(self):
        self.loaded.wait()
        return self

    def read(self, timeout_s):
        time.sleep(0.002)
        if self.fault == "unplugged":
            raise SourceError("Unplugged.")
        self.frames += 1
        if self.fault == "silent":
            return None
        return Capture(Frame(self._image.copy(), self.frames / 3), time.perf_counter(), 0)

    def matte(self, small):
        if self.fault == "matte":
            raise RuntimeError("matte")
        return np.zeros(small.shape[:2], np.uint8)

    def segment(self, image_bgr, *, pixels, masks_for=None):
        if self.fault == "detector":
            raise RuntimeError("detector")
        score = math.nan if self.fault == "nan" else 0.99
        return [Instance({"cup": score}, PLACE, np.full((1, 1), 255, np.uint8), PLACE)]

    def send(self, frame):
        if self.fault == "output":
            raise SinkError("Gone.")
        self.secret_frames += bool((frame.image_bgr[36:144, 64:192] == SECRET).all(axis=2).any())
        self.last = frame.image_bgr

    def close(self):
        pass

    def until(self, condition):
        patience_s = time.monotonic() + 60
        while not condition(self.engine.status):
            assert time.monotonic() < patience_s, self.engine.status.problem
            time.sleep(0.005)


@pytest.fixture
def call(tmp_path, monkeypatch):
    monkeypatch.setenv("SHROUDCAM_HOME", str(tmp_path))
    call = Call()
    call.engine.start()
    yield call
    call.loaded.set()
    call.engine.stop()


def is_live(status):
    return status.state is State.LIVE and not status.output_problem


def test_the_call_gets_a_slate_while_the_models_load_and_again_on_exit(call):
    call.until(lambda _: call.last is not None)
    assert np.array_equal(call.last, slate(SIZE))
    call.loaded.set()
    call.until(is_live)
    call.engine.stop()
    assert np.array_equal(call.last, slate(SIZE))
    assert call.secret_frames == 0


@pytest.mark.parametrize("fault", ["detector", "nan", "matte", "unplugged", "silent"])
def test_a_fault_gives_a_slate_and_a_reason_and_the_picture_comes_back(call, fault):
    call.loaded.set()
    call.until(is_live)
    call.fault = fault
    call.until(lambda status: status.state is State.FAULT and status.problem)
    call.until(lambda _: np.array_equal(call.last, slate(SIZE)))
    call.fault = None
    call.until(is_live)
    assert call.secret_frames == 0


def test_the_preview_goes_on_while_the_output_is_away(call):
    call.loaded.set()
    call.fault = "output"
    call.until(lambda status: status.state is State.LIVE and status.output_problem == "Gone.")
    call.fault = None
    call.until(is_live)


def test_only_protection_off_shows_the_secret(call):
    call.loaded.set()
    for mode, state in [(Mode.COVERED, State.COVERED), (Mode.PROTECTED, State.LIVE)] * 2:
        call.engine.set_mode(mode)
        call.until(lambda status, state=state: status.state is state)
    assert call.secret_frames == 0
    call.engine.set_mode(Mode.UNPROTECTED)
    call.until(lambda _: call.secret_frames)

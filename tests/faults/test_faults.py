"""Each fault by itself and for long: what the user is told, and what it takes to come back."""

import threading

import numpy as np
import pytest

from shroudcam.app.checker import MOST_ABANDONED, OVERDUE_S, Checker
from shroudcam.app.perception import Perception
from shroudcam.app.slate import slate
from shroudcam.app.status import Mode, State
from shroudcam.filters.checks import CheckRequest
from shroudcam.values import Frame
from tests.faults import scene
from tests.faults.call import Call
from tests.faults.sequences import simulation
from tests.ui.rig import wait_until

STEP = (1, 1.5)


@pytest.fixture
def call():
    with simulation():
        call = Call()
        call.start()
        call.recover()
        yield call
        call.teardown()


def shows_slate(call):
    return np.array_equal(call.received, slate(scene.SIZE))


def play_until_told(call, words, steps=20):
    for _ in range(steps):
        call.play(STEP)
        if words in (call.engine.status.problem or ""):
            assert shows_slate(call)
            return
    pytest.fail(f"The user was told {call.engine.status.problem!r}.")


@pytest.mark.parametrize(
    ("part", "fault", "words"),
    [
        ("detector", "nan box", "not a number"),
        ("detector", "hangs", "stopped answering"),
        ("detector", "very slow", "stopped answering"),
        ("rooms", "nan", "not a number"),
        ("matte", "wrong shape", "Unexpected"),
        ("camera", "freezes", "freezes"),
        ("camera", "empty frame", "Unexpected"),
    ],
)
def test_a_lasting_fault_is_named_and_ends_by_itself(call, part, fault, words):
    call.fail((part, fault))
    play_until_told(call, words, steps=40)
    call.recover()


def test_a_detector_that_never_returns_is_replaced(call):
    hung = call.world.detector
    call.hang_for_ever()
    play_until_told(call, "stopped answering")
    call.recover()
    assert call.world.detector is not hung


def test_hung_detectors_do_not_pile_up(call):
    call.fail(("detector", "hangs"))
    seen = {call.world.detector}
    while "Restart Shroudcam" not in (call.engine.status.problem or ""):
        call.play(STEP)
        seen.add(call.world.detector)
        assert len(seen) <= MOST_ABANDONED + 1
    call.move_stranger("near", (30, 1.5))
    assert call.world.detector in seen
    call.recover()


def test_a_check_that_spans_a_sleep_does_not_cost_the_detector(call):
    detector = call.world.detector
    call.fail(("detector", "slow"), (8, 1.5))
    call.change(("tick", "cup"), length=(1, 0.3))
    call.sleep("runs on", (4, 0.3))
    call.recover()
    assert call.world.detector is detector


def test_the_slate_does_not_wait_for_a_hung_check_at_exit(call):
    call.hang_for_ever((8, 1.5))
    assert call.engine.status.state is State.LIVE
    call.world.frame_s, asked_s, shown_s = 0.0, call.world.now_s(), []
    call.world.interruptions["output"] = lambda: shown_s.append(call.world.now_s())
    call.hang_up()
    assert shown_s[0] == asked_s < call.world.now_s() - OVERDUE_S


def test_protection_returns_at_once_even_while_the_camera_is_silent(call):
    call.change(("mode", Mode.UNPROTECTED), length=(1, 0.05))
    call.fail(("camera", "stalls"))
    call.change(("mode", Mode.PROTECTED), length=(1, 0.05))
    assert shows_slate(call)


def test_a_camera_that_will_not_close_does_not_end_the_call(call):
    call.fail(("camera", "stuck open"))
    call.change(("camera", "bathroom"), length=(12, 0.3))
    assert call.engine.status.state is State.LIVE


def test_time_keeps_rising_when_the_camera_is_reopened(call):
    """`--duration` and a recording depend on it."""
    before_s = call.world.sent_at_s
    call.fail(("camera", "unplugged"), STEP)
    call.recover()
    assert before_s < call.world.sent_at_s < before_s + 30


def test_on_real_threads_a_hung_detector_is_replaced_and_its_thread_ends_when_it_can(tmp_path, monkeypatch):
    monkeypatch.setenv("SHROUDCAM_HOME", str(tmp_path))
    monkeypatch.setattr("shroudcam.app.checker.OVERDUE_S", 0.2)
    released, hung = threading.Event(), []

    class Detector:
        def segment(self, image_bgr, **_):
            if not hung:
                hung.append(threading.current_thread())
                released.wait()
            return scene.things_in(image_bgr)

    checker = Checker(Perception(matte=object, segmenter=Detector, rooms=object), needs_rooms=False)
    request = CheckRequest(Frame(scene.picture(scene.Scene(), scene.SIZE), 0), frozenset({"person"}))

    def is_answered():
        if checker.idle:
            checker.submit(request)
        return checker.collect()

    wait_until(is_answered)
    assert hung[0].is_alive() and checker.failure is None
    released.set()
    wait_until(lambda: not hung[0].is_alive())
    checker.close()

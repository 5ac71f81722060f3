"""The watchdog that replaces the last frame while the frame thread is blocked."""

import threading
from types import SimpleNamespace

import numpy as np

from shroudcam.app.machine import Machine
from shroudcam.app.outlet import Outlet
from shroudcam.app.slate import slate
from shroudcam.app.status import State, Status
from tests.app import test_engine
from tests.app.test_engine import SIZE, is_live
from tests.media.clips import card

call = test_engine.call


class ManualTimerMachine(Machine):
    def start_timer(self, name, interval_s, callback):
        self.fire_timer = callback
        return lambda: setattr(self, "fire_timer", None)


def test_engine_with_blocked_frame_thread_sends_pause_image_and_recovers(call, monkeypatch):
    unblocked = threading.Event()
    call.loaded.set()
    call.until(is_live)
    monkeypatch.setattr(call, "read", lambda timeout_s, read=call.read: unblocked.wait() and read(timeout_s))
    try:
        call.until(lambda status: status.state is State.FAULT and "not responding" in status.problem)
        assert np.array_equal(call.last, slate(SIZE))
    finally:
        unblocked.set()
    call.until(is_live)
    assert call.secret_frames == 0


def test_watchdog_sends_only_after_four_intervals_without_frame_and_stops_on_close():
    frames, machine = [], ManualTimerMachine()
    live_status = Status(card(*SIZE), State.LIVE)
    outlet = Outlet(live_status, stop_on_fault=False)
    outlet.connect(lambda: SimpleNamespace(send=frames.append, close=lambda: None), machine)
    for time_s in range(3):
        outlet.publish(live_status, time_s)
        for _ in range(3):
            machine.fire_timer()
    assert len(frames) == 3 and outlet.status.state is State.LIVE
    machine.fire_timer()
    outlet.close()
    assert machine.fire_timer is None
    assert len(frames) == 4 and np.array_equal(frames[-1].image_bgr, slate(SIZE))

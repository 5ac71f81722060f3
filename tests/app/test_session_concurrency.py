"""Passes expire and the output can be covered while background work is blocked or failing."""

import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from shroudcam.app import profile as profile_module
from shroudcam.app.background import in_background
from shroudcam.app.choices import Choices
from shroudcam.app.control import tell_all
from shroudcam.app.passes import LENGTHS_S, Pass
from shroudcam.app.periodic import PeriodicWorker
from shroudcam.app.profile import DEFAULT_PROFILE
from shroudcam.app.profile_store import load_profile, save_profile
from shroudcam.app.remembered import Remembered
from shroudcam.app.remote import remote_control
from shroudcam.app.slate import slate
from shroudcam.app.status import State
from shroudcam.app.vigil import Vigil
from tests.ui import rig as rigging
from tests.ui.rig import PATIENCE_S as TIMEOUT_S
from tests.ui.rig import scene, wait_until

rig = rigging.rig


@contextmanager
def block_calls(monkeypatch, owner, name):
    """Block each call of `owner.name` until the context ends. Yields an event that the first call sets."""
    entered, released, original = threading.Event(), threading.Event(), getattr(owner, name)

    def call_when_released(*args, **kwargs):
        entered.set()
        released.wait()
        return original(*args, **kwargs)

    monkeypatch.setattr(owner, name, call_when_released)
    try:
        yield entered
    finally:
        released.set()


def write_backdrop(path, intensity=200):
    path.write_bytes(cv2.imencode(".png", np.full((9, 16, 3), intensity, np.uint8))[1].tobytes())
    return path


@pytest.mark.parametrize("clock", ["time", "monotonic"])
@pytest.mark.parametrize("which", Pass)
def test_pass_expires_on_frame_thread_when_workers_are_dead(rig, monkeypatch, which, clock):
    offsets_s = {"time": 0.0, "monotonic": 0.0}
    clocks = SimpleNamespace(
        time=lambda: time.time() + offsets_s["time"],
        monotonic=lambda: time.monotonic() + offsets_s["monotonic"],
    )
    monkeypatch.setattr("shroudcam.app.passes.time", clocks)
    session = rig.start()
    wait_until(lambda: session.status.state is State.LIVE)
    for worker in session._workers:
        worker.stop()

    def is_relaxed():
        rules = session.engine._pipeline._rules
        return rules.shows_held or "bystanders" not in rules.everywhere

    session.toggle_pass(which)
    wait_until(is_relaxed)
    assert session.passes.left_s(which) > 0
    offsets_s[clock] = LENGTHS_S[which]
    assert session.passes.left_s(which) == 0
    wait_until(lambda: not is_relaxed() and not session.passes.granted_at_s)
    offsets_s[clock] = 0.0
    assert session.passes.left_s(which) == 0


def cover_by_command(session):
    with remote_control(session.engine, session.set_mode):
        assert tell_all("cover")[0]["covered"]


COVER_ACTIONS = {
    "button or hotkey": lambda session: session.set_covered(True),
    "camera off": lambda session: session.set_camera_on(False),
    "command": cover_by_command,
    "lookout": lambda session: session.vigil._note_photo(SimpleNamespace(is_over=False)),
}


@pytest.mark.parametrize("action", COVER_ACTIONS)
def test_cover_takes_effect_while_backdrop_decodes_and_locks_are_held(rig, monkeypatch, tmp_path, action):
    save_profile(DEFAULT_PROFILE.changed(on_photo="cover"))
    backdrop = write_backdrop(tmp_path / "beach.png")
    session = rig.start()
    wait_until(lambda: session.status.state is State.LIVE)
    with block_calls(monkeypatch, profile_module, "read_photo") as decoding:
        # The window's thread makes this call, and must then be free to handle the button.
        in_background(lambda: session.edit_profile(lambda old: old.changed(backdrop=backdrop))).result(
            TIMEOUT_S
        )
        assert decoding.wait(TIMEOUT_S)
        with session.choices._disk, session._rules_lock, session._feed._lock, session._camera._lock:
            in_background(lambda: session.toggle_pass(Pass.EVERYONE)).result(TIMEOUT_S)
            in_background(lambda: COVER_ACTIONS[action](session)).result(TIMEOUT_S)
            wait_until(lambda: np.array_equal(rig.sent_bgr, slate(scene().size)))
            assert session.passes.left_s(Pass.EVERYONE) == 0


def test_rules_apply_before_their_backdrop_is_decoded(rig, monkeypatch, tmp_path):
    backdrop = write_backdrop(tmp_path / "beach.png")
    session = rig.start()
    wait_until(lambda: rig.shown("cup") > 0.9)
    with block_calls(monkeypatch, profile_module, "read_photo"):
        session.edit_profile(lambda old: old.with_tick("room", True).changed(backdrop=backdrop))
        wait_until(lambda: session.status.state is State.LIVE and rig.shown("shelf") < 0.2)
    wait_until(lambda: (rig.sent_bgr[:8, :8] == 200).all())


def test_slow_backdrop_is_discarded_after_it_was_removed(rig, tmp_path):
    session = rig.build()
    session._feed._load_backdrop(session.engine, write_backdrop(tmp_path / "removed.png"))
    assert session.engine._rules.backdrop_bgr is None
    session.close()


def test_close_covers_output_while_a_worker_is_blocked(rig, monkeypatch):
    session = rig.start()
    wait_until(lambda: session.status.state is State.LIVE)
    with block_calls(monkeypatch, rig, "watched") as entered:
        assert entered.wait(TIMEOUT_S)
        closed = in_background(rig.stop)
        wait_until(lambda: np.array_equal(rig.sent_bgr, slate(scene().size)))
    closed.result(TIMEOUT_S)


@pytest.mark.parametrize(("owner", "name"), [(Choices, "sync"), (Vigil, "tend")])
def test_failing_task_is_reported_and_other_tasks_continue(rig, monkeypatch, owner, name):
    is_failing, original = True, getattr(owner, name)

    def fail_on_demand(*args, **kwargs):
        if is_failing:
            raise RuntimeError("injected failure")
        return original(*args, **kwargs)

    monkeypatch.setattr(owner, name, fail_on_demand)
    session = rig.start()
    try:
        wait_until(lambda: "injected failure" in (session.minor_problem or ""))
        rig.cameras, rig.has_reader = [rigging.DESK], False
        wait_until(lambda: session.cameras == [rigging.DESK] and not session.is_watched)
    finally:
        is_failing = False
    wait_until(lambda: session.minor_problem is None)


def test_periodic_worker_runs_later_tasks_and_logs_a_repeated_failure_once(caplog):
    runs = []
    worker = PeriodicWorker("test", 0, {"Dividing": lambda: 1 / 0, "Counting": lambda: runs.append(True)})
    worker.start()
    wait_until(lambda: len(runs) > 2)
    worker.stop()
    assert worker.error_message.startswith("Dividing failed.")
    assert [record.message for record in caplog.records] == ["Dividing failed"]


def test_edit_does_not_wait_for_sync_and_is_not_lost(monkeypatch):
    document = Remembered(load_profile, save_profile, DEFAULT_PROFILE)
    edits = SimpleNamespace(hide_cup=lambda profile: profile.with_tick("cup", True))
    document.edit(lambda profile: edits.hide_cup(profile))
    with block_calls(monkeypatch, edits, "hide_cup") as replaying:
        synced = in_background(document.sync)
        assert replaying.wait(TIMEOUT_S)
        in_background(lambda: document.edit(lambda old: old.with_tick("book", True))).result(TIMEOUT_S)
    synced.result(TIMEOUT_S)
    assert {"cup", "book"} <= load_profile().hide == document.value.hide

"""Releasing the camera, and starting before every model has arrived."""

import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from shroudcam.app.bypass import BypassWatch
from shroudcam.app.engine import Engine
from shroudcam.app.idle import LINGER_S, Idler
from shroudcam.app.passes import Pass
from shroudcam.app.slate import slate
from shroudcam.app.status import Mode, State
from shroudcam.filters.rules import Rules
from tests.ui import rig as rigging
from tests.ui.rig import DESK, DOOR, SlowModels, knowing_models, scene, wait_until

rig = rigging.rig


def test_a_short_gap_between_readers_does_not_release_the_camera():
    idler = Idler()
    looks = [
        (True, 0),
        (False, 1),
        (False, LINGER_S),
        (True, 7),
        (False, 8),
        (False, 8 + LINGER_S),
        (True, 20),
    ]
    assert [idler.is_idle(*look) for look in looks] == [False] * 5 + [True, False]


def test_with_no_reader_and_no_window_the_camera_is_released_and_wakes_covered(rig, monkeypatch):
    monkeypatch.setattr("shroudcam.app.idle.LINGER_S", 0)
    monkeypatch.setattr("shroudcam.app.engine.IDLE_SLATE_S", 0.02)
    rig.has_reader = False
    session = rig.start()
    session.edit_profile(lambda profile: profile.with_tick("cup", True))
    wait_until(lambda: rig.shown("shelf") > 0.9)  # the window alone keeps it awake
    session.set_protected(False)
    session.toggle_pass(Pass.EVERYONE)
    session.is_on_screen = False
    wait_until(lambda: session.status.state is State.IDLE and not rig.cameras_open)
    checks, sent = session.engine.stats.checks, rig.frames_sent
    wait_until(lambda: rig.frames_sent > sent + 3)  # so the device stays listed, and never turns green
    assert session.engine.stats.checks == checks and np.array_equal(rig.sent_bgr, slate(scene().size))

    cup_shown, send = [], rig.send
    rig.send = lambda frame: (send(frame), cup_shown.append(rig.shown("cup")))
    rig.has_reader = True
    wait_until(lambda: rig.shown("shelf") > 0.9)
    assert max(cup_shown) < 0.2
    assert (session.mode, session.passes.left_s(Pass.EVERYONE)) == (Mode.PROTECTED, 0)


def test_a_camera_that_starts_off_is_never_opened_and_resuming_does_not_turn_it_on(rig):
    rig.sessions.append(session := rig.build())
    session.set_camera_on(False)
    session.start()
    session.set_covered(False)
    wait_until(lambda: rig.frames_sent > 2)
    assert (session.status.state, rig.opened) == (State.CAMERA_OFF, [])
    session.set_camera_on(True)
    wait_until(lambda: session.status.state is State.LIVE)
    session.set_camera_on(False)
    wait_until(lambda: not rig.cameras_open)


def test_a_source_chosen_before_the_start_is_the_only_one_opened(rig):
    engine = Engine(
        open_source=lambda: rig._open_camera(DESK.id),
        open_sink=None,
        perception=knowing_models(None),
        rules=Rules(),
    )
    engine.set_source(lambda: rig._open_camera(DOOR.id))
    engine.start()
    wait_until(lambda: engine.status.state is State.LIVE)
    engine.stop()
    assert rig.opened == [DOOR.id]


def test_checks_go_on_while_the_room_model_downloads_and_every_rooms_rules_apply(rig):
    session = rig.start(perceive=(models := SlowModels("rooms")))
    wait_until(lambda: session.engine.stats.checks > 4 and rig.shown("presenter") > 0.8)
    assert rig.shown("shelf") < 0.2 and session.progress and session.status.state is State.LIVE
    models.arrived.set()
    wait_until(lambda: rig.shown("shelf") > 0.9)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who holds a device")
def test_a_program_that_keeps_the_webcam_open_is_named(tmp_path):
    (device := tmp_path / "video0").touch()
    with closing(BypassWatch()) as watch, device.open() as file:
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, pass_fds=[file.fileno()]):
            watch.look(str(device))
            assert watch.programs == []  # it may only be listing the cameras
            watch.look(str(device))
            assert watch.programs == ["cat"]
            file.close()
        watch.look(str(device))
        assert watch.programs == []

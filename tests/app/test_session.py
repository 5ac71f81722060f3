import threading

import numpy as np
import pytest

from shroudcam.app.choices import Choices
from shroudcam.app.profile import DEFAULT_PROFILE
from shroudcam.app.profile_store import load_profile, profile_path, save_profile
from shroudcam.app.remembered import Remembered
from shroudcam.app.settings import Settings, save_settings, settings_path
from shroudcam.app.slate import slate
from shroudcam.app.status import Mode, State
from shroudcam.values import ShroudcamError
from tests.ui import rig as rigging
from tests.ui.rig import DESK, DOOR, scene, wait_until

rig = rigging.rig


def tick_cup(profile):
    return profile.with_tick("cup", True)


def test_choices_survive_a_restart_but_protection_off_does_not(rig):
    session = rig.start()
    session.choose_camera(DOOR.id)
    session.edit_profile(tick_cup)
    session.set_protected(False)
    rig.stop()
    rig.opened.clear()
    session = rig.start()
    wait_until(lambda: rig.opened)
    assert (rig.opened, session.mode) == ([DOOR.id], Mode.PROTECTED)
    assert "cup" in session.profile.hide


def test_the_demo_plays_until_a_camera_arrives_and_that_is_protected(rig):
    rig.cameras = []
    session = rig.start()
    session.set_protected(False)
    wait_until(lambda: session.is_demo and session.status.state is State.UNPROTECTED)
    rig.cameras = [DESK]
    wait_until(lambda: rig.opened)
    assert (session.is_demo, session.mode) == (False, Mode.PROTECTED)


def test_a_missing_camera_is_waited_for_and_never_swapped_for_another(rig):
    save_settings(Settings(camera=DOOR.id))
    rig.cameras = [DESK]
    session = rig.start()
    wait_until(lambda: session.status.state is State.FAULT)
    assert "not found" in session.status.problem
    rig.cameras = [DESK, DOOR]
    wait_until(lambda: session.status.state is State.LIVE)
    assert rig.opened == [DOOR.id]


def test_uncovering_never_leads_back_to_an_unprotected_picture(rig):
    session = rig.start()
    session.set_protected(False)
    session.set_covered(True)
    session.set_covered(False)
    assert session.mode is Mode.PROTECTED


def test_closing_leaves_the_call_on_a_slate(rig):
    rig.start()
    wait_until(lambda: rig.shown("shelf") > 0.9)
    rig.stop()
    assert np.array_equal(rig.sent_bgr, slate(scene().size))


@pytest.mark.parametrize(
    ("locate", "content"),
    [
        (lambda: profile_path(None), 'hide = ["cu'),
        (lambda: profile_path(None), "hide = []\n[format]\nversion = 2\n"),
        (settings_path, "\0\0\0"),
    ],
    ids=["cut off", "newer", "settings"],
)
def test_an_unreadable_file_covers_the_room_and_is_kept(rig, locate, content):
    path = locate()
    path.parent.mkdir(parents=True)
    path.write_text(content)
    session = rig.start()
    session.edit_profile(lambda profile: profile.with_tick("room", False))
    session.choose_camera(DOOR.id)
    wait_until(lambda: session.status.room and rig.shown("presenter") > 0.8)
    assert rig.shown("shelf") < 0.2
    assert str(path) in session.profile_problem
    assert path.read_text() == content

    session.manage(Choices.start_afresh)
    wait_until(lambda: rig.shown("shelf") > 0.9)
    assert (session.profile, session.profile_problem) == (DEFAULT_PROFILE, None)
    assert path.with_name(f"{path.name}.kept-1").read_text() == content


def test_a_file_edited_by_hand_applies_while_the_app_runs(rig):
    rig.start()
    wait_until(lambda: rig.shown("cup") > 0.9)
    save_profile(tick_cup(DEFAULT_PROFILE))
    wait_until(lambda: rig.shown("cup") < 0.2 and rig.shown("shelf") > 0.9)


def test_a_tick_does_not_undo_a_change_made_by_hand(rig):
    remembered = Remembered(load_profile, save_profile, DEFAULT_PROFILE)
    remembered.edit(tick_cup)
    save_profile(DEFAULT_PROFILE.with_tick("book", True))
    remembered.sync()
    assert {"cup", "book"} <= load_profile().hide == remembered.value.hide


def test_a_change_that_cannot_be_saved_holds_and_is_saved_later(rig):
    refusals = [ShroudcamError("The disk is full.")]

    def save(profile):
        if refusals:
            raise refusals.pop()
        save_profile(profile)

    remembered = Remembered(load_profile, save, DEFAULT_PROFILE)
    remembered.edit(tick_cup)
    remembered.sync()
    assert remembered.unwritable and "cup" in remembered.value.hide
    remembered.sync()
    assert not remembered.unwritable and "cup" in load_profile().hide


def test_a_lost_backdrop_is_reported_and_costs_no_protection(rig, tmp_path):
    save_profile(tick_cup(DEFAULT_PROFILE).changed(backdrop=tmp_path / "gone.jpg"))
    session = rig.start()
    wait_until(lambda: rig.shown("shelf") > 0.9)
    assert "gone.jpg" in session.minor_problem and rig.shown("cup") < 0.2


def test_nothing_waits_for_a_camera_list_that_hangs(rig):
    release = threading.Event()

    class Hanging:
        def __iter__(self):
            release.wait(rigging.PATIENCE_S)
            return iter([DESK])

    rig.cameras = Hanging()
    session = rig.start()
    session.edit_profile(tick_cup)
    session.set_covered(True)
    assert (session.cameras, session.is_demo, session.status.state) == (None, False, State.STARTING)
    release.set()
    wait_until(lambda: session.status.state is State.COVERED)

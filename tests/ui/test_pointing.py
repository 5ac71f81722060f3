import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt

from shroudcam.app.profile_store import load_profile
from shroudcam.app.teaching.library import Library
from shroudcam.filters.appearance import Appearance
from shroudcam.values import Box
from tests.ui.rig import DOOR, StillScene, scene

SHELF = Box(0.03, 0.44, 0.17, 0.63)


@pytest.fixture
def pointing(open_app, rig, until):
    session, desktop = open_app()
    until(lambda: rig.shown("cup") > 0.9)
    desktop.window.point.click()
    return session, desktop.window


@pytest.fixture
def click(qtbot):
    def on(window, box):
        place = window.overlay.rect_of(box).center().toPoint()
        qtbot.mouseClick(window.overlay, Qt.MouseButton.LeftButton, pos=place)
        return window.point_menu

    return on


@pytest.fixture
def drag(qtbot):
    def out(window, box):
        rect = window.overlay.rect_of(box).toRect()
        qtbot.mousePress(window.overlay, Qt.MouseButton.LeftButton, pos=rect.bottomRight())
        qtbot.mouseRelease(window.overlay, Qt.MouseButton.LeftButton, pos=rect.topLeft())
        return window.point_menu

    return out


def test_a_click_hides_a_class_and_shows_one_of_it(pointing, rig, click, choose, until):
    session, window = pointing
    cup = scene().boxes["cup"]
    choose(click(window, cup), "Hide all")
    until(lambda: rig.shown("cup") < 0.1 and any(seen.hidden for seen in session.status.sightings))
    choose(click(window, cup), "Show this one")
    until(lambda: rig.shown("cup") > 0.9)
    assert "cup" in session.profile.hide
    choose(click(window, cup), "Hide this one again")
    until(lambda: rig.shown("cup") < 0.1)
    choose(click(window, cup), "Show all")
    assert "cup" not in session.profile.hide


def test_a_zone_drawn_on_a_mirrored_preview_hides_the_right_place(pointing, rig, drag, click, choose, until):
    _, window = pointing
    window.mirror.click()
    assert window.overlay.rect_of(SHELF).left() > window.overlay.width() / 2
    choose(drag(window, SHELF), "Always hide")
    until(lambda: rig.shown("shelf") < 0.2 and load_profile().zones)
    assert load_profile().zones[0].box == pytest.approx(SHELF, abs=0.01)
    choose(click(window, SHELF), "Remove")
    until(lambda: rig.shown("shelf") > 0.9)


def test_the_keyboard_is_enough_to_draw_and_to_pick(pointing, qtbot, choose):
    session, window = pointing
    key = Qt.Key
    for pressed in (key.Key_B, key.Key_Left, key.Key_Left):
        qtbot.keyClick(window.overlay, pressed)
    qtbot.keyClick(window.overlay, key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(window.overlay, key.Key_Return)
    choose(window.point_menu, "Always show")
    assert session.profile.live_zones[0].box == pytest.approx((0.35, 0.4, 0.55, 0.625))
    qtbot.keyClick(window.overlay, key.Key_Right)
    assert window.overlay.accessibleDescription() == "Cat"
    qtbot.keyClick(window.overlay, key.Key_Return)
    choose(window.point_menu, "Hide all")
    assert "cat" in session.profile.hide
    qtbot.keyClick(window.overlay, key.Key_Escape)
    assert not window.preview.pointing


def test_zones_that_are_lost_cover_the_room_until_the_user_confirms_them(
    pointing, rig, drag, choose, until, monkeypatch
):
    session, window = pointing
    choose(drag(window, Box(0.8, 0.1, 0.95, 0.3)), "Always hide")
    until(lambda: session.status.insight.zones)
    elsewhere = cv2.flip(scene().image_bgr, -1)
    monkeypatch.setattr(StillScene, "frame_at", lambda self, time_s: elsewhere.copy())
    session.choose_camera(DOOR.id)
    until(lambda: window.notices.zones.isVisible() and window.banner.title.text() == "Room hidden")
    window.notices.zones_fit.click()
    until(lambda: not window.notices.zones.isVisible())


def test_a_presenter_who_is_remembered_but_looks_different_is_asked_about(
    open_app, rig, click, choose, until
):
    session, desktop = open_app()
    window = desktop.window
    until(lambda: session.status.insight.appearance is not None)
    window.point.click()
    choose(click(window, scene().boxes["presenter"]), "Remember me")
    until(lambda: Library().lessons.presenter is not None)
    look = Library().lessons.presenter.histograms
    rig.stop()

    Library().remember_presenter(Appearance(np.roll(look, look.shape[-1] // 2, axis=-1)))
    session, desktop = open_app()
    until(desktop.window.notices.unsure.isVisible)
    assert rig.shown("presenter") < 0.2
    desktop.window.notices.its_me.click()
    until(
        lambda: (
            rig.shown("presenter") > 0.8
            and np.allclose(Library().lessons.presenter.histograms, look, atol=0.05)
        )
    )


def test_someone_is_let_be_seen_and_hidden_again(open_app, rig, click, choose, until):
    session, desktop = open_app()
    until(lambda: session.status.insight.appearance is not None)
    look = session.status.insight.appearance.histograms
    session.engine.order(
        lambda pipeline: pipeline.recall_presenter(Appearance(np.roll(look, look.shape[-1] // 2, axis=-1)))
    )
    until(lambda: session.status.insight.presenter_unsure and rig.shown("presenter") < 0.2)
    desktop.window.point.click()
    choose(click(desktop.window, scene().boxes["presenter"]), "Let them be seen")
    until(lambda: rig.shown("presenter") > 0.8 and desktop.window.notices.guests.isVisible())
    desktop.window.notices.hide_guests.click()
    until(lambda: rig.shown("presenter") < 0.2 and not desktop.window.notices.guests.isVisible())


def test_a_thing_is_taught_by_example_hidden_and_forgotten(pointing, rig, drag, choose, answer, until):
    """With the real model for taught things."""
    session, window = pointing
    choose(drag(window, scene().boxes["cat"]), "Hide this thing")
    answer(window, "<b>Tom</b> & co")
    until(lambda: "<b>Tom</b> & co" in load_profile().hide or window.notices.errands.dismiss.isVisible())
    until(lambda: rig.shown("cat") < 0.1 and rig.shown("cup") > 0.9)
    assert "<b>Tom</b> & co" in window.rules.everywhere.shown_names()

    choose(window.menus, "My things")
    next(child for child in window.children() if hasattr(child, "forget")).forget.click()
    answer(window)
    until(lambda: rig.shown("cat") > 0.9 and not Library().lessons.things)
    assert session.profile_problem is None


def test_a_zone_follows_the_room_and_is_stored_where_it_ended_up(pointing, drag, choose, until, monkeypatch):
    session, window = pointing
    choose(drag(window, SHELF), "Always hide")
    until(lambda: session.status.insight.zones)
    shifts = iter(range(1, 33))
    monkeypatch.setattr(
        StillScene, "frame_at", lambda self, time_s: np.roll(self.image_bgr, next(shifts, 32), 1)
    )
    until(lambda: session.status.insight.zones[0].x0 > SHELF.x0 + 0.04)
    window.put_away()
    assert session.profile.zones[0].x == pytest.approx(SHELF.x0 + 0.05, abs=0.015)


def test_a_taught_room_gets_rules_of_its_own(pointing, rig, answer, until, monkeypatch):
    """With the real room model."""
    monkeypatch.setattr("shroudcam.app.taught.FILMING_S", 0)
    session, window = pointing
    window.rules.tabs.setCurrentIndex(1)
    window.rules.by_video.click()
    answer(window, "Den")
    until(lambda: "has been added" in window.notices.errands.message.text())
    window.rules.in_room.toggled.emit("cup", True)
    until(lambda: session.status.room == "Den" and rig.shown("cup") < 0.1 and rig.shown("shelf") > 0.9)
    assert session.profile.ticks("Den") == {"cup"}

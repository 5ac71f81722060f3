import cv2
import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtWidgets import (
    QFileDialog,
    QLabel,
)

from shroudcam.app.perception import Perception
from shroudcam.app.profile import DEFAULT_PROFILE
from shroudcam.app.profile_store import load_profile, profile_path, save_profile
from shroudcam.app.slate import slate
from shroudcam.app.status import State
from shroudcam.ui.theme import TONES
from shroudcam.values import Style
from tests.ui.rig import DESK, DOOR, SlowModels, scene


def click_row(qtbot, checklist, name, *, on_box=True):
    index = checklist.index_of(name)
    checklist.view.scrollTo(index)
    place = checklist.view.visualRect(index).center()
    if on_box:
        place.setX(14)
    qtbot.mouseClick(checklist.view.viewport(), Qt.MouseButton.LeftButton, pos=place)


def preview_colour(window, x_share, y_share):
    area, image = window.preview.picture_rect(), window.preview.grab().toImage()
    return image.pixelColor(area.x() + int(x_share * area.width()), area.y() + int(y_share * area.height()))


def test_ticking_a_box_takes_the_object_out_of_the_virtual_camera(open_app, rig, qtbot, until):
    """With the real detector and matte."""
    save_profile(DEFAULT_PROFILE.changed(rooms={}))
    _, desktop = open_app(perceive=Perception.from_store)
    things = desktop.window.rules.everywhere
    until(lambda: rig.shown("cup") > 0.9 and "cup" in things.shown_names()[:15])

    click_row(qtbot, things, "cup")
    until(lambda: rig.shown("cup") < 0.1 and rig.shown("shelf") > 0.9 and rig.shown("presenter") > 0.8)
    until(lambda: "cup" in load_profile().hide and "Cup" in desktop.window.banner.detail.text())

    click_row(qtbot, things, "cup")
    until(lambda: rig.shown("cup") > 0.9)


def test_a_rule_for_one_room_holds_only_there(open_app, rig, qtbot, until):
    session, desktop = open_app()
    rules = desktop.window.rules
    until(lambda: rig.shown("cup") > 0.9 and rules.rooms.shown_names()[0] == "office")
    until(lambda: desktop.window.strip.room.reading.text() == "Office, 100% sure")
    rules.tabs.setCurrentIndex(1)
    click_row(qtbot, rules.in_room, "cup")
    click_row(qtbot, rules.rooms, "kitchen", on_box=False)
    click_row(qtbot, rules.in_room, "cat")
    click_row(qtbot, rules.rooms, "hallway")
    assert [session.profile.ticks(room) for room in ("office", "kitchen", "hallway")] == [
        {"cup"},
        {"cat"},
        {"room"},
    ]
    until(lambda: rig.shown("cup") < 0.1 and rig.shown("shelf") > 0.9)


def test_search_and_the_keyboard_are_enough_to_tick(open_app, qtbot):
    session, desktop = open_app()
    things = desktop.window.rules.everywhere
    qtbot.keyClicks(things.search, "WINE")
    assert things.shown_names() == ["wine glass"]
    qtbot.keyClick(things.view, Qt.Key.Key_Down)
    qtbot.keyClick(things.view, Qt.Key.Key_Space)
    assert "wine glass" in session.profile.hide
    qtbot.keyClicks(things.search, "(")
    assert things.shown_names() == [] and things.empty.isVisible()


def test_what_a_group_hides_shows_as_ticked_and_cannot_be_unticked_alone(open_app, qtbot):
    session, desktop = open_app()
    things, before = desktop.window.rules.everywhere, session.profile
    click_row(qtbot, things, "laptop")
    assert things.index_of("laptop").data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked.value
    assert session.profile == before


def test_things_in_view_rise_but_never_under_the_pointer(open_app, until):
    _session, desktop = open_app()
    things = desktop.window.rules.everywhere
    things.view.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    before = things.shown_names()
    until(lambda: things.index_of("cat").data(Qt.ItemDataRole.AccessibleDescriptionRole) == "in view")
    assert things.shown_names() == before
    things.view.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    until(
        lambda: things.shown_names()[:7] == ["bystanders", "screens", "room", "text", "tattoos", "cat", "cup"]
    )


def test_cover_and_protection_off(open_app, rig, until):
    _session, desktop = open_app()
    window = desktop.window
    window.banner.protection.click()
    until(lambda: "Protection is off" in window.windowTitle())
    assert np.array_equal(rig.sent_bgr, scene().image_bgr)
    assert window.banner.grab().toImage().pixelColor(30, 4) == QColor(TONES["danger"])

    window.banner.cover.click()
    until(lambda: window.banner.title.text() == "Covered")
    assert np.array_equal(rig.sent_bgr, slate(scene().size))
    window.banner.cover.click()
    until(lambda: window.banner.title.text() == "Protection is on")
    assert window.banner.protection.isChecked()


def test_the_preview_keeps_red_red_and_mirroring_stays_out_of_the_call(open_app, rig, until):
    _, desktop = open_app()
    cup = scene().box_at("cup", 0)
    x, y = cup.x0 * 0.55 + cup.x1 * 0.45, cup.y0 * 0.3 + cup.y1 * 0.7

    def is_red(x):
        colour = preview_colour(desktop.window, x, y)
        return colour.red() > 2.5 * colour.blue()

    until(lambda: is_red(x) and rig.shown("cup") > 0.9)
    desktop.window.mirror.click()
    assert is_red(1 - x) and not is_red(x)
    sent_bgr = rig.sent_bgr
    until(lambda: rig.sent_bgr is not sent_bgr)
    assert rig.shown("cup") > 0.9


def test_a_hidden_window_runs_no_timer(open_app):
    _, desktop = open_app()
    timers = desktop.window.findChildren(QTimer)
    assert sum(timer.isActive() for timer in timers) >= 3
    desktop.window.hide()
    assert not [timer for timer in timers if timer.isActive() and not timer.isSingleShot()]


def test_the_pickers_apply_and_a_cameras_name_is_plain_text(open_app, rig, qtbot, until):
    _session, desktop = open_app()
    window = desktop.window
    until(lambda: window.camera.currentText() == DESK.name and rig.opened)
    qtbot.keyClick(window.camera, Qt.Key.Key_Down)
    qtbot.keyClick(window.rules.cover_style, Qt.Key.Key_Down)
    until(lambda: rig.opened == [DESK.id, DOOR.id] and load_profile().style is Style.ERASE)
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_a_backdrop_is_chosen_shown_and_removed(open_app, rig, qtbot, until, tmp_path):
    cv2.imwrite(str(tmp_path / "blue.png"), np.full((90, 160, 3), (200, 0, 0), np.uint8))
    session, desktop = open_app()
    rules = desktop.window.rules
    rules.backdrop.click()
    dialog = rules.findChild(QFileDialog)
    dialog.filesSelected.emit([str(tmp_path / "blue.png")])
    dialog.reject()
    click_row(qtbot, rules.everywhere, "room")
    until(lambda: rig.sent_bgr is not None and tuple(rig.sent_bgr[20, 20]) == (200, 0, 0))
    rules.backdrop.click()
    assert session.profile.backdrop is None


def test_without_devices_the_window_plays_the_demo_and_says_what_to_install(open_app, rig, until):
    rig.cameras, rig.output_problem = [], "There is no virtual camera yet. Run: sudo make one"
    session, desktop = open_app()
    notices = desktop.window.notices
    until(lambda: session.status.state is State.LIVE and notices.output.isVisible())
    assert desktop.window.camera.currentText() == "Demo scene"
    notices.output.copy.click()
    assert QGuiApplication.clipboard().text() == "sudo make one"
    rig.output_problem = None
    until(lambda: rig.name in notices.ready.message.text() and not notices.output.isVisible())


def test_a_download_shows_its_progress_while_the_window_stays_usable(open_app, qtbot, until):
    session, desktop = open_app(perceive=(models := SlowModels()))
    notice = desktop.window.notices.download
    until(lambda: "40 of 160 MB" in notice.message.text())
    click_row(qtbot, desktop.window.rules.everywhere, "cup")
    assert "cup" in session.profile.hide
    models.arrived.set()
    until(lambda: not notice.isVisible())


def test_a_damaged_profile_is_explained_and_can_be_set_aside(open_app, until):
    profile_path(None).parent.mkdir(parents=True)
    profile_path(None).write_text('hide = ["cupp"]\n[format]\nversion = 1')
    _, desktop = open_app()
    window = desktop.window
    assert "'cupp'" in window.notices.profile.message.text() and not window.rules.tabs.isEnabled()
    window.notices.afresh.click()
    until(lambda: window.rules.tabs.isEnabled() and not window.notices.profile.isVisible())

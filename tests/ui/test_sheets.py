"""The dialogs, and dropping files."""

import cv2
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenuBar,
    QSlider,
    QTabBar,
    QWidget,
)

from shroudcam.app.beacons import wifi
from shroudcam.app.profile import Thresholds
from shroudcam.app.profile_store import load_profile
from shroudcam.app.teaching.lessons import Beacon, BeaconKind
from shroudcam.app.teaching.library import Library
from shroudcam.ui.advanced.sheet import Advanced
from shroudcam.ui.files_sheet import FilesSheet
from shroudcam.ui.sheet import Sheet
from tests.ui.rig import SlowModels, scene


def drop(window, *urls):
    dragged = QMimeData()
    dragged.setUrls([url if isinstance(url, QUrl) else QUrl.fromLocalFile(url) for url in urls])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    event = QDropEvent(
        QPointF(9, 9), actions, dragged, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    )
    window.dropEvent(event)
    return event.dropAction(), window.findChild(FilesSheet)


@pytest.fixture
def photo(tmp_path):
    cv2.imwrite(str(tmp_path / "desk.png"), scene().image_bgr)
    return tmp_path / "desk.png"


def test_dropped_files_are_filtered_beside_themselves_with_a_summary(open_app, photo, until):
    session, desktop = open_app()
    session.edit_profile(lambda profile: profile.changed(hide={"cup"}))
    assert drop(desktop.window, QUrl("https://example.invalid/a.jpg"))[1] is None
    (broken := photo.with_name("broken.mp4")).write_text("no video")
    (earlier := photo.with_stem("desk-filtered")).write_text("mine")
    action, sheet = drop(desktop.window, broken, photo)
    until(lambda: sheet.state.text() == "Finished: 1 filtered, 1 failed.")
    assert action == Qt.DropAction.CopyAction and earlier.read_text() == "mine"
    assert "desk-filtered-2.png: hid cup" in sheet.summary.toPlainText()
    changed = (
        cv2.absdiff(cv2.imread(str(photo.with_stem("desk-filtered-2"))), scene().image_bgr).max(axis=2) > 8
    )
    assert changed[scene().masks["cup"] == 255].mean() > 0.9


def test_a_cancelled_job_leaves_nothing(open_app, photo, until):
    _, desktop = open_app(perceive=(models := SlowModels()))
    _, sheet = drop(desktop.window, photo)
    sheet.cancel.click()
    models.arrived.set()
    until(lambda: sheet.state.text().startswith("Cancelled"))
    assert [path for path in photo.parent.iterdir() if path.is_file()] == [photo]


def test_profiles_are_made_in_the_window_and_switched_from_the_tray(
    open_app, rig, choose, answer, until, tmp_path
):
    session, desktop = open_app()
    window = desktop.window
    choose(window.profiles, "New")
    answer(window, "R&D")
    until(lambda: session.choices.name == "R&D")
    session.edit_profile(lambda profile: profile.with_tick("cup", True))
    until(
        lambda: (
            rig.shown("cup") < 0.1 and rig.shown("shelf") > 0.9 and len(desktop.tray.profiles.actions()) == 2
        )
    )
    choose(desktop.tray.profiles, "Default")
    until(lambda: rig.shown("cup") > 0.9)

    (tmp_path / "theirs.toml").write_text('hide = ["diploma"]\n[format]\nversion = 1')
    choose(window.profiles, "Import")
    window.findChild(QFileDialog).filesSelected.emit([str(tmp_path / "theirs.toml")])
    until(lambda: "'diploma'" in window.notices.errands.message.text())
    assert session.choices.names == ["default", "R&D"]


def test_the_advanced_settings_apply(open_app, choose, until, monkeypatch):
    monkeypatch.setattr(wifi, "network_names", lambda: ["<i>Flat 3"])
    session, desktop = open_app()
    session.edit_profile(lambda profile: profile.with_tick("cup", True))
    choose(desktop.window.menus, "Advanced")
    sheet = desktop.window.findChild(Advanced)
    sheet.general.fields["cover"].setKeySequence(QKeySequence("Ctrl+Alt+K"))
    sheet.general.fields["held"].setKeySequence(QKeySequence("K"))
    until(sheet.general.problem.isVisible)
    assert (session.settings.hotkeys.cover, session.settings.hotkeys.held) == ("Ctrl+Alt+K", "Ctrl+Shift+F11")

    sheet.tabs.setCurrentWidget(sheet.detection)
    sheet.detection.slider.setValue(4)
    until(
        lambda: "Cup 0.99" in [entry.text() for entry in sheet.detection.legend] and load_profile().thresholds
    )
    assert (
        sheet.detection.lines["optimal"].value() == load_profile().thresholds.optimal < Thresholds().optimal
    )

    session.set_camera_on(False)  # with a beacon assigned, a check would load the real room model
    sheet.tabs.setCurrentWidget(sheet.beacons)
    sheet.beacons.kind.setCurrentText("Wi-Fi network")
    until(sheet.beacons.assign.isEnabled)
    sheet.beacons.assign.click()
    choose(sheet.beacons.rooms_menu, "Office")
    until(lambda: sheet.beacons.entries.item(0).text() == "<i>Flat 3: Office (heard)")
    assert Library().lessons.beacons == {Beacon(BeaconKind.WIFI, "<i>Flat 3"): {"office"}}


def test_every_control_has_a_name_and_takes_the_keyboard(open_app, choose, monkeypatch):
    monkeypatch.setattr("shroudcam.app.doctor._time_the_demo", lambda perception: (0, 0))
    _, desktop = open_app()
    window = desktop.window
    for item in ("Advanced", "My things", "Which camera", "Check my"):
        choose(window.menus, item)
    window.rules.by_words.click()
    assert len(window.findChildren(Sheet)) == 5
    kinds = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider)
    controls = [
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, kinds)
        and type(widget).__name__ != "QToolButton"
        and widget.window().windowType() != Qt.WindowType.Popup
        and not isinstance(widget.parent(), (QLineEdit, QTabBar, QMenuBar))
    ]
    assert len(controls) > 50
    for control in controls:
        named = control.parent() if control.parent().inherits("QKeySequenceEdit") else control
        assert named.accessibleName() and named.focusPolicy() & Qt.FocusPolicy.TabFocus, control
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert all(one.minimumSizeHint().height() < 700 for one in (window, *window.findChildren(Sheet)))

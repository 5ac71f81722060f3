import time
from itertools import count

import pytest
from PySide6.QtWidgets import QApplication, QWidget

from shroudcam.app.lookout import recording
from shroudcam.app.lookout.motions import Motions
from shroudcam.app.status import State, Status
from shroudcam.filters.gestures import calibration, puppet
from shroudcam.ui.lookout_sheet import LookoutSheet
from shroudcam.ui.sheet import Question
from shroudcam.ui.theme import LIGHT, apply_theme
from tests.lookout.acting import MIDDLE, Cast, raising
from tests.ui.rig import wait_until


class Clock:
    """A twentieth of a second passes with each reading, so a busy machine loses no frames."""

    def __init__(self):
        self._readings, self.now_s = count(), 0.0

    def monotonic(self):
        self.now_s = next(self._readings) / 20
        return self.now_s


def until(condition):
    wait_until(condition, lambda: (QApplication.processEvents(), time.sleep(0.02)))


@pytest.fixture
def open_sheet(qapp, qtbot, monkeypatch):
    apply_theme(qapp, LIGHT)
    clock, cast, window = Clock(), Cast({MIDDLE: raising(puppet.HELD_UP, at_s=0.5)}), QWidget()
    qtbot.addWidget(window)
    monkeypatch.setattr(recording, "time", clock)
    monkeypatch.setattr(recording, "COUNTDOWN_S", 0.2)
    monkeypatch.setattr(recording, "LENGTH_S", 2.2)
    monkeypatch.setattr(calibration, "SYNTHETIC_COUNT", 4)

    def start(*, has_camera=True):
        def status():
            image_bgr = cast.frame(round(clock.now_s * 10)).image_bgr
            return Status(image_bgr, State.LIVE, image_bgr if has_camera else None)

        sheet = LookoutSheet(status, cast.models, window)
        sheet.show()
        return sheet

    return start


def test_record_recalibrate_and_forget(open_sheet):
    sheet = open_sheet()
    assert not sheet.recalibrate.isEnabled()
    sheet.photo.click()
    assert not sheet.browsing.isEnabled()
    until(lambda: "Raise your phone" in sheet.cue.text() and not sheet.grab().isNull())
    until(sheet.recalibrate.isEnabled)
    assert sheet.entries.item(0).text().startswith("photo-1")
    sheet.recalibrate.click()
    until(lambda: "calibrated" in sheet.summary.text() and sheet.forget.isEnabled())
    sheet.forget.click()
    until(lambda: not sheet.entries.count())
    assert not Motions().read().motions


def test_stopping_saves_nothing(open_sheet):
    sheet = open_sheet()
    sheet.photo.click()
    until(sheet.stop.isVisible)
    sheet.stop.click()
    until(sheet.photo.isEnabled)
    assert not Motions().path.exists()


def test_without_a_camera_it_says_so(open_sheet):
    sheet = open_sheet(has_camera=False)
    sheet.photo.click()
    until(lambda: "not sending pictures" in sheet.errands.message.text())


def test_a_damaged_file_can_be_cleared(open_sheet, home):
    home.mkdir()
    (home / "motions.toml").write_text("[")
    sheet = open_sheet()
    assert "not valid TOML" in sheet.summary.text()
    sheet.forget_all.click()
    sheet.findChild(Question).yes.click()
    until(sheet.photo.isEnabled)

import os
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSystemTrayIcon

from shroudcam.app.control import tell_all
from shroudcam.app.passes import LENGTHS_S, Pass, Passes
from shroudcam.app.remote import remote_control
from shroudcam.app.status import Sighting, State, Status
from shroudcam.ui.alerts import Alerts
from shroudcam.ui.main import Desktop
from shroudcam.ui.tray import Tray
from shroudcam.values import Box
from tests.ui.rig import PATIENCE_S


@pytest.fixture
def panel(monkeypatch):
    state = {"there": True}
    monkeypatch.setattr(Tray, "isSystemTrayAvailable", lambda self: state["there"])
    return state


def test_the_tray_controls_the_filter_and_looks_different_in_each_state(open_app, until):
    _, desktop = open_app()
    tray, looks = desktop.tray, []
    for action, title in (
        (None, "Protection is on"),
        (desktop.window.call.protection, "Protection is off"),
        (desktop.window.call.by_name["cover"], "Covered"),
    ):
        if action:
            action.trigger()
        until(lambda title=title: title in tray.toolTip() and title in desktop.window.windowTitle())
        look = tray.icon().pixmap(22, 22).toImage()
        assert look not in looks
        looks.append(look)
    assert desktop.window.banner.cover.isChecked()


def test_with_a_tray_closing_keeps_the_filter_running(open_app, panel, qtbot):
    _, desktop = open_app()
    desktop.window.compare.click()
    with qtbot.assertNotEmitted(desktop.finished):
        desktop.window.close()
    desktop.tray.activated.emit(QSystemTrayIcon.ActivationReason.Trigger)
    assert desktop.window.isVisible() and not desktop.window.preview.compare


def test_tray_alert_with_window_closed_sends_notification_that_opens_window(
    open_app, panel, until, sent_notifications
):
    _, desktop = open_app()
    until(desktop.window.isActiveWindow)
    desktop.window.close()
    until(lambda: QGuiApplication.focusWindow() is None)
    desktop.window.call.by_name["cover"].trigger()
    until(lambda: {"Shroudcam is still running", "Covered"} <= {sent.title for sent in sent_notifications})
    threading.Thread(target=sent_notifications[-1].on_click).start()
    until(desktop.window.isVisible)


def test_tray_rejected_notification_shows_balloon(open_app, until, sent_notifications, monkeypatch):
    balloons = []
    monkeypatch.setattr(Tray, "showMessage", lambda self, title, body: balloons.append(title))
    _, desktop = open_app()
    for title, is_accepted in (("Accepted", True), ("Rejected", False)):
        desktop.tray.send_notification(title, "Body")
        threading.Thread(target=sent_notifications[-1].accepted.set_result, args=(is_accepted,)).start()
    until(lambda: balloons)
    assert balloons == ["Rejected"]


def test_without_a_tray_closing_quits(open_app, panel, qtbot):
    panel["there"] = False
    _, desktop = open_app()
    with qtbot.waitSignal(desktop.finished):
        desktop.window.close()


def test_the_window_comes_back_if_the_tray_goes_away(open_app, panel, until):
    _, desktop = open_app()
    desktop.window.close()
    panel["there"] = False
    until(desktop.window.isVisible)


_APP = """
from shroudcam.__main__ import main as shroudcam
from shroudcam.ui import launch, main
from tests.ui.rig import Rig

class Announcing(main.Desktop):
    def show(self, **options):
        super().show(**options)
        print("shown", flush=True)

rig = Rig()
main.Tray.send_notification = lambda *_: None
main.Desktop, launch.Session = Announcing, rig.build
shroudcam()
"""


@pytest.mark.skipif(os.name != "posix", reason="Windows has no SIGTERM to catch")
def test_the_app_exits_cleanly_when_the_system_asks(rig, pytestconfig):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _APP], cwd=pytestconfig.rootpath, **pipes) as app:
        try:
            assert app.stdout.readline() == "shown\n"
            app.send_signal(signal.SIGTERM)
            errors = app.communicate(timeout=PATIENCE_S)[1]
        finally:
            app.kill()
    assert app.returncode == 0 and "Traceback" not in errors


def test_at_login_without_a_tray_the_window_appears_with_the_camera_off(
    themed, qtbot, rig, panel, until, monkeypatch
):
    monkeypatch.setattr("shroudcam.ui.main.PANEL_STARTS_WITHIN_S", 0)
    panel["there"] = False
    rig.sessions.append(session := rig.build())
    session.set_camera_on(False)
    session.start()
    desktop = Desktop(session)
    qtbot.addWidget(desktop.window)
    desktop.show(in_tray=True)
    until(desktop.window.banner.wake.isVisible)
    desktop.tray.timer.stop()
    assert not rig.opened


def test_a_second_launch_brings_a_closed_window_back(open_app, panel, until):
    session, desktop = open_app()
    desktop.window.close()
    until(lambda: not session.is_on_screen)
    with remote_control(session.engine, session.set_mode, desktop.summoned.emit):
        tell_all("show")
    until(lambda: desktop.window.isVisible() and session.is_on_screen)


def test_a_pass_shows_its_time_and_expires_by_itself(open_app, until, monkeypatch):
    session, desktop = open_app()
    everyone, notice = desktop.window.call.by_name["everyone"], desktop.window.notices.passes[Pass.EVERYONE]
    everyone.trigger()
    until(lambda: "Showing everyone" in desktop.tray.toolTip() and notice.isVisible())
    assert "bystanders" not in session.engine._rules.everywhere
    monkeypatch.setitem(LENGTHS_S, Pass.EVERYONE, 0)
    until(lambda: "bystanders" in session.engine._rules.everywhere and not everyone.isChecked())


def test_a_private_notice_comes_once_and_says_why():
    passer_by = (Sighting("person", 0.9, Box(0, 0, 0.2, 1), hidden=True),)
    session = SimpleNamespace(bypass=SimpleNamespace(programs=[]), passes=Passes(), profile_problem=None)
    session.vigil = SimpleNamespace(photo_news=lambda: None)
    alerts, heard = Alerts(), []
    for now_s, state, extra in (
        (0, State.LIVE, {"sightings": passer_by}),
        (1, State.LIVE, {}),
        (9, State.LIVE, {"sightings": passer_by}),
        (10, State.FAULT, {"problem": "Unplugged."}),
        (11, State.FAULT, {"problem": "Unplugged."}),
        (200, State.LIVE, {"sightings": passer_by}),
    ):
        session.status = Status(None, state, **extra)
        heard += [(now_s, alert.detail) for alert in [alerts.news(session, now_s)] if alert]
    assert [now_s for now_s, _ in heard] == [0, 10, 200] and heard[1][1] == "Unplugged."


def test_the_tray_and_the_call_menu_share_one_screen_tag(open_app, choose, monkeypatch):
    monkeypatch.setenv("DISPLAY", "")  # the windows of whoever runs the tests are not ours to read
    _, desktop = open_app()
    choose(desktop.tray.contextMenu(), "Show ScreenTag")
    assert [window.isVisible() for window in desktop.tags.windows.values()] == [True]
    choose(desktop.window.menus, "Show ScreenTag")
    assert not desktop.tags.windows

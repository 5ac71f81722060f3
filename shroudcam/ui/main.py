"""Open the window and the tray, and decide what closing means."""

import signal
import sys
import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from shroudcam.app.permission import request_camera_permission
from shroudcam.app.remote import remote_control
from shroudcam.app.session import Session
from shroudcam.ui.profile_menu import ProfileMenu
from shroudcam.ui.tags import Tags
from shroudcam.ui.theme import DARK, LIGHT, apply_theme, badge
from shroudcam.ui.tray import Tray
from shroudcam.ui.window import MainWindow

PANEL_STARTS_WITHIN_S = 15.0  # at login we may be up before the tray is


class Desktop(QObject):
    """While the camera runs there is always a window or a tray icon to show for it."""

    finished = Signal()
    summoned = Signal()  # from any thread

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._explained, self._patient_until_s = False, 0.0
        self.window = window = MainWindow(session)
        self.tags = Tags(self)
        self.tray = Tray(session, window.call, ProfileMenu(session, window.notices.errands), self.tags, self)
        window.menus.offer_tags(self.tags)
        window.closed.connect(self._after_closing)
        window.quit_requested.connect(self.finished)
        self.summoned.connect(window.bring_forward, Qt.ConnectionType.QueuedConnection)
        self.tray.window_requested.connect(window.bring_forward)
        self.tray.quit_requested.connect(self.finished)
        self.tray.timer.timeout.connect(self._look_after)

    def show(self, *, in_tray: bool = False) -> None:
        self.tray.show()
        self.tags.remember_switch()
        if in_tray:
            self._patient_until_s = time.monotonic() + PANEL_STARTS_WITHIN_S
        else:
            self.window.show()

    def _after_closing(self) -> None:
        if not self.tray.isSystemTrayAvailable():
            self.tray.timer.stop()
            self.finished.emit()
        elif not self._explained:
            self._explained = True
            self.tray.send_notification("Shroudcam is still running", "Use this icon to open it or to quit.")

    def _look_after(self) -> None:
        window, camera_on = self.window, self._session.engine.camera_on
        self._session.is_on_screen = window.isVisible() and not window.isMinimized()
        if camera_on:
            request_camera_permission()
        is_patient = not camera_on and time.monotonic() < self._patient_until_s
        if window.isHidden() and not is_patient and not self.tray.isSystemTrayAvailable():
            window.bring_forward()


def _application() -> QApplication:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Shroudcam")
    app.setDesktopFileName("shroudcam")
    app.setQuitOnLastWindowClosed(False)
    app.setStyle("Fusion")
    app.setWindowIcon(badge("shield-check", "good"))

    def follow_system(scheme: Qt.ColorScheme) -> None:
        apply_theme(app, DARK if scheme == Qt.ColorScheme.Dark else LIGHT)

    follow_system(app.styleHints().colorScheme())
    app.styleHints().colorSchemeChanged.connect(follow_system)
    # A clean exit is what leaves the call on a slate. A timer lets these handlers run.
    for number in (signal.SIGINT, signal.SIGTERM):
        # Queued, since an `exit` before the event loop has started is lost.
        signal.signal(number, lambda *_: QTimer.singleShot(0, app.exit))
    return app


def show_tag() -> int:
    app, tags = _application(), Tags()
    tags.troubled.connect(lambda why: print(why, file=sys.stderr, flush=True))
    tags.switch.setChecked(True)
    tags.switch.toggled.connect(lambda _: app.exit())
    return app.exec()


def show_desktop(session: Session, *, in_tray: bool) -> int:
    app, desktop = _application(), Desktop(session)
    desktop.finished.connect(app.exit, Qt.ConnectionType.QueuedConnection)
    with remote_control(session.engine, session.set_mode, desktop.summoned.emit):
        desktop.window.call.set_hotkeys_on(True)
        desktop.show(in_tray=in_tray)
        status = app.exec()
    desktop.window.put_away()
    desktop.tags.switch.setChecked(False)
    desktop.tray.hide()
    return status

"""The tray icon, which shows the state and holds the controls needed in a hurry."""

import time
from concurrent.futures import Future

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from shroudcam.app import notifications
from shroudcam.app.session import Session
from shroudcam.ui.alerts import Alerts
from shroudcam.ui.call_actions import CallActions
from shroudcam.ui.profile_menu import ProfileMenu
from shroudcam.ui.tags import Tags
from shroudcam.ui.theme import badge
from shroudcam.ui.wording import headline

_REFRESH_MS = 250


class Tray(QSystemTrayIcon):
    window_requested = Signal()
    quit_requested = Signal()
    _notification_failed = Signal(str, str)  # from the notifications' thread

    def __init__(
        self, session: Session, call: CallActions, profiles: ProfileMenu, tags: Tags, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._session, self._call, self.profiles = session, call, profiles
        self._alerts = Alerts()
        self._menu = menu = QMenu()
        self._state = menu.addAction("")
        self._state.setEnabled(False)
        menu.addSeparator()
        menu.addActions(call.all)
        menu.addSeparator()
        menu.addActions([tags.switch, tags.edit])
        menu.addSeparator()
        menu.addMenu(profiles)
        menu.addAction("&Open Shroudcam").triggered.connect(self.window_requested)
        menu.addAction("&Quit").triggered.connect(self.quit_requested)
        self.setContextMenu(menu)
        self.activated.connect(self._open_on_click)
        self.messageClicked.connect(self.window_requested)
        tags.troubled.connect(lambda why: self.send_notification("ScreenTag", why))
        self._notification_failed.connect(self._show_balloon)
        self.timer = QTimer(self)
        self.timer.timeout.connect(self.refresh)
        self.timer.start(_REFRESH_MS)
        self.refresh()

    def refresh(self) -> None:
        now = headline(self._session)
        self._call.refresh()
        self.profiles.refresh()
        if now.title != self._state.text():  # some panels blink at every new icon
            self._state.setText(now.title)
            self.setIcon(badge(now.sign, now.tone))
            self.setToolTip(f"Shroudcam: {now.title}")
        alert = self._alerts.news(self._session, time.monotonic())
        # The window says the same, if the user is looking at it.
        if alert and self._session.settings.notifications and QGuiApplication.focusWindow() is None:
            self.send_notification(alert.title, alert.detail)

    def send_notification(self, title: str, body: str) -> None:
        """Show a desktop notification that opens the window when clicked."""

        def report_failure(accepted: Future[bool]) -> None:
            if not accepted.result():
                self._notification_failed.emit(title, body)

        accepted = notifications.send_notification(title, body, self.window_requested.emit)
        accepted.add_done_callback(report_failure)

    def _show_balloon(self, title: str, body: str) -> None:
        """Have Qt draw the message beside the icon, for desktops without a notification server."""
        self.showMessage(title, body.replace("<", "\u2039"))  # Qt may pass it to a server that parses markup

    def _open_on_click(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self.window_requested.emit()

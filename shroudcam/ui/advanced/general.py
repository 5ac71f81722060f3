"""Starting at login, notifications and hotkeys."""

from functools import partial

from pydantic import ValidationError
from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFormLayout, QKeySequenceEdit, QVBoxLayout, QWidget

from shroudcam.app.session import Session
from shroudcam.ui.call_actions import TITLES, CallActions
from shroudcam.ui.login_box import LoginBox
from shroudcam.ui.notice import Notice
from shroudcam.ui.widgets import TickBox, label


class GeneralPage(QWidget):
    def __init__(self, session: Session, call: CallActions) -> None:
        super().__init__()
        self._session, self._call = session, call
        self._had_hotkeys = call.wants_hotkeys
        self._mistake: str | None = None
        self.login = LoginBox()
        self.notifications = TickBox(
            "Tell me when someone is hidden, or the picture is covered", self._notify
        )
        self.problem = Notice("keyboard-off", "warning")
        self.fields: dict[str, QKeySequenceEdit] = {}
        form = QFormLayout()
        for name, keys in session.settings.hotkeys:
            title = TITLES[name].replace("&", "")
            self.fields[name] = field = QKeySequenceEdit(QKeySequence(keys))
            field.setAccessibleName(f"Hotkey: {title}")
            field.setMaximumSequenceLength(1)
            field.setClearButtonEnabled(True)
            field.keySequenceChanged.connect(partial(self._rebind, name))
            field.installEventFilter(self)
            form.addRow(label(title), field)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 14, 0, 0)
        column.setSpacing(8)
        for widget in (self.login, self.login.problem, self.notifications):
            column.addWidget(widget)
        column.addWidget(
            label("Notifications show on your screen, so turn them off if you share it.", "faint")
        )
        column.addSpacing(10)
        column.addWidget(label("Hotkeys, which work in any app", "heading"))
        column.addLayout(form)
        column.addWidget(self.problem)
        column.addStretch()

    def refresh(self) -> None:
        self.notifications.setChecked(self._session.settings.notifications)
        self.problem.say(self._mistake or self._call.hotkey_problem)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # While we hold the keys, typing them here would act instead.
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut, QEvent.Type.Hide):
            self._call.set_hotkeys_on(self._had_hotkeys and event.type() != QEvent.Type.FocusIn)
        return False

    def _notify(self, wanted: bool) -> None:
        self._session.edit_settings(lambda settings: settings.changed(notifications=wanted))

    def _rebind(self, name: str, keys: QKeySequence) -> None:
        try:
            hotkeys, self._mistake = self._session.settings.hotkeys.changed(**{name: keys.toString()}), None
        except ValidationError as error:
            self._mistake = f"{error.errors()[0]['ctx']['error']} The old keys still apply."
        else:
            self._session.edit_settings(lambda settings: settings.changed(hotkeys=hotkeys))

"""One line of news, with what to do about it."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from shroudcam.ui.theme import Tone, badge, set_tone
from shroudcam.ui.widgets import Button, label

# The two ways in which error messages quote the command that fixes them.
_COMMAND = re.compile(r"`([^`]+)`|[Rr]un: (.+)$")


class Notice(QFrame):
    """Takes no room while it has nothing to say."""

    def __init__(self, sign: str, tone: Tone, *extras: QWidget) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._picture, self.message = label(), label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._command = ""
        self.copy = Button("Copy command", "content-copy", self._copy)
        self._extras, self._grid = (self.copy, *extras), QGridLayout(self)
        self._grid.setContentsMargins(12, 7, 10, 7)
        self._grid.setHorizontalSpacing(10)
        self._grid.setColumnStretch(1, 1)
        for column, widget in enumerate((self._picture, self.message, *self._extras)):
            self._grid.addWidget(widget, 0, column)
        self.dress(sign, tone)
        self.hide()

    def stack(self) -> None:
        """Put the controls under the words, for a narrow place."""
        self._grid.setAlignment(self._picture, Qt.AlignmentFlag.AlignTop)
        for row, widget in enumerate(self._extras, 1):
            self._grid.removeWidget(widget)
            self._grid.addWidget(widget, row, 1, Qt.AlignmentFlag.AlignLeft)

    def dress(self, sign: str, tone: Tone) -> None:
        self._picture.setPixmap(badge(sign, tone).pixmap(22, 22))
        set_tone(self, tone)

    def say(self, text: str | None) -> None:
        if (text or "") == self.message.text():
            return
        quoted = _COMMAND.search(text or "")
        self._command = quoted[1] or quoted[2] if quoted else ""
        self.message.setText(text or "")
        self.copy.retitle("Copy command")
        self.copy.setVisible(bool(self._command))
        self.setVisible(bool(text))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._command)
        self.copy.retitle("Copied. Paste it in a terminal")

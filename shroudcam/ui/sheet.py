"""Dialogs. None blocks: each reports through a callback, and deletes itself."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from shroudcam.ui.widgets import Button, label

_REFRESH_MS = 200


class Sheet(QDialog):
    """A title, a `body` to fill, and a row of buttons. `refresh` runs while it can be seen."""

    def __init__(self, parent: QWidget | None, title: str, *, width: int = 440, leave: str = "Close") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(width)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self.body, self.buttons = QVBoxLayout(), QHBoxLayout()
        self.leave = Button(leave, None, self.reject)
        self.buttons.addStretch()
        self.buttons.addWidget(self.leave)
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 18, 20, 16)
        column.setSpacing(12)
        column.addWidget(label(title, "title", wrap=True))
        column.addLayout(self.body, 1)
        column.addLayout(self.buttons)

    def add_main_button(self, text: str, on_click: Callable[[], object]) -> Button:
        button = Button(text, None, on_click, main=True)
        self.buttons.addWidget(button)
        button.setDefault(True)
        return button

    def refresh(self) -> None:
        """For sheets that show something changing."""

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self._timer.start(_REFRESH_MS)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()


class Question(Sheet):
    """With a `suggestion`, even an empty one, it asks for a name; otherwise only for a yes."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        words: str,
        verb: str,
        on_answer: Callable[[str], object],
        *,
        suggestion: str | None = None,
    ) -> None:
        super().__init__(parent, title, leave="Cancel")
        self.body.addWidget(label(words, wrap=True))
        self.field = QLineEdit(suggestion or "", self)
        self.field.setAccessibleName(title)
        self.field.setVisible(suggestion is not None)
        self.body.addWidget(self.field)
        self.yes = self.add_main_button(verb, self.accept)
        if suggestion is not None:
            self.yes.setEnabled(bool(suggestion))
            self.field.textChanged.connect(lambda text: self.yes.setEnabled(bool(text.strip())))
            self.field.selectAll()
            self.field.setFocus()
        self.accepted.connect(lambda: on_answer(self.field.text().strip()))
        self.open()


def ask_for_files(
    parent: QWidget,
    title: str,
    kinds: str,
    on_chosen: Callable[[list[Path]], object],
    *,
    start: Path | None = None,
    mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFile,
) -> None:
    """`AnyFile` asks where to save, under the suffix of `start`."""
    dialog = QFileDialog(parent, title, str(start or Path.home()), kinds)
    dialog.setFileMode(mode)
    if mode == QFileDialog.FileMode.AnyFile and start:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(start.suffix)
    dialog.filesSelected.connect(lambda names: on_chosen(list(map(Path, names))))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()

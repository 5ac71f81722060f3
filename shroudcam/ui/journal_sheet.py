"""Read and clear the journal of private moments."""

from PySide6.QtWidgets import QListWidget, QWidget

from shroudcam.app.background import in_background
from shroudcam.app.journal import Entry, Journal
from shroudcam.ui.errands import Errands
from shroudcam.ui.sheet import Sheet
from shroudcam.ui.widgets import Button, label

_KEPT = "When the picture stopped and when it returned. It is kept on this computer, in words alone."


class JournalSheet(Sheet):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Journal", width=480)
        self.entries, self.errands = QListWidget(), Errands()
        self._nothing = label("The journal is empty.", "faint")
        self.entries.setAccessibleName("Private moments")
        self.clear = Button("C&lear", "delete-sweep-outline", self._clear)
        for widget in (label(_KEPT, "faint", wrap=True), self._nothing, self.entries, self.errands):
            self.body.addWidget(widget)
        self.buttons.insertWidget(0, self.clear)
        self._nothing.hide()
        self.errands.follow(in_background(Journal().entries), then=self._list)

    def _list(self, entries: tuple[Entry, ...]) -> None:
        self.entries.clear()
        self.entries.addItems([str(entry) for entry in reversed(entries)])
        self._nothing.setVisible(not entries)

    def _clear(self) -> None:
        self.errands.say(None)
        self.errands.follow(in_background(Journal().clear), then=lambda _: self._list(()))

"""A list of stored things, of which one is selected."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtWidgets import QListWidget, QListWidgetItem

from shroudcam.ui.theme import current_theme, icon


class Listed(NamedTuple):
    name: str
    text: str
    sign: str


class EntryList(QListWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._names: list[str] = []
        self.setAccessibleName(title)

    @property
    def selected_name(self) -> str:
        """Empty if there is none."""
        return self._names[self.currentRow()] if self.currentRow() >= 0 else ""

    def fill(self, entries: Iterable[Listed]) -> None:
        """The selection stays on its entry, or else on the one that takes its place."""
        name, row = self.selected_name, self.currentRow()
        self.setCurrentRow(-1)
        self.clear()
        self._names = []
        for entry in entries:
            self._names.append(entry.name)
            QListWidgetItem(icon(entry.sign, current_theme().faint), entry.text, self)
        row = self._names.index(name) if name in self._names else row
        self.setCurrentRow(min(max(row, 0), self.count() - 1))

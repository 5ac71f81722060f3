"""Switch between profiles, and add, import, export or delete one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from shroudcam.app.choices import Choices
from shroudcam.app.presets import PRESETS
from shroudcam.app.session import Session
from shroudcam.app.settings import DEFAULT_PROFILE_NAME
from shroudcam.ui.errands import Errands
from shroudcam.ui.sheet import Question, ask_for_files
from shroudcam.ui.widgets import add_item, plain_item
from shroudcam.ui.wording import profile_title

_KINDS = "Profiles (*.toml)"


class ProfileMenu(QMenu):
    """Without a `window` to show dialogs on, it only switches."""

    def __init__(self, session: Session, errands: Errands, window: QWidget | None = None) -> None:
        super().__init__("Prof&ile", window)
        self._session, self._errands, self._window = session, errands, window
        self._shown: tuple[str, list[str]] | None = None
        self.refresh()

    def refresh(self) -> None:
        current, names = self._session.choices.name, self._session.choices.names
        if (current, names) == self._shown or self.isVisible():
            return
        self._shown = current, names
        self.clear()
        for submenu in self.findChildren(QMenu):
            submenu.deleteLater()
        for name in names:
            title = plain_item(profile_title(name))
            add_item(self, title, partial(self._switch_to, name), ticked=name == current)
        if self._window:
            self._add_managing(
                self._window, [name for name in names if name not in (current, DEFAULT_PROFILE_NAME)]
            )

    def _add_managing(self, window: QWidget, deletable: list[str]) -> None:
        self.addSeparator()
        add_item(self, "&New, from this one…", partial(self._duplicate, window))
        presets = self.addMenu("From a &preset")
        for preset in PRESETS:
            add_item(presets, preset.name, partial(self._do, partial(Choices.adopt, preset=preset)))
        add_item(self, "&Import…", lambda: ask_for_files(window, "Import a profile", _KINDS, self._import))
        add_item(self, "&Export…", partial(self._ask_where_to, window))
        deleting = self.addMenu("&Delete")
        deleting.setEnabled(bool(deletable))
        for name in deletable:
            add_item(deleting, plain_item(name), partial(self._delete, window, name))

    def _do(self, work: Callable[[Choices], object], done: str | None = None) -> None:
        self._errands.follow(self._session.manage(work), then=lambda _: done)

    def _switch_to(self, name: str) -> None:
        self._shown = None  # Qt has toggled the item's tick, whatever comes of this
        self._do(lambda choices: choices.switch_to(name))

    def _duplicate(self, window: QWidget) -> None:
        def create(name: str) -> None:
            self._do(lambda choices: choices.duplicate(name))

        Question(window, "New profile", "It starts as a copy of this one.", "Create", create, suggestion="")

    def _import(self, paths: list[Path]) -> None:
        future = self._session.manage(lambda choices: choices.import_from(paths[0]))
        self._errands.follow(
            future, then=lambda name: f"Imported “{name}”. Choose it under Profile to use it."
        )

    def _ask_where_to(self, window: QWidget) -> None:
        def export(paths: list[Path]) -> None:
            self._do(lambda choices: choices.export_to(paths[0]), f"Exported to {paths[0]}.")

        start = Path.home() / f"{self._session.choices.name}.toml"
        ask_for_files(
            window, "Export this profile", _KINDS, export, start=start, mode=QFileDialog.FileMode.AnyFile
        )

    def _delete(self, window: QWidget, name: str) -> None:
        def delete(_: str) -> None:
            self._do(lambda choices: choices.delete(name), f"Deleted “{name}”.")

        Question(
            window, "Delete this profile?", f"“{name}” and its zones will be gone for good.", "Delete", delete
        )

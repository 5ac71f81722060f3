"""The menu bar, and the dialogs behind it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QMenuBar, QWidget

from shroudcam.app.session import Session
from shroudcam.ui.advanced.sheet import Advanced
from shroudcam.ui.call_actions import CallActions
from shroudcam.ui.doctor_sheet import DoctorSheet
from shroudcam.ui.files_sheet import FilesSheet
from shroudcam.ui.learnt_sheet import LearntSheet
from shroudcam.ui.meeting_apps import MeetingAppsSheet
from shroudcam.ui.profile_menu import ProfileMenu
from shroudcam.ui.sheet import Sheet, ask_for_files
from shroudcam.ui.tags import Tags
from shroudcam.ui.widgets import add_item, bring_forward


class Menus(QMenuBar):
    guide_requested = Signal()
    quit_requested = Signal()

    def __init__(self, session: Session, call: CallActions, profiles: ProfileMenu, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        file = self.addMenu("&File")
        add_item(file, "&Filter videos or photos…", self._ask_for_files, "Ctrl+O")
        add_item(file, "&My things and rooms…", partial(self._open, LearntSheet, session))
        add_item(file, "&Advanced…", partial(self._open, Advanced, session, call), "Ctrl+,")
        file.addSeparator()
        add_item(file, "&Close the window", window.close, "Ctrl+W")
        add_item(file, "&Quit", self.quit_requested.emit, "Ctrl+Q")
        self._call_menu = self.addMenu("Ca&ll")
        self._call_menu.addActions(call.all)
        self.addMenu(profiles)
        helping = self.addMenu("&Help")
        add_item(helping, "Set-up &guide", self.guide_requested.emit)
        add_item(helping, "Which camera to &pick…", partial(self._open, MeetingAppsSheet, session))
        add_item(helping, "&Check my set-up…", partial(self._open, DoctorSheet, session), "F1")

    def offer_tags(self, tags: Tags) -> None:
        """Not every desktop has a tray."""
        self._call_menu.addSeparator()
        self._call_menu.addActions([tags.switch, tags.edit])

    def filter_files(self, paths: list[Path]) -> None:
        FilesSheet(self._session, paths, self._window).show()

    def _ask_for_files(self) -> None:
        mode = QFileDialog.FileMode.ExistingFiles
        ask_for_files(self._window, "Filter videos or photos", "All files (*)", self.filter_files, mode=mode)

    def _open(self, kind: type[Sheet], *arguments: object) -> None:
        """At most one of each kind."""
        showing = (sheet for sheet in self._window.findChildren(kind) if sheet.isVisible())
        make: Callable[..., Sheet] = kind
        bring_forward(next(showing, None) or make(*arguments, self._window))

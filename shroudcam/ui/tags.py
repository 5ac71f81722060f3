"""Keep a current ScreenTag on every monitor."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAction, QGuiApplication, QScreen
from PySide6.QtWidgets import QApplication

from shroudcam.app.screens.tagger import Tagger, Verdict
from shroudcam.app.screens.watchlist import Place, Watchlist, edit_watchlist, load_watchlist
from shroudcam.ui.tag_sheets import WatchlistSheet
from shroudcam.ui.tag_window import TagWindow
from shroudcam.ui.widgets import bring_forward
from shroudcam.values import ShroudcamError

_LOOK_EVERY_MS = 100
_PASSING_LOOKS = 30  # no window is active for a moment whenever the focus moves


class Tags(QObject):
    troubled = Signal(str)  # why the tag cannot say "safe", or why a change was not saved

    def __init__(self, parent: QObject | None = None, tagger: Tagger | None = None) -> None:
        super().__init__(parent)
        self.windows: dict[QScreen, TagWindow] = {}
        self.sheet: WatchlistSheet | None = None
        self._tagger, self._places = tagger or Tagger(), dict[str, Place]()
        self._verdict: Verdict | None = None
        self._told: set[str] = set()
        self._troubled_looks = 0
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self.switch, self.edit = QAction("Show Screen&Tag", self), QAction("Set up ScreenTa&g…", self)
        self.switch.setCheckable(True)
        self.switch.toggled.connect(self._set_shown)
        self.edit.triggered.connect(self._open_sheet)

    def remember_switch(self) -> None:
        """Come back as the user left it: a tag that is silently gone protects nothing."""
        try:
            self.switch.setChecked(load_watchlist().shown)
        except ShroudcamError:
            self.switch.setChecked(True)  # it says "sensitive", and why
        self.switch.triggered.connect(lambda on: self._save(lambda old: old.changed(shown=on)))

    def refresh(self) -> None:
        verdict, watchlist, monitors = self._tagger.look(), self._tagger.watchlist, QGuiApplication.screens()
        have_changed = verdict is not self._verdict and not verdict.is_problem
        for gone in self.windows.keys() - monitors:
            self._remove(gone)
        for monitor in monitors:
            window = self.windows.get(monitor) or self._add(monitor)
            window.say(
                verdict, time.time(), watchlist.size, (watchlist.places | self._places).get(monitor.name())
            )
            window.show()
            if have_changed and not QApplication.activePopupWidget():
                window.raise_()
        self._verdict = verdict
        self._troubled_looks = self._troubled_looks + 1 if verdict.is_problem else 0
        if self._troubled_looks > _PASSING_LOOKS and verdict.words not in self._told:
            self._told.add(verdict.words)
            self.troubled.emit(verdict.words)

    def _set_shown(self, is_shown: bool) -> None:
        if is_shown:
            self._timer.start(_LOOK_EVERY_MS)
            self.refresh()
            return
        self._timer.stop()
        self._tagger.close()
        self._told.clear()
        for monitor in list(self.windows):
            self._remove(monitor)

    def _add(self, monitor: QScreen) -> TagWindow:
        window = self.windows[monitor] = TagWindow(monitor)
        window.addActions([self.switch, self.edit])
        window.dropped.connect(partial(self._keep_place, monitor.name()))
        return window

    def _remove(self, monitor: QScreen) -> None:
        window = self.windows.pop(monitor)
        window.hide()
        window.deleteLater()

    def _keep_place(self, monitor: str, place: Place) -> None:
        self._places[monitor] = place  # it stays there even if the file cannot be saved
        self._save(lambda old: old.changed(places=old.places | {monitor: place}))

    def _save(self, change: Callable[[Watchlist], Watchlist]) -> None:
        try:
            edit_watchlist(change)
        except ShroudcamError as error:
            self.troubled.emit(str(error))

    def _open_sheet(self) -> None:
        if not self.sheet:
            self.sheet = WatchlistSheet()
            self.sheet.finished.connect(lambda: setattr(self, "sheet", None))
        bring_forward(self.sheet)

"""The main window."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QHideEvent,
    QKeySequence,
    QShortcut,
    QShowEvent,
)
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from shroudcam.app.pointing import store_moved_areas
from shroudcam.app.session import Session
from shroudcam.ui.banner import Banner
from shroudcam.ui.call_actions import CallActions
from shroudcam.ui.camera_picker import CameraPicker
from shroudcam.ui.files_sheet import FilesSheet
from shroudcam.ui.guide import Guide
from shroudcam.ui.menus import Menus
from shroudcam.ui.notice_board import NoticeBoard
from shroudcam.ui.overlay import Overlay
from shroudcam.ui.point_menu import PointMenu
from shroudcam.ui.preview import Preview
from shroudcam.ui.profile_menu import ProfileMenu
from shroudcam.ui.rules_panel import RulesPanel
from shroudcam.ui.strip import SAMPLE_S, Strip
from shroudcam.ui.widgets import Button, bring_forward, label

_REFRESH_MS = 200
_USUAL_SIZE = QSize(1180, 712)


class MainWindow(QWidget):
    """Its parts poll the session on the GUI thread, so nothing crosses threads by signal."""

    closed = Signal()
    quit_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.banner, self.preview, self.notices = Banner(session), Preview(session), NoticeBoard(session)
        errands = self.notices.errands
        self.call, self.profiles = CallActions(session, self), ProfileMenu(session, errands, self)
        self.menus = Menus(session, self.call, self.profiles, self)
        self.camera = CameraPicker(session)
        self.point = Button(
            "Poin&t at things", "cursor-default-click-outline", self._show_privately, checkable=True
        )
        self.point.setToolTip("Click things and people to hide or show them, or drag out a zone")
        self.compare = Button("C&ompare", "compare", self._show_privately, checkable=True)
        self.compare.setToolTip("Also show the unfiltered camera, in this window only")
        self.mirror = Button("&Mirror", "flip-horizontal", self._toggle_mirror, checkable=True)
        self.mirror.setToolTip("Flip the preview. The call always sees you the right way round.")
        self.overlay = Overlay(session, self.preview)
        self.point_menu = PointMenu(session, errands, self.overlay, self)
        self.strip, self.rules = Strip(), RulesPanel(session, errands, self.profiles)
        self.guide, self.side, self._controls = Guide(session, errands), QStackedWidget(), QWidget()
        self._lay_out()
        self.setAcceptDrops(True)

        self.menus.quit_requested.connect(self.quit_requested)
        self.menus.guide_requested.connect(lambda: self._show_guide(True))
        self.guide.finished.connect(lambda: self._show_guide(False))
        self.overlay.dismissed.connect(self.point.click)
        self.notices.see_zones.clicked.connect(self._start_pointing)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.rules.focus_search)
        self._refreshing, self._sampling = QTimer(self), QTimer(self)
        self._refreshing.timeout.connect(self.refresh)
        self._sampling.timeout.connect(self._sample)
        self.resize(_USUAL_SIZE.boundedTo(self.screen().availableSize() - QSize(20, 40)))
        self._show_privately()
        self._show_guide(not (session.settings.guided or session.profile_problem))

    def refresh(self) -> None:
        parts = (self.banner, self.notices, self.camera, self.rules, self.guide, self.call, self.profiles)
        for part in parts:
            part.refresh()
        self.mirror.setChecked(self._session.settings.mirror_preview)
        self.setWindowTitle(f"Shroudcam: {self.banner.title.text()}")

    def bring_forward(self) -> None:
        bring_forward(self)

    def put_away(self) -> None:
        """On quitting. A file job is waited for, so that it can remove its partial output."""
        self.call.set_hotkeys_on(False)
        self.hide()
        store_moved_areas(self._session)
        for sheet in self.findChildren(FilesSheet):
            sheet.queue.close()

    def showEvent(self, event: QShowEvent) -> None:
        self._session.is_on_screen = True
        self.refresh()
        self.strip.clear()
        self._sample()
        self._refreshing.start(_REFRESH_MS)
        self._sampling.start(round(SAMPLE_S * 1000))

    def hideEvent(self, event: QHideEvent) -> None:
        self._refreshing.stop()
        self._sampling.stop()
        self.setWindowTitle("Shroudcam")  # a task bar must not go on showing a state that may change
        self._hide_camera()  # next time, the window may open on a shared screen

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_local_files(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _local_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager deletes the original
            event.accept()
            self.menus.filter_files(paths)

    def _lay_out(self) -> None:
        caption = label("C&amera", "heading")
        caption.setBuddy(self.camera)
        controls = QHBoxLayout(self._controls)
        controls.setContentsMargins(0, 0, 0, 0)
        for widget in (caption, self.camera, self.point, self.compare, self.mirror):
            controls.addWidget(widget, int(widget is self.camera))
        over = QVBoxLayout(self.preview)
        over.setContentsMargins(0, 0, 0, 0)
        over.addWidget(self.overlay)
        picture = QVBoxLayout()
        picture.setSpacing(10)
        for part in (self.banner, self.preview, self.notices, self._controls, self.strip):
            picture.addWidget(part, int(part is self.preview))
        self.side.addWidget(self.rules)
        self.side.addWidget(self.guide)
        self.side.setFixedWidth(self.fontMetrics().averageCharWidth() * 20 + 230)
        whole = QHBoxLayout(self)
        whole.setMenuBar(self.menus)
        whole.setContentsMargins(14, 4, 14, 14)
        whole.setSpacing(14)
        whole.addLayout(picture, 1)
        whole.addWidget(self.side)

    def _show_guide(self, is_shown: bool) -> None:
        self.side.setCurrentWidget(self.guide if is_shown else self.rules)
        self.notices.names_output = not is_shown
        self._controls.setVisible(not is_shown)
        self.strip.setVisible(not is_shown)
        if is_shown:
            self._hide_camera()
            self.guide.begin()
        else:
            self.rules.focus_search()  # a stray space bar must not switch protection off
        self.refresh()

    def _sample(self) -> None:
        self.strip.sample(self._session.status)

    def _start_pointing(self) -> None:
        self.point.setChecked(True)
        self._show_privately()

    def _hide_camera(self) -> None:
        """Takes the unfiltered picture out of the preview."""
        self.compare.setChecked(False)
        self.point.setChecked(False)
        self._show_privately()

    def _show_privately(self) -> None:
        self.preview.compare, self.preview.pointing = self.compare.isChecked(), self.point.isChecked()
        if self.overlay.hasFocus():
            self.point.setFocus()  # else it would pass to the protection switch
        self.overlay.setVisible(self.point.isChecked())
        if self.point.isChecked():
            self.overlay.setFocus()
        self.preview.update()

    def _toggle_mirror(self) -> None:
        mirrored = self.mirror.isChecked()
        self._session.edit_settings(lambda settings: settings.changed(mirror_preview=mirrored))
        self.preview.update()


def _local_files(dragged: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]

"""When to stop the picture altogether: private moments, and someone taking a photo."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from shroudcam.app.catalogue import SITUATIONS, OnPhoto
from shroudcam.app.session import Session
from shroudcam.ui.journal_sheet import JournalSheet
from shroudcam.ui.lookout_sheet import LookoutSheet
from shroudcam.ui.widgets import Button, Picker, TickBox, label
from shroudcam.ui.wording import MOMENTS

_ON_PHOTO = {
    OnPhoto.OFF: "Do not watch for it",
    OnPhoto.NOTIFY: "Tell me",
    OnPhoto.COVER: "Tell me and cover everything",
}


class MomentsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.situations = {name: TickBox(MOMENTS[name], partial(self._tick, name)) for name in SITUATIONS}
        self.keeps_journal = TickBox("Keep a journal of these", self._keep_journal)
        self.keeps_journal.setToolTip("Only the times and a word, on this computer")
        self.journal = Button("&View…", None, lambda: JournalSheet(self.window()).show())
        self.on_photo = Picker("When someone takes a photo")
        for choice, title in _ON_PHOTO.items():
            self.on_photo.addItem(title, choice.value)
        self.on_photo.activated.connect(self._pick_on_photo)
        self.motions = Button("Motions…", None, self._open_motions)
        self.motions.setToolTip("Record how a photo is taken, so that the warning comes sooner")

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 10, 0, 0)
        column.setSpacing(8)
        column.addWidget(label("Stop the picture when I am", "heading"))
        for box in self.situations.values():
            column.addWidget(box)
        about = "The call sees a pause sign until you resume. These can be missed, so do not rely on them."
        column.addWidget(label(about, "faint", wrap=True))
        column.addLayout(_row(self.keeps_journal, self.journal))
        column.addSpacing(8)
        column.addWidget(label("When someone takes a photo", "heading"))
        column.addLayout(_row(self.on_photo, self.motions))
        column.addStretch()

    def refresh(self) -> None:
        profile = self._session.profile
        for name, box in self.situations.items():
            box.setChecked(name in profile.look_away)
        self.keeps_journal.setChecked(self._session.settings.journal)
        if not self.on_photo.view().isVisible():
            self.on_photo.setCurrentIndex(self.on_photo.findData(profile.on_photo.value))

    def _tick(self, name: str, wanted: bool) -> None:
        self._session.edit_profile(
            lambda profile: profile.changed(
                look_away=profile.look_away | {name} if wanted else profile.look_away - {name}
            )
        )

    def _keep_journal(self, wanted: bool) -> None:
        self._session.edit_settings(lambda settings: settings.changed(journal=wanted))

    def _pick_on_photo(self) -> None:
        choice = self.on_photo.currentData()
        self._session.edit_profile(lambda profile: profile.changed(on_photo=choice))

    def _open_motions(self) -> None:
        LookoutSheet(lambda: self._session.status, self._session.lookout_models, self.window()).show()


def _row(main: QWidget, button: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.addWidget(main, 1)
    row.addWidget(button)
    return row

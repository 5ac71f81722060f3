"""Record motions for the lookout, forget them, and recalibrate."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from shroudcam.app.background import in_background
from shroudcam.app.lookout.models import LookoutModels
from shroudcam.app.lookout.motions import Kind, Motions, Recorded, in_words
from shroudcam.app.lookout.recording import Recorder, view_in
from shroudcam.app.status import Status
from shroudcam.ui.entry_list import EntryList, Listed
from shroudcam.ui.errands import Errands
from shroudcam.ui.lookout_figure import ArmsFigure
from shroudcam.ui.sheet import Question, Sheet
from shroudcam.ui.widgets import Button, label, page, progress_bar
from shroudcam.values import ShroudcamError

_ABOUT = (
    "The lookout warns sooner when someone moves as in these. Record each a few times, from the front and "
    "from the side, seen from the head to the hips. They are kept on this computer as numbers, never as "
    "pictures."
)
_SIGNS = {Kind.PHOTO: "camera-outline", Kind.BROWSING: "cellphone"}


class LookoutSheet(Sheet):
    def __init__(self, read_status: Callable[[], Status], models: LookoutModels, parent: QWidget) -> None:
        super().__init__(parent, "Motions for the lookout", width=600)
        self._read_status, self._motions = read_status, Motions()
        self._recorder = Recorder(models.poses, self._motions)
        self._shown: Recorded | None = None
        self.errands, self.entries = Errands(), EntryList("Recorded motions")
        self.summary = label(kind="faint", wrap=True)
        self.cue, self._figure, self._bar = label(kind="heading"), ArmsFigure(), progress_bar("Recording")
        self.cue.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar.setRange(0, 100)
        self._stage = page(self.cue, self._figure, self._bar)
        self.photo = Button("Record taking a &photo", _SIGNS[Kind.PHOTO], partial(self._record, Kind.PHOTO))
        self.browsing = Button(
            "Record &browsing", _SIGNS[Kind.BROWSING], partial(self._record, Kind.BROWSING)
        )
        self.stop = Button("&Stop", "stop", self._recorder.cancel)
        self.forget = Button("&Forget", "delete-outline", self._forget)
        self.forget_all = Button("Forget &all…", "delete-sweep-outline", self._forget_all)
        self.recalibrate = self.add_main_button("&Recalibrate", self._recalibrate)
        row = QHBoxLayout()
        for button in (self.photo, self.browsing, self.stop):
            row.addWidget(button)
        row.addStretch()
        row.addWidget(self.forget)
        for widget in (label(_ABOUT, "faint", wrap=True), self.entries, self._stage):
            self.body.addWidget(widget)
        self.body.addLayout(row)
        self.body.addWidget(self.summary)
        self.body.addWidget(self.errands)
        self.buttons.insertWidget(0, self.forget_all)
        self.resize(self.minimumWidth(), 500)

    def refresh(self) -> None:
        try:
            recorded, is_damaged = self._motions.read(), False
            self.summary.setText(recorded.summary)
        except ShroudcamError as error:
            recorded, is_damaged = Recorded(), True
            self.summary.setText(f"{error} “Forget all” starts afresh.")
        if recorded is not self._shown:
            self._list(recorded)
        cue, is_free = self._recorder.cue, not self.errands.is_busy
        self.entries.setVisible(cue is None)
        for widget in (self._stage, self.stop):
            widget.setVisible(cue is not None)
        if cue:
            self.cue.setText(cue.words)
            self._bar.setValue(round(100 * cue.progress))
            self._figure.show_arms(self._recorder.sketch)
        for button in (self.photo, self.browsing):
            button.setEnabled(is_free and not is_damaged)
        for button in (self.forget, self.recalibrate):
            button.setEnabled(is_free and bool(recorded.motions))
        self.forget_all.setEnabled(is_free and (is_damaged or bool(recorded.motions)))

    def hideEvent(self, event: QHideEvent) -> None:
        self._recorder.cancel()
        super().hideEvent(event)

    def _list(self, recorded: Recorded) -> None:
        self._shown = recorded
        motions = recorded.motions.items()
        self.entries.fill(Listed(name, f"{name} ({one.summary})", _SIGNS[one.kind]) for name, one in motions)

    def _do(self, work: Callable[[], str | None], doing: str | None = None) -> None:
        self.errands.follow(in_background(work), doing, lambda news: news)
        self.refresh()

    def _record(self, kind: Kind) -> None:
        recorder, read_status = self._recorder, self._read_status

        def record() -> str | None:
            name = recorder.record_live(kind, lambda: view_in(read_status()))
            return name and f"Recorded {name}."

        self._do(record)

    def _recalibrate(self) -> None:
        motions = self._motions
        self._do(lambda: in_words(motions.recalibrate()), "Recalibrating…")

    def _forget(self) -> None:
        self._do(partial(self._motions.forget, self.entries.selected_name))

    def _forget_all(self) -> None:
        words = "Your motions will be erased. The built-in ones stay."
        Question(
            self, "Forget all motions?", words, "Forget all", lambda _: self._do(self._motions.forget_all)
        )

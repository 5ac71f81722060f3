"""`shroudcam doctor`, in the window."""

from PySide6.QtWidgets import QWidget

from shroudcam.app.background import in_background
from shroudcam.app.doctor import Finding, Verdict, examine
from shroudcam.app.remote import describe
from shroudcam.app.session import Session
from shroudcam.ui.notice import Notice
from shroudcam.ui.sheet import Sheet
from shroudcam.ui.theme import Tone
from shroudcam.ui.widgets import progress_bar

_LOOKS: dict[Verdict, tuple[str, Tone]] = {
    Verdict.OK: ("check", "good"),
    Verdict.NOTE: ("information-variant", "neutral"),
    Verdict.FAILED: ("alert", "warning"),
}


class DoctorSheet(Sheet):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Check my set-up", width=640)
        self._session = session
        self.setMinimumHeight(480)
        self.rows: list[Notice] = []
        self._bar = progress_bar("Checking")
        self.body.addWidget(self._bar)
        self.body.addStretch()
        self.again = self.add_main_button("Check &again", self._start)
        self._start()

    def refresh(self) -> None:
        is_done = self._finished.done()
        for finding in self._findings[len(self.rows) :]:
            row = Notice(*_LOOKS[finding.verdict])
            self.body.insertWidget(len(self.rows), row)
            self.rows.append(row)
            row.say(f"{finding.subject}: {finding.words}")
        self._bar.setVisible(not is_done)
        self.again.setEnabled(is_done)

    def _start(self) -> None:
        while self.rows:
            self.body.removeWidget(row := self.rows.pop())
            row.deleteLater()
        session, findings = self._session, list[Finding]()
        running = describe(session.engine) | {"demo": session.is_demo}
        self._findings = findings  # `extend` adds each as it comes
        self._finished = in_background(lambda: findings.extend(examine(session.store, running)))
        self.again.setEnabled(False)

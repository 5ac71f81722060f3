"""Progress, cancel and a summary for files that were dropped on the window."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from shroudcam.app.file_queue import FileQueue
from shroudcam.app.session import Session
from shroudcam.ui.sheet import Sheet
from shroudcam.ui.widgets import Button, label, progress_bar
from shroudcam.ui.wording import profile_title
from shroudcam.values import explain

_STEPS = 1000


class FilesSheet(Sheet):
    def __init__(self, session: Session, paths: list[Path], parent: QWidget) -> None:
        super().__init__(parent, "Filtering your files", width=620)
        self.queue, self._listed = FileQueue(session, paths), 0
        profile = profile_title(session.choices.name)
        hint = (
            f"Copies are saved beside the originals, by the profile “{profile}”. Check them before sharing."
        )
        self.state, self.bar = label(kind="heading", wrap=True), progress_bar("Progress")
        self.summary = QPlainTextEdit()
        self.summary.setAccessibleName("What was hidden in each file")
        self.summary.setReadOnly(True)
        self.summary.setTabChangesFocus(True)
        for widget in (label(hint, "faint", wrap=True), self.state, self.bar, self.summary):
            self.body.addWidget(widget)
        self.cancel = Button("&Cancel", None, self.queue.cancel)
        self.buttons.addWidget(self.cancel)
        folder = QUrl.fromLocalFile(str(paths[0].absolute().parent))
        self.reveal = self.add_main_button("&Open the folder", lambda: QDesktopServices.openUrl(folder))
        self.finished.connect(lambda: self.queue.cancel())

    def refresh(self) -> None:
        queue, is_done = self.queue, self.queue.finished.done()
        for outcome in queue.outcomes[self._listed :]:
            # The folder is the same for all, and would push the news out of sight.
            folder = f"{queue.sources[0].parent / '_'}"[:-1]
            self.summary.appendPlainText(
                str(outcome).replace(folder, "", 1).encode(errors="replace").decode()
            )
            self._listed += 1
        for widget in (self.bar, self.cancel):
            widget.setVisible(not is_done)
        for widget in (self.leave, self.reveal):
            widget.setVisible(is_done)
        if is_done:
            error = queue.finished.exception()
            self.state.setText(explain(error) if error else queue.finished.result())
        elif progress := queue.progress:
            self.bar.setRange(0, _STEPS)
            self.bar.setValue(round(queue.share * _STEPS))
            self.state.setText(", ".join(filter(None, (progress.file.name, progress.time_left))))
        else:
            self.state.setText("Getting ready…")

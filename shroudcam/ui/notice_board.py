"""The problems, questions and progress that show under the preview."""

from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from shroudcam.app import pointing, taught
from shroudcam.app.choices import Choices
from shroudcam.app.lookout.watcher import TITLE
from shroudcam.app.passes import Pass
from shroudcam.app.session import Session
from shroudcam.ui.errands import Errands
from shroudcam.ui.notice import Notice
from shroudcam.ui.widgets import Button, progress_bar
from shroudcam.ui.wording import PASSES, UNSURE, bypass_warning, clock, zones_warning


class NoticeBoard(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.errands = Errands()
        self.afresh = Button(
            "Start afresh", "restore", lambda: self.errands.follow(session.manage(Choices.start_afresh))
        )
        self.afresh.setToolTip("Keep that file under another name, and go back to the standard choices")
        self.bar = progress_bar("Download progress", 180)
        self.its_me = Button("That is me", "account-check", self._appoint)
        self.zones_fit = Button("They are right", "check", partial(pointing.confirm_areas, session))
        self.see_zones = Button("Look at them", "cursor-default-click-outline", lambda: None)
        self.hide_guests = Button("Hide them again", "eye-off", partial(pointing.dismiss_guests, session))
        self.download = Notice("download", "good", self.bar)
        self.bypass = Notice("alert-octagon", "danger")
        self.photo = Notice("camera", "danger")
        self.fault = Notice("alert", "warning")
        self.profile = Notice("file-alert", "warning", self.afresh)
        self.unsure = Notice("account-question", "warning", self.its_me)
        self.zones = Notice("selection-off", "warning", self.see_zones, self.zones_fit)
        self.guests = Notice("account-multiple", "warning", self.hide_guests)
        self.passes = {
            which: Notice("eye", "warning", Button("Stop now", "eye-off", partial(session.end_pass, which)))
            for which in Pass
        }
        self.minor = Notice("alert", "warning")
        self.output = Notice("video-off", "warning")
        self.ready = Notice("video", "good")
        self.names_output = True  # unless the guide is about to
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(6)
        for notice in (
            *(self.bypass, self.photo, self.download, self.fault, self.profile, self.unsure, self.zones),
            *(self.guests, *self.passes.values(), self.errands, self.minor, self.output, self.ready),
        ):
            column.addWidget(notice)

    def refresh(self) -> None:
        session, status = self._session, self._session.status
        self._show_progress()
        self.bypass.say(bypass_warning(session))
        news = session.vigil.photo_news()
        self.photo.say(news and f"{TITLE}. {news}")
        self.fault.say(None if session.progress else status.problem)
        problem = session.profile_problem
        self.profile.say(problem and f"The room stays hidden until this is fixed. {problem}")
        self.unsure.say(UNSURE if status.insight.presenter_unsure else None)
        self.zones.say(zones_warning(session))
        self.guests.say("The people that you chose can be seen." if status.insight.has_guests else None)
        for which, notice in self.passes.items():
            left_s = session.passes.left_s(which)
            notice.say(f"{PASSES[which]} for another {clock(left_s)}." if left_s else None)
        self.minor.say(session.minor_problem)
        trouble, name = (status.output_problem, status.output_name) if self.names_output else (None, None)
        self.output.say(trouble and f"Calls cannot use this picture. {trouble}")
        self.ready.say(name and f"In your meeting app, choose the camera called “{name}”.")

    def _appoint(self) -> None:
        if person := pointing.largest_person(self._session):
            self.errands.follow(taught.this_is_me(self._session, person), "Looking at you…")

    def _show_progress(self) -> None:
        progress = self._session.progress
        if progress is None:
            self.download.say(None)
            return
        done_mb, total_mb = progress.done_bytes // 10**6, progress.total_bytes // 10**6
        self.bar.setRange(0, total_mb)
        self.bar.setValue(done_mb)
        amount = f": {done_mb} of {total_mb} MB" if total_mb else ""
        self.download.say(f"{progress.what}{amount}. This is needed only once.")

"""Which camera to pick in each meeting app, or what to install first."""

import sys

from PySide6.QtWidgets import QVBoxLayout, QWidget

from shroudcam.app.session import Session
from shroudcam.ui.notice import Notice
from shroudcam.ui.sheet import Sheet
from shroudcam.ui.widgets import Picker, label

STEPS = {
    "Zoom": "In a meeting, click the arrow beside the Video button, and choose “{}”.",
    "Microsoft Teams": "In a meeting, click the arrow beside the Camera button, and choose “{}”.",
    "Google Meet": "Click the three dots, then Settings, then Video. Under Camera, choose “{}”.",
    "Webex": "Click the arrow beside the video button, and choose “{}”.",
    "Slack": "Open Preferences, then Audio & video. Under Camera, choose “{}”.",
    "Discord": "Open User Settings, then Voice & Video. Under Camera, choose “{}”.",
    "OBS Studio": "Under Sources, add a Video Capture Device. As its device, choose “{}”.",
    "Another app": "Find the camera in its video settings, and choose “{}”.",
}
_NAME_TO_BE = "Shroudcam" if sys.platform == "linux" else "OBS Virtual Camera"
_IF_MISSING = "If it is not in the list, restart the app or browser while Shroudcam runs."


class MeetingApps(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.ready, self.fix = Notice("check", "good"), Notice("video-off", "warning")
        self.fix.stack()
        self.app = Picker("Meeting app")
        self.app.addItems(list(STEPS))
        self.app.currentIndexChanged.connect(lambda: self.refresh())
        self.steps = label(wrap=True)
        caption = label("Your meeting app", "heading")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(12)
        for widget in (
            self.ready,
            self.fix,
            caption,
            self.app,
            self.steps,
            label(_IF_MISSING, "faint", wrap=True),
        ):
            column.addWidget(widget)

    def refresh(self) -> None:
        status = self._session.status
        self.ready.say(status.output_name and f"The camera “{status.output_name}” is ready for your calls.")
        self.fix.say(status.output_problem)
        self.steps.setText(STEPS[self.app.currentText()].format(status.output_name or _NAME_TO_BE))


class MeetingAppsSheet(Sheet):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Which camera to pick")
        self.apps = MeetingApps(session)
        self.body.addWidget(self.apps)
        self.body.addStretch()

    def refresh(self) -> None:
        self.apps.refresh()

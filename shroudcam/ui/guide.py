"""The first-run guide. It stands beside the preview, so that every choice shows at once."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QStackedWidget, QVBoxLayout, QWidget

from shroudcam.app.choices import Choices
from shroudcam.app.presets import PRESETS, Preset
from shroudcam.app.session import Session
from shroudcam.app.settings import DEFAULT_PROFILE_NAME
from shroudcam.app.status import State
from shroudcam.ui.camera_picker import CameraPicker
from shroudcam.ui.errands import Errands
from shroudcam.ui.login_box import LoginBox
from shroudcam.ui.meeting_apps import MeetingApps
from shroudcam.ui.notice import Notice
from shroudcam.ui.widgets import Button, OptionCard, TickBox, label, page

_TITLES = ("Welcome to Shroudcam", "Where do you call from?", "Use it in your call")
_WELCOME = (
    "Shroudcam sits between your webcam and your calls, and hides what you choose. "
    "Your picture is examined on this computer only."
)
_LIMITS = "It can miss things. For what must never be seen, draw a zone or hide the whole room."
_EARLY = (
    "The detector is still on its way. In a hurry? The call can have you on a hidden room now, but nothing "
    "is checked yet: anything you hold, and anyone close to you, can be seen."
)


class Guide(QFrame):
    finished = Signal()

    def __init__(self, session: Session, errands: Errands) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session, self._errands = session, errands
        self._count, self._title = label(kind="faint"), label(kind="title", wrap=True)
        self.camera, self.no_camera = CameraPicker(session), Notice("webcam-off", "warning")
        self.presets = {
            preset.name: OptionCard(preset.name, preset.summary, partial(self._adopt, preset))
            for preset in PRESETS
        }
        self.apps, self.login = MeetingApps(session), LoginBox()
        self.early = TickBox("Send it to the call now", self._send_early)
        self.hurry = Notice("timer-sand", "warning", self.early)
        self.hurry.stack()

        self.pages = QStackedWidget()
        for widgets in (
            (
                label(_WELCOME, wrap=True),
                label("Your camera", "heading"),
                self.camera,
                self.no_camera,
                label(_LIMITS, "faint", wrap=True),
            ),
            (
                label("Choose what to hide. You can change it all later.", "faint", wrap=True),
                *self.presets.values(),
            ),
            (self.apps, self.login, self.login.problem),
        ):
            self.pages.addWidget(_scrolling(page(*widgets, fills=False)))
        self.skip = Button("Skip", None, self._finish)
        self.back = Button("&Back", None, partial(self._turn, -1))
        self.next = Button("&Next", None, partial(self._turn, 1), main=True)
        buttons = QHBoxLayout()
        buttons.addWidget(self.skip)
        buttons.addStretch()
        buttons.addWidget(self.back)
        buttons.addWidget(self.next)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 14, 16, 14)
        column.setSpacing(4)
        for widget in (self._count, self._title, self.pages, self.hurry):
            column.addWidget(widget, int(widget is self.pages))
        column.addSpacing(6)
        column.addLayout(buttons)
        self._turn(0)

    def begin(self) -> None:
        self._turn(-self.pages.currentIndex())

    def refresh(self) -> None:
        session, status = self._session, self._session.status
        self.camera.refresh()
        self.apps.refresh()
        has_none = session.cameras == []
        self.no_camera.say("No camera was found, so a demo is playing. Plug one in." if has_none else None)
        is_default = session.choices.name == DEFAULT_PROFILE_NAME
        for preset in PRESETS:
            is_same = session.profile == preset.profile if is_default else session.choices.name == preset.name
            self.presets[preset.name].setChecked(is_same)
        is_early = status.early_bgr is not None or status.state is State.UNCHECKED
        self.hurry.say(_EARLY if is_early and self.pages.currentIndex() != 1 else None)
        self.early.setChecked(session.sends_early)

    def _turn(self, pages: int) -> None:
        index, last = self.pages.currentIndex() + pages, self.pages.count() - 1
        if index > last:
            self._finish()
            return
        self.pages.setCurrentIndex(index)
        self._count.setText(f"Step {index + 1} of {last + 1}")
        self._title.setText(_TITLES[index])
        self.back.setVisible(index > 0)
        self.skip.setVisible(index < last)
        self.next.retitle("Do&ne" if index == last else "&Next")
        self.next.setFocus()

    def _adopt(self, preset: Preset) -> None:
        self._errands.follow(self._session.manage(partial(Choices.adopt, preset=preset)))

    def _send_early(self, wanted: bool) -> None:
        self._session.sends_early = wanted

    def _finish(self) -> None:
        self._session.edit_settings(lambda settings: settings.changed(guided=True))
        self.finished.emit()


def _scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(content.focusPolicy())
    area.viewport().setAutoFillBackground(False)
    content.setAutoFillBackground(False)
    return area

"""The state in words, beside the two controls that change it."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout

from shroudcam.app.session import Session
from shroudcam.app.status import Mode, State
from shroudcam.ui.theme import badge, icon, set_tone
from shroudcam.ui.widgets import Button, Switch, label
from shroudcam.ui.wording import Headline, headline


class Banner(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session = session
        self._shown: tuple[Headline, Mode] | None = None
        self._badge, self.title, self.detail = label(), label(kind="title"), label(kind="faint")
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

        self.protection = Switch("Protection")
        self.protection.setToolTip("While this is off the call sees everything. It is on at every start.")
        self.protection.clicked.connect(lambda: session.set_protected(self.protection.isChecked()))
        self._caption = label("&Protection")
        self._caption.setBuddy(self.protection)

        self.cover = Button("&Cover everything", "pause", self._toggle_cover, checkable=True)
        self.cover.setObjectName("cover")
        self.cover.setToolTip("Replace the whole picture with a pause sign")

        self.wake = Button("Turn the &camera on", None, lambda: session.set_camera_on(True), main=True)
        self.resume = Button("Res&ume", None, session.resume, main=True)

        words = QVBoxLayout()
        words.setSpacing(0)
        words.addWidget(self.title)
        words.addWidget(self.detail)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 10, 14, 10)
        row.setSpacing(10)
        row.addWidget(self._badge)
        row.addLayout(words, 1)
        row.addWidget(self._caption)
        row.addWidget(self.protection)
        row.addSpacing(8)
        row.addWidget(self.cover)
        row.addWidget(self.wake)
        row.addWidget(self.resume)

    def refresh(self) -> None:
        now, mode = headline(self._session), self._session.mode
        if self.protection.isChecked() == (mode is Mode.UNPROTECTED):
            self.protection.toggle()
        self.cover.setChecked(mode is Mode.COVERED)
        self.protection.setEnabled(mode is not Mode.COVERED)
        camera_on, is_away = self._session.engine.camera_on, self._session.status.state is State.LOOKING_AWAY
        for control in (self._caption, self.protection, self.cover):
            control.setVisible(camera_on and not is_away)
        self.wake.setVisible(not camera_on)
        self.resume.setVisible(is_away)
        if (now, mode) == self._shown:
            return
        self._shown = now, mode
        self.title.setText(now.title)
        self.detail.setText(now.detail)
        sign = icon(now.sign, "white") if now.tone == "danger" else badge(now.sign, now.tone)
        self._badge.setPixmap(sign.pixmap(40, 40))
        set_tone(self, "danger" if now.tone == "danger" else "neutral")
        covered = mode is Mode.COVERED
        self.cover.retitle("Un&cover" if covered else "&Cover everything")
        self.cover.set_sign("play" if covered else "pause", "white" if covered else None)

    def _toggle_cover(self) -> None:
        self._session.set_covered(self.cover.isChecked())

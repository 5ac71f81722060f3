"""The controls needed in a hurry, which the menu, the tray and the hotkeys share."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from shroudcam.app.hotkeys.grab import grabbed
from shroudcam.app.hotkeys.keys import Hotkeys
from shroudcam.app.passes import Pass
from shroudcam.app.session import Session
from shroudcam.app.status import Mode, State

TITLES = {
    "cover": "&Cover everything",
    "camera": "Camera o&ff",
    "held": "Show what I am &holding",
    "everyone": "Show &everyone",
}


class CallActions(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        # These touch no widget, so a hotkey works from its own thread even while the window is busy.
        self._toggles: dict[str, Callable[[], None]] = {
            "cover": lambda: session.set_covered(session.mode is not Mode.COVERED),
            "camera": lambda: session.set_camera_on(not session.engine.camera_on),
            "held": partial(session.toggle_pass, Pass.HELD),
            "everyone": partial(session.toggle_pass, Pass.EVERYONE),
        }
        self.by_name = {name: self._action(TITLES[name]) for name in self._toggles}
        self.by_name["cover"].triggered.connect(lambda covered: session.set_covered(covered))
        self.by_name["camera"].triggered.connect(lambda off: session.set_camera_on(not off))
        self.by_name["held"].triggered.connect(partial(self._set_pass, Pass.HELD))
        self.by_name["everyone"].triggered.connect(partial(self._set_pass, Pass.EVERYONE))
        self.protection = self._action("&Protection")
        self.protection.triggered.connect(lambda protected: session.set_protected(protected))
        self.resume = QAction("&Resume the picture", self)
        self.resume.triggered.connect(lambda: session.resume())
        self.all = [self.resume, *self.by_name.values(), self.protection]
        self._grabs = ExitStack()
        self._held: Hotkeys | None = None
        self.wants_hotkeys = False
        self.hotkey_problem: str | None = None

    def refresh(self) -> None:
        session = self._session
        self.resume.setVisible(session.status.state is State.LOOKING_AWAY)
        self.by_name["cover"].setChecked(session.mode is Mode.COVERED)
        self.by_name["camera"].setChecked(not session.engine.camera_on)
        self.by_name["held"].setChecked(session.passes.left_s(Pass.HELD) > 0)
        self.by_name["everyone"].setChecked(session.passes.left_s(Pass.EVERYONE) > 0)
        self.protection.setChecked(session.mode is not Mode.UNPROTECTED)
        self.protection.setEnabled(session.mode is not Mode.COVERED and session.engine.camera_on)
        self._hold(session.settings.hotkeys if self.wants_hotkeys else None)

    def set_hotkeys_on(self, wanted: bool) -> None:
        self.wants_hotkeys = wanted
        self.refresh()

    def _hold(self, hotkeys: Hotkeys | None) -> None:
        if hotkeys == self._held:
            return
        self._grabs.close()
        self._held = hotkeys
        if hotkeys is None:
            return
        bindings = {chord: self._toggles[name] for name, chord in hotkeys.chords().items()}
        self.hotkey_problem = self._grabs.enter_context(grabbed(bindings))
        for name, keys in hotkeys:
            # Only a hint: a real shortcut beside the hotkey could toggle twice.
            hint = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
            self.by_name[name].setText(
                TITLES[name] + (f"\t{hint}" if hint and not self.hotkey_problem else "")
            )

    def _set_pass(self, which: Pass, *_: object) -> None:
        # What the menu showed counts: a click on a pass that has just run out must not renew it.
        wanted = self.by_name[which.name.lower()].isChecked()
        self._session.end_pass(which)
        if wanted:
            self._session.toggle_pass(which)

    def _action(self, title: str) -> QAction:
        action = QAction(title, self)
        action.setCheckable(True)
        return action

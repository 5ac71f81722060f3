"""Choose the camera, or the demo scene."""

from shroudcam.app.session import Session
from shroudcam.ui.widgets import Picker


class CameraPicker(Picker):
    def __init__(self, session: Session) -> None:
        super().__init__("Camera")
        self._session = session
        self._choices: dict[str | None, str] = {}
        self.activated.connect(lambda row: session.choose_camera(list(self._choices)[row]))

    def refresh(self) -> None:
        if self.view().isVisible():  # the user is choosing
            return
        cameras, current = self._session.cameras, self._session.camera_id
        choices: dict[str | None, str] = {camera.id: camera.name for camera in cameras or ()}
        if current is not None:
            choices.setdefault(current, "Your camera (not connected)")
        choices[None] = "Looking for cameras…" if cameras is None else "Demo scene"
        if choices != self._choices:
            self._choices = choices
            self.clear()
            self.addItems(list(choices.values()))
        self.setCurrentIndex(list(choices).index(current))

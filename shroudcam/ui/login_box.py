"""The tick box for starting at login."""

from shroudcam.app.autostart import start_at_login, starts_at_login
from shroudcam.ui.notice import Notice
from shroudcam.ui.widgets import TickBox


class LoginBox(TickBox):
    def __init__(self) -> None:
        super().__init__("Start at login, with the camera off", self._change)
        self.problem = Notice("alert", "warning")  # for the owner to lay out
        self.setChecked(starts_at_login())

    def _change(self, wanted: bool) -> None:
        try:
            start_at_login(wanted)
            self.problem.say(None)
        except OSError as error:
            self.problem.say(f"That could not be changed ({error}).")
        self.setChecked(starts_at_login())

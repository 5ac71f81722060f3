"""Get the filter going, and only then load Qt, which takes longer than everything else together."""

import os
import sys

from shroudcam.app.autostart import LOGIN_FLAG
from shroudcam.app.permission import request_camera_permission
from shroudcam.app.session import Session
from shroudcam.values import ShroudcamError

HEAD_START_S = 0.4  # while Qt is being imported, the other threads hardly run


def run_window() -> int:
    _require_display("the window. `shroudcam run` filters without one")
    at_login = LOGIN_FLAG in sys.argv
    if not at_login:
        request_camera_permission()  # the engine retries the camera until the user has answered
    session = Session()
    session.set_camera_on(not at_login)
    try:
        session.start()
        session.engine.has_sent_slate.wait(HEAD_START_S)
        from shroudcam.ui.main import show_desktop

        return show_desktop(session, in_tray=at_login)
    except KeyboardInterrupt:
        return 0
    finally:
        session.close()


def run_tag() -> int:
    """The tag alone, without the camera or the models."""
    _require_display("the tag on")
    if sys.platform == "linux" and os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "xcb")  # Wayland's own windows cannot stay on top
    from shroudcam.ui.main import show_tag

    return show_tag()


def _require_display(for_what: str) -> None:
    """Else Qt would abort the process."""
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise ShroudcamError(f"There is no display to show {for_what}.")

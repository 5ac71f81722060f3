"""A user's day in one process, with the real models: the window, a run without it, and files."""

import sys
from functools import partial
from pathlib import Path
from unittest import mock

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from shroudcam.__main__ import main
from shroudcam.app.session import Session
from shroudcam.app.status import State
from shroudcam.ui.main import Desktop


def shroudcam(*arguments):
    sys.argv = ["shroudcam", *arguments]
    try:
        main()
    except SystemExit as ending:
        assert not ending.code, ending.code


class DesktopInUse(Desktop):
    def __init__(self, session):
        super().__init__(session)
        timer = QTimer(self)
        timer.timeout.connect(partial(use, session, timer))
        timer.start(100)


def use(session, timer):
    if session.status.problem:
        print(session.status.problem, file=sys.stderr)
        QApplication.exit(1)
    elif session.status.state is State.LIVE and session.status.room:
        timer.stop()
        session.edit_profile(lambda profile: profile.with_tick("cup", True))
        session.edit_settings(lambda settings: settings.changed(guided=True))
        session.choices.library.remember_presenter(session.engine.insight.appearance)
        QApplication.exit()


if __name__ == "__main__":
    clip, photo, asked = sys.argv[1:]
    demo = partial(Session, find_cameras=list, open_sink=None)  # so that a developer's webcam stays off
    with (
        mock.patch("shroudcam.ui.launch.Session", demo),
        mock.patch("shroudcam.ui.main.Desktop", DesktopInUse),
    ):
        shroudcam()
    shroudcam("run", "--source", clip, "--output", "null", "--hide", "cup")
    shroudcam("filter", clip, str(Path(asked, "clip.mp4")), "--hide", "cup")
    shroudcam("filter", photo, str(Path(asked, "photo.jpg")), "--hide", "cup")
    shroudcam("models")

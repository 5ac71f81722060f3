"""Retake this folder's pictures from the real window: `xvfb-run python docs/images/screenshots.py`."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication

from shroudcam.app.pointing import add_area
from shroudcam.app.session import Session
from shroudcam.ui.theme import DARK, LIGHT, apply_theme
from shroudcam.ui.window import MainWindow
from shroudcam.values import Box

FOLDER = Path(__file__).parent
PLOTS_FULL_S = 30


def wait_until(condition: Callable[[], object]) -> None:
    give_up_at_s = time.monotonic() + 90
    while not condition():
        if time.monotonic() > give_up_at_s:
            raise SystemExit("The demo never reached the state to be pictured.")
        QApplication.processEvents()
        time.sleep(0.01)


def pause(length_s: float) -> None:
    until_s = time.monotonic() + length_s
    wait_until(lambda: time.monotonic() > until_s)


def take_pictures(app: QApplication, session: Session) -> None:
    def bystander_has_arrived() -> bool:
        return any(
            seen.label == "person" and seen.hidden and seen.box.x1 < 0.93 for seen in session.status.sightings
        )

    apply_theme(app, LIGHT)
    window = MainWindow(session)
    window.resize(1160, 668)
    window.show()
    window.guide.next.click()
    wait_until(lambda: session.status.room)
    pause(2)
    window.grab().save(str(FOLDER / "guide.jpg"), quality=88)

    window.guide.skip.click()
    session.edit_profile(lambda profile: profile.with_tick("cup", True))
    window.compare.click()
    pause(PLOTS_FULL_S)
    wait_until(lambda: not bystander_has_arrived())
    wait_until(lambda: session.status.room and bystander_has_arrived())
    pause(0.6)
    window.grab().save(str(FOLDER / "window.jpg"), quality=92)

    apply_theme(app, DARK)
    window.compare.click()
    window.rules.tabs.setCurrentIndex(1)
    window.point.click()
    add_area(session, Box(0.03, 0.44, 0.2, 0.63), is_live=False)
    pause(0.5)
    window.grab().save(str(FOLDER / "window-rooms-dark.jpg"), quality=92)


def main() -> None:
    app = QApplication([])
    app.setStyle("Fusion")
    with TemporaryDirectory() as home:
        os.environ["SHROUDCAM_HOME"] = home
        session = Session(find_cameras=list, open_sink=None)  # never a real camera
        session.start()
        try:
            take_pictures(app, session)
        finally:
            session.close()


if __name__ == "__main__":
    main()

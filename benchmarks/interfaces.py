"""Drive the window and the Python API as a user would, in a process that `everywhere.py` measures.

Each prints what only it can know as JSON. A clip stands in for the camera.
"""

import json
import os
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

GIVE_UP_S = 3600


def window(clip: str, seconds: str, *dropped: str) -> dict[str, Any]:
    """Runs for that long after the first picture, or until the dropped files are done."""
    from shroudcam.__main__ import main
    from shroudcam.app.session import Session
    from shroudcam.media.camera_list import CameraInfo
    from shroudcam.media.playback import Playback
    from shroudcam.ui import launch

    cameras = [CameraInfo("Clip", clip)]
    session = Session(find_cameras=lambda: cameras, open_camera=partial(Playback, loop=True), open_sink=None)
    session.edit_settings(lambda settings: settings.changed(guided=True))
    figures: dict[str, Any] = {}

    def use() -> None:
        while not session.status.state.shows_camera:
            time.sleep(0.02)
        if dropped:
            from shroudcam.app.file_queue import FileQueue

            session.set_camera_on(False)
            FileQueue(session, list(map(Path, dropped))).finished.result(GIVE_UP_S)
        time.sleep(float(seconds))
        figures.update(session.engine.stats.report())
        os.kill(os.getpid(), signal.SIGTERM)

    launch.Session = lambda: session
    threading.Thread(target=use, daemon=True).start()
    del sys.argv[1:]
    with suppress(SystemExit):
        main()
    return figures


def frames(clip: str, seconds: str) -> dict[str, Any]:
    from shroudcam.api import FrameFilter
    from shroudcam.app.slate import slate
    from shroudcam.app.stats import Stats
    from shroudcam.media.playback import Playback

    stats = Stats()
    with FrameFilter() as hide, closing(Playback(clip, loop=True)) as camera:
        paused, ends_s = slate(camera.size)[0, 0], GIVE_UP_S
        while (capture := camera.read(1.0)) and capture.frame.time_s < ends_s:
            picture = hide(capture.frame.image_bgr, capture.frame.time_s)
            stats.reached("first_slate")
            if (picture[0, 0] != paused).any():
                stats.reached("first_picture")
                stats.frame_sent(capture.captured_at_s, capture.dropped)
                ends_s = min(ends_s, capture.frame.time_s + float(seconds))
    return {key: figure for key, figure in stats.report().items() if key != "checks"}  # the API does not tell


def start(*arguments: str) -> dict[str, Any]:
    """Runs the command until its first picture. Times count from LAUNCHED_AT."""
    from shroudcam.__main__ import main
    from shroudcam.app.stats import Stats

    figures: dict[str, Any] = {}

    def note(_: Stats, milestone: str) -> None:
        if f"{milestone}_s" not in figures:
            figures[f"{milestone}_s"] = round(time.time() - float(os.environ["LAUNCHED_AT"]), 2)
            if milestone == "first_picture":
                os.kill(os.getpid(), signal.SIGTERM)

    Stats.reached, sys.argv[1:] = note, arguments
    with suppress(SystemExit):
        main()
    return figures


def files(source: str, output: str) -> dict[str, Any]:
    from shroudcam.api import filter_files

    return {"files": len(filter_files(source, output, force=True).files)}


if __name__ == "__main__":
    drivers = {driver.__name__: driver for driver in (window, frames, start, files)}
    print(json.dumps(drivers[sys.argv[1]](*sys.argv[2:])))

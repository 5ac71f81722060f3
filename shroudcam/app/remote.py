"""Carry out the commands that arrive over the control socket."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from shroudcam.app.control import Reply, Server
from shroudcam.app.engine import Engine
from shroudcam.app.status import Mode
from shroudcam.app.vigil import confirm_ready

log = logging.getLogger(__name__)

_COVERED_WITHIN_S = 1.0


@contextmanager
def remote_control(
    engine: Engine, set_mode: Callable[[Mode], None], show_window: Callable[[], None] | None = None
) -> Iterator[None]:
    def answer(command: str) -> Reply:
        if command == "cover":
            set_mode(Mode.COVERED)
            give_up_at_s = time.monotonic() + _COVERED_WITHIN_S
            # A script may count on the call having its slate once the command returns.
            while engine.status.state.shows_camera and time.monotonic() < give_up_at_s:
                time.sleep(0.005)
        elif command == "resume":
            confirm_ready(engine)
            set_mode(Mode.PROTECTED)
        elif command == "show" and show_window:
            show_window()
        return describe(engine) | {"window": show_window is not None}

    try:
        server = Server(answer)
    except OSError as error:  # the filter matters more than its remote control
        log.warning("The commands cover, resume, toggle and status will not work: %s.", error)
        yield
        return
    try:
        yield
    finally:
        server.close()


def describe(engine: Engine) -> Reply:
    status = engine.status
    return {
        "state": status.state.name.lower(),
        "covered": engine.mode is Mode.COVERED,
        "looking_away": bool(engine.insight.looking_away),
        "problem": status.problem,
        "output": status.output_name,
        "output_problem": status.output_problem,
        "provider": status.provider,
        "gpu_problem": status.gpu_problem,
        "room": status.room,
        "fps": round(status.fps, 1),
        "hiding": sorted({sighting.label for sighting in status.sightings if sighting.hidden}),
    }

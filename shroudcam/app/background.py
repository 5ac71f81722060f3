"""Run something slow without making the window or the frames wait."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future

_NICENESS = 4  # frames come first, but a busy call must not starve the checks


def in_background[T](work: Callable[[], T]) -> Future[T]:
    """On a daemon thread, unlike an executor's: a download must not keep the app from quitting."""
    future: Future[T] = Future()
    threading.Thread(target=fulfil, args=(future, work), name="errand", daemon=True).start()
    return future


def fulfil[T](future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)


def give_way_to_frames() -> None:
    """Lowers the priority of the calling thread."""
    if sys.platform == "linux":  # elsewhere this would slow the whole process
        os.nice(_NICENESS)

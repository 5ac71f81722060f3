"""The clocks and threads that the live filter runs on, in one place so that they can be simulated."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from shroudcam.app.background import fulfil, give_way_to_frames
from shroudcam.app.periodic import PeriodicWorker


class Worker:
    """Does one job at a time. Unlike an executor's, its thread cannot keep the app from quitting."""

    def __init__(self, name: str) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def submit[T](self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((job, future))
        return future

    def close(self, patience_s: float = 0.0) -> None:
        """The thread ends once its jobs have."""
        self._jobs.put(None)
        self._thread.join(patience_s)

    def _work(self) -> None:
        give_way_to_frames()
        for job, future in iter(self._jobs.get, None):
            fulfil(future, job)


class Machine:
    def now_s(self) -> float:
        """Never goes back. On Linux and macOS it stands still while the computer sleeps."""
        return time.monotonic()

    def wall_s(self) -> float:
        return time.time()

    def wait(self, timeout_s: float, unless: threading.Event | None = None) -> None:
        (unless or threading.Event()).wait(timeout_s)

    def worker(self, name: str) -> Worker:
        return Worker(name)

    def start_timer(self, name: str, interval_s: float, callback: Callable[[], None]) -> Callable[[], None]:
        """Call `callback` every `interval_s` on a daemon thread, and return the function that stops it."""
        worker = PeriodicWorker(name, interval_s, {name: callback})
        worker.start()
        return worker.stop


THIS_MACHINE = Machine()

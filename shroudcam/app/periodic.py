"""Periodic background tasks that survive their own exceptions."""

import logging
import threading
from collections.abc import Callable, Mapping

from shroudcam.values import explain

log = logging.getLogger(__name__)


class PeriodicWorker:
    """Run `tasks` in order on one thread: at `start`, then every `interval_s` seconds until `stop`.

    A task that raises does not affect the others, and is retried in the next iteration. Its key in `tasks`
    is the subject of `error_message`. A task that may block needs a worker of its own.
    """

    def __init__(self, name: str, interval_s: float, tasks: Mapping[str, Callable[[], object]]) -> None:
        self._interval_s, self._tasks = interval_s, tasks
        self._wake_event, self._stop_event = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run_loop, name=name, daemon=True)
        self._error_messages: dict[str, str | None] = dict.fromkeys(tasks)

    @property
    def error_message(self) -> str | None:
        """The message of the first task whose latest run failed."""
        return next(filter(None, self._error_messages.values()), None)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Run the next iteration without waiting for the interval."""
        self._wake_event.set()

    def stop(self) -> None:
        """Wait for the current iteration to end."""
        self._stop_event.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join()

    def _run_loop(self) -> None:
        while not self._stop_event.is_set():
            for description, task in self._tasks.items():
                self._run_task(description, task)
            self._wake_event.wait(self._interval_s)
            self._wake_event.clear()

    def _run_task(self, description: str, task: Callable[[], object]) -> None:
        try:
            task()
        except Exception as error:
            if self._error_messages[description] is None:  # one traceback per series of failures
                log.exception("%s failed", description)
            self._error_messages[description] = f"{description} failed. {explain(error)}"
        else:
            self._error_messages[description] = None

"""Load a model off the frame path, and keep trying."""

from collections.abc import Callable
from concurrent.futures import Future

from shroudcam.app.machine import Machine, Worker

RETRY_S = 10.0


class Loader:
    """Belongs to the frame thread. Nothing is loaded before the first `poll`.

    Unless it is lent a worker, it uses one of its own, since a download would outlast any check's patience.
    """

    def __init__(self, load: Callable[[], object], machine: Machine, worker: Worker | None = None) -> None:
        self._load, self._machine, self._worker = load, machine, worker
        self._attempt: Future[object] | None = None
        self._retry_at_s = machine.now_s()
        self.is_loaded = False
        self.failure: Exception | None = None

    def poll(self) -> bool:
        """Whether it has arrived. If not, it is on its way or will be tried again."""
        if self._attempt and self._attempt.done():
            attempt, self._attempt = self._attempt, None
            try:
                attempt.result()
                self.is_loaded, self.failure = True, None
            except Exception as error:
                self.failure, self._retry_at_s = error, self._machine.now_s() + RETRY_S
        if not self.is_loaded and not self._attempt and self._machine.now_s() >= self._retry_at_s:
            worker = self._worker or self._machine.worker("loader")
            self._attempt = worker.submit(self._load)
            if worker is not self._worker:
                worker.close()
        return self.is_loaded

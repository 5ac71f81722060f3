"""How far a job has come, and stopping it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from shroudcam.values import ShroudcamError

REPORT_INTERVAL_S = 0.1
LEAST_SHARE = 0.01  # any earlier, an estimate would be a guess


class Cancelled(ShroudcamError):
    """The job was stopped on request. Files that were finished stay, and nothing partial does."""


@dataclass(frozen=True)
class Progress:
    file: Path
    files_done: int
    files: int
    share: float  # of the whole job, from 0 to 1
    remaining_s: float | None

    @property
    def time_left(self) -> str:
        """Such as "2:05 left", and empty while it cannot be told."""
        if self.remaining_s is None:
            return ""
        minutes, seconds = divmod(round(self.remaining_s), 60)
        return f"{minutes}:{seconds:02} left"


class Meter:
    """Any thread may call it. Each file counts by its size in bytes."""

    def __init__(
        self,
        weights: dict[Path, int],
        on_progress: Callable[[Progress], None] | None,
        cancel: threading.Event | None,
    ) -> None:
        self._weights, self._on_progress = weights, on_progress
        self._total = sum(weights.values())
        self._cancel, self._stopped = cancel or threading.Event(), False
        self._shares: dict[Path, float] = {}
        self._done, self._files_done = 0.0, 0
        self._started_s, self._reported_s = time.monotonic(), 0.0
        self._lock = threading.Lock()

    def stop(self) -> None:
        self._stopped = True

    def check(self) -> None:
        if self._stopped or self._cancel.is_set():
            raise Cancelled("Cancelled.")

    def advance(self, file: Path, share: float) -> None:
        """Raises Cancelled."""
        self.check()
        self._note(file, min(share, 1.0), is_finished=False)

    def finish(self, file: Path) -> None:
        self._note(file, 1.0, is_finished=True)

    def _note(self, file: Path, share: float, *, is_finished: bool) -> None:
        with self._lock:
            before = self._shares.get(file, 0.0)
            self._shares[file] = max(share, before)
            self._done += (self._shares[file] - before) * self._weights[file]
            self._files_done += is_finished
            now_s, overall = time.monotonic(), min(self._done / self._total, 1.0)
            if self._on_progress and (is_finished or now_s - self._reported_s >= REPORT_INTERVAL_S):
                self._reported_s = now_s
                left_s = (now_s - self._started_s) * (1 / overall - 1) if overall >= LEAST_SHARE else None
                self._on_progress(Progress(file, self._files_done, len(self._weights), overall, left_s))

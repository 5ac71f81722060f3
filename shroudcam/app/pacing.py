"""Which source frames go out, when a rate or a length was asked for."""

from shroudcam.media.ports import EndOfSource


class Pacing:
    def __init__(self, fps: float | None, duration_s: float | None) -> None:
        self._fps, self._duration_s = fps, duration_s
        self._first_frame_s: float | None = None
        self._next_due_s = 0.0

    def is_due(self, time_s: float) -> bool:
        """Raises EndOfSource once the time is up."""
        if self._first_frame_s is None:
            self._first_frame_s = time_s
        if self._duration_s is not None and time_s - self._first_frame_s >= self._duration_s:
            raise EndOfSource
        if self._fps is None:
            return True
        interval_s = 1 / self._fps
        wait_s = self._next_due_s - time_s
        if interval_s / 4 < wait_s < 2 * interval_s:
            return False
        self._next_due_s = (self._next_due_s if abs(wait_s) < interval_s else time_s) + interval_s
        return True

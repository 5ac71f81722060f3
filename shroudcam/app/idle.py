"""Decide when nobody needs the camera."""

LINGER_S = 5.0  # meeting apps let go for a moment between their lobby and the call


class Idler:
    def __init__(self) -> None:
        self._unneeded_since_s: float | None = None

    def is_idle(self, is_needed: bool, now_s: float) -> bool:
        if is_needed:
            self._unneeded_since_s = None
            return False
        if self._unneeded_since_s is None:
            self._unneeded_since_s = now_s
        return now_s - self._unneeded_since_s >= LINGER_S

"""Notice other programs that hold the real webcam, and so see it unfiltered. Only Linux tells."""

import sys

from shroudcam.media.holders import DeviceWatch


class BypassWatch:
    """It does not need the camera open: while we are idle is just when a call may take it."""

    def __init__(self) -> None:
        self._path: str | None = None
        self._watch: DeviceWatch | None = None
        self._before: set[str] = set()
        self.programs: list[str] = []

    def look(self, path: str | None) -> None:
        if path != self._path:
            self.close()
            self._path, self._watch = path, DeviceWatch(path) if path and sys.platform == "linux" else None
        now = {holder.name for holder in self._watch.others()} if self._watch else set()
        # An app that only lists the cameras is gone by the second look.
        self.programs, self._before = sorted(now & self._before), now

    def close(self) -> None:
        if self._watch:
            self._watch.close()
        self._path = self._watch = None

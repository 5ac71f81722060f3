"""The demo scene as a camera."""

import time

from shroudcam.app.demo_scene import DemoScene
from shroudcam.media.ports import Capture
from shroudcam.values import Frame


class DemoSource:
    """Plays in real time from the first read, for ever, and drops the frames that its reader is late for."""

    name = "Demo scene"

    def __init__(self, scene: DemoScene | None = None) -> None:
        self._scene = scene or DemoScene()
        self.size, self.fps = self._scene.size, self._scene.fps
        self._started_at_s: float | None = None
        self._next_index = 0

    def read(self, timeout_s: float) -> Capture | None:
        now_s = time.perf_counter()
        if self._started_at_s is None:
            self._started_at_s = now_s
        played_s = now_s - self._started_at_s
        index = max(self._next_index, int(played_s * self.fps))
        time_s = index / self.fps
        time.sleep(min(max(time_s - played_s, 0), timeout_s))
        if time_s - played_s > timeout_s:
            return None
        dropped, self._next_index = index - self._next_index, index + 1
        return Capture(Frame(self._scene.frame_at(time_s), time_s), self._started_at_s + time_s, dropped)

    def close(self) -> None:
        """There is no device to release."""

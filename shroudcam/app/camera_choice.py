"""Which cameras there are, and which of them films."""

import logging
import threading
from collections.abc import Callable

from shroudcam.media.camera_list import CameraInfo

log = logging.getLogger(__name__)


class CameraChoice:
    """`on_switch` gets the old camera and the new, under `lock`. `None` is the demo scene."""

    def __init__(
        self,
        find: Callable[[], list[CameraInfo]],
        on_switch: Callable[[str | None, str | None], None],
        lock: threading.RLock,
    ) -> None:
        self._find, self._on_switch, self._lock = find, on_switch, lock
        self._is_chosen = False
        self.found: list[CameraInfo] | None = None  # until the first look
        self.current_id: str | None = None

    @property
    def real_path(self) -> str | None:
        """The device behind the current camera, unless that is a virtual one."""
        chosen = (one for one in self.found or () if one.id == self.current_id and not one.virtual)
        return next((camera.path for camera in chosen), None)

    def choose(self, camera_id: str | None) -> None:
        with self._lock:
            self._is_chosen = True
            if camera_id != self.current_id:
                self._on_switch(self.current_id, camera_id)
                self.current_id = camera_id

    def look(self, remembered_id: str | None) -> None:
        try:
            cameras = self._find()
        except Exception:  # a driver's failure must not end the saving of changes
            log.exception("Could not list the cameras")
            cameras = self.found or []
        with self._lock:
            if cameras and not self._is_chosen:
                # A remembered camera that is absent is waited for: another might face what it should not.
                self.choose(remembered_id or cameras[0].id)
            self.found = cameras

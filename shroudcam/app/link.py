"""Hold a device open, and reopen it after it fails."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from shroudcam.app.machine import Machine

RETRY_S = 1.0


class Closable(Protocol):
    def close(self) -> None: ...


class Link[Device: Closable]:
    def __init__(self, opener: Callable[[], Device], machine: Machine) -> None:
        self.opener, self._machine = opener, machine
        self.failure: Exception | None = None
        self._device: Device | None = None
        self._retry_at_s = machine.now_s()
        self._closing = threading.Lock()

    def get(self) -> Device | None:
        if self._device is None and self._machine.now_s() >= self._retry_at_s:
            try:
                self._device, self.failure = self.opener(), None
            except Exception as error:
                self.fail(error)
        return self._device

    def ask(self, question: Callable[[Device], bool]) -> bool:
        """The one method for other threads: the device stays open meanwhile. False if there is none."""
        with self._closing:
            return self._device is not None and question(self._device)

    def fail(self, error: Exception) -> None:
        self.failure, self._retry_at_s = error, self._machine.now_s() + RETRY_S
        self.drop()

    def drop(self) -> None:
        """Close a device that is not needed any more, and may be past closing."""
        with suppress(Exception):
            self.close()

    def close(self) -> None:
        with self._closing:
            device, self._device = self._device, None
        if device is not None:
            device.close()

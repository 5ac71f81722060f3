"""The large models that several features draw on, each loaded on first need and shared between threads."""

import ctypes
import sys
import threading
from collections.abc import Callable

from shroudcam.models.dino import Dino
from shroudcam.models.owl import Owl
from shroudcam.models.rooms import SiglipRooms
from shroudcam.models.store import ModelStore


class OnDemand[M]:
    def __init__(self, load: Callable[[], M]) -> None:
        self._load, self._lock = load, threading.Lock()
        self._model: M | None = None

    def __call__(self) -> M:
        with self._lock:
            if (model := self._model) is None:
                self._model = model = self._load()
                _hand_back_free_memory()
        return model

    def unload(self) -> None:
        """It takes no lock, so it never waits for a download."""
        if self._model is not None:
            self._model = None
            _hand_back_free_memory()


def _hand_back_free_memory() -> None:
    """Loading frees a copy of the weights, which glibc would keep for itself."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class SharedModels:
    def __init__(self, store: ModelStore, *, threads: int = 1) -> None:
        self.store, self.threads = store, threads
        self.dino = OnDemand(lambda: Dino(store, threads=threads))
        self.owl = OnDemand(lambda: Owl(store, threads=threads))
        self.siglip = OnDemand(lambda: SiglipRooms(store, threads=threads))

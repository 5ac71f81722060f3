"""A stored document that changes at once in memory, and is kept in step with its file."""

import threading
from collections.abc import Callable
from contextlib import suppress

from shroudcam.app.storage import Document
from shroudcam.values import ShroudcamError


class Remembered[D: Document]:
    """`edit` never touches the disk. `sync` does, and belongs to one thread at a time.

    Edits are kept as functions and replayed on what the file holds, so changes made by hand survive.
    """

    def __init__(self, load: Callable[[], D], save: Callable[[D], None], fallback: D) -> None:
        self._load, self._save = load, save
        self._lock = threading.Lock()
        self._unsaved: list[Callable[[D], D]] = []
        self.value = fallback  # the last one that could be read, with the edits since
        self.unreadable: ShroudcamError | None = None
        self.unwritable: ShroudcamError | None = None
        self.sync()

    def edit(self, change: Callable[[D], D]) -> None:
        with self._lock:
            self.value = change(self.value)
            self._unsaved.append(change)

    def sync(self) -> None:
        try:
            stored = self._load()
        except ShroudcamError as error:
            self.unreadable = error
            return
        value, count = stored, 0
        while True:
            with self._lock:
                if not (pending := self._unsaved[count:]):
                    self.value = value
                    break
            for change in pending:  # outside the lock: validation may read the library, and `edit` would wait
                with suppress(ValueError):  # it names something that has been forgotten since
                    value = change(value)
            count += len(pending)
        self.unreadable = None
        try:
            if value != stored:
                self._save(value)
        except ShroudcamError as error:
            self.unwritable = error
            return
        self.unwritable = None
        with self._lock:
            del self._unsaved[:count]

"""Which processes hold a video device open. Only Linux tells."""

import contextlib
import ctypes
import math
import os
import struct
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_IN_OPEN, _IN_CLOSE, _IN_Q_OVERFLOW = 0x20, 0x18, 0x4000
_EVENT = struct.Struct("iIII")
_RESCAN_S = 30.0
_PROBE_S = 0.5  # an app that only lists cameras has let go again by then


@dataclass(frozen=True)
class Holder:
    name: str
    pid: int
    streams: bool  # it has mapped the device's buffers, as readers do and probes do not
    write_only: bool

    def __str__(self) -> str:
        return f"{self.name} (pid {self.pid})"


def holders(device: str) -> list[Holder]:
    """Everyone whose open files we may see, this process included."""
    device = os.path.realpath(device)
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # it has ended, or is another user's
            if links := list(_links_to(device, process)):
                name = (process / "comm").read_text(errors="replace").strip()
                streams = f" {device}\n" in (process / "maps").read_text(errors="replace")
                # A link's own permissions are the mode that the file was opened in.
                write_only = any(not (process / "fd" / link).lstat().st_mode & 0o400 for link in links)
                found.append(Holder(name, int(process.name), streams, write_only))
    return found


def other_holders(device: str) -> list[Holder]:
    return [holder for holder in holders(device) if holder.pid != os.getpid()]


def _links_to(device: str, process: Path) -> Iterator[str]:
    if sys.platform != "linux":
        return
    folder = os.open(process / "fd", os.O_RDONLY)
    try:
        for link in os.listdir(folder):  # noqa: PTH208 - a Path for each of thousands of links is slow
            with contextlib.suppress(FileNotFoundError):
                if os.readlink(link, dir_fd=folder) == device:
                    yield link
    finally:
        os.close(folder)


class DeviceWatch:
    """Follows the other holders of a device that this process has just opened.

    Reading every process's open files is slow on a desktop, so inotify says when it is worth it.
    Its count of opens also gives away holders that /proc hides, such as another user's.
    """

    def __init__(self, device: str) -> None:
        self._device = os.path.realpath(device)
        self._inotify, self._watch = _watch_opens(self._device)
        self._opens = 0
        self._holders: list[Holder] = []
        self._scanned_at_s = -math.inf
        self._held_since_s: float | None = None

    def others(self) -> list[Holder]:
        now_s, opens_before = time.monotonic(), self._opens
        touched = self._count_opens()
        changed = self._opens != opens_before or (touched and (self._holders or self._inotify is None))
        if changed or now_s - self._scanned_at_s > _RESCAN_S:
            self._holders, self._scanned_at_s = other_holders(self._device), now_s
        return self._holders

    def in_use(self) -> bool:
        """True when unsure; a brief probe does not count."""
        others, now_s = self.others(), time.monotonic()
        if not others and not self._opens:
            self._held_since_s = None
            return self._inotify is None
        if self._held_since_s is None:
            self._held_since_s = now_s
        lasting = now_s - self._held_since_s >= _PROBE_S
        return lasting or self._inotify is None or any(holder.streams for holder in others)

    def close(self) -> None:
        if self._inotify is not None:
            os.close(self._inotify)
            self._inotify = None

    def _count_opens(self) -> bool:
        """Whether anyone may have opened or closed the device since the last call."""
        if self._inotify is None:
            return True
        touched = False
        for watch, mask in _events(self._inotify):
            if mask & _IN_Q_OVERFLOW:
                self._opens, self._scanned_at_s = 0, -math.inf
            elif watch == self._watch and mask & (_IN_OPEN | _IN_CLOSE):
                self._opens = max(0, self._opens + (1 if mask & _IN_OPEN else -1))
                touched = True
        return touched


def _watch_opens(device: str) -> tuple[int | None, int]:
    if sys.platform != "linux":
        return None, -1
    libc = ctypes.CDLL(None)
    inotify = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
    if inotify < 0:
        return None, -1
    # inotify merges equal events in a row. Watching the folder too puts another between every two.
    watches = [
        libc.inotify_add_watch(inotify, os.fsencode(path), _IN_OPEN | _IN_CLOSE)
        for path in (device, Path(device).parent)
    ]
    if min(watches) < 0:
        os.close(inotify)
        return None, -1
    return inotify, watches[0]


def _events(inotify: int) -> Iterator[tuple[int, int]]:
    with contextlib.suppress(BlockingIOError):
        while data := os.read(inotify, 65536):
            offset = 0
            while offset < len(data):
                watch, mask, _, name_length = _EVENT.unpack_from(data, offset)
                offset += _EVENT.size + name_length
                yield watch, mask

"""Linux's v4l2loopback devices: finding them, and working round their faults."""

import contextlib
import os
import re
import struct
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shroudcam.media.holders import holders
from shroudcam.values import Size

LABEL = "Shroudcam"

_SYSFS = Path("/sys/devices/virtual/video4linux")
_VIDIOC_STREAMON = 0x40045612
_VIDIOC_QUERYBUF = 0xC0585609  # as on 64-bit systems
_BUFFER = struct.Struct("II80x")
_BUFFER_TIME = slice(24, 40)
_VIDIOC_G_CTRL = 0xC008561B
_VIDIOC_S_CTRL = 0xC008561C
_CONTROL = struct.Struct("Ii")
_CID_KEEP_FORMAT = 0x0098F900
_CID_TIMEOUT = 0x0098F902
_BUF_TYPE_VIDEO_OUTPUT = 2
_PICTURE_FORMAT = re.compile(r"(.{4}):(\d+)x(\d+)")
_SECOND_LOOK_S = 0.3


@dataclass(frozen=True)
class Loopback:
    path: str
    label: str

    @property
    def ours(self) -> bool:
        return LABEL.casefold() in self.label.casefold()

    def format_in_use(self) -> tuple[str, Size] | None:
        """The pixel format and size, which cannot change until every reader has let go."""
        found = _PICTURE_FORMAT.match((_SYSFS / Path(self.path).name / "format").read_text(errors="replace"))
        return (found[1], Size(int(found[2]), int(found[3]))) if found else None

    def writers(self) -> list[str]:
        """Who is feeding it. Readers map its buffers; most writers hold it open without doing so."""

        def look() -> set[str]:
            return {str(holder) for holder in holders(self.path) if holder.write_only or not holder.streams}

        suspects, stamps = look(), self._buffer_times()
        if not suspects and self.format_in_use() is None:
            return []
        time.sleep(_SECOND_LOOK_S)  # a probe looks the same, but not for long
        if named := sorted(suspects & look()):
            return named
        # The others, and any that /proc hides from us. Up to 0.13.2 the driver's state stays "capture" after
        # a writer has closed, so timestamps decide. Later versions reject QUERYBUF, and keep the state exact.
        has_writer = self._buffer_times() not in (stamps, []) if stamps else self._is_output_streaming()
        return ["another program"] if has_writer else []

    def blank_after(self, silence_s: float) -> None:
        """Have the driver replace the last frame once no more come; 0 turns that off.

        The setting outlives this process, which is what makes it work after a crash.
        """
        with contextlib.suppress(OSError), self._opened() as descriptor:
            _ioctl(descriptor, _VIDIOC_S_CTRL, _CONTROL.pack(_CID_TIMEOUT, round(silence_s * 1000)))

    def repair(self) -> None:
        """Version 0.12.7 takes no writer after its first, until one that asked to stream has closed it."""
        with self._opened() as descriptor:
            _ioctl(descriptor, _VIDIOC_STREAMON, struct.pack("i", _BUF_TYPE_VIDEO_OUTPUT))

    def _is_output_streaming(self) -> bool:
        """Return whether sysfs reports a writer. `keep_format` gives the same state without one."""
        state_path = _SYSFS / Path(self.path).name / "state"  # since 0.13
        if not state_path.exists() or state_path.read_text().strip() != "capture":
            return False
        with self._opened() as descriptor:
            control = _ioctl(descriptor, _VIDIOC_G_CTRL, _CONTROL.pack(_CID_KEEP_FORMAT, 0))
        return not (control and _CONTROL.unpack(control)[1])

    def _buffer_times(self) -> list[bytes]:
        if self.format_in_use() is None:
            return []
        with self._opened() as descriptor:
            asked = (_BUFFER.pack(index, _BUF_TYPE_VIDEO_OUTPUT) for index in range(2))
            answers = [_ioctl(descriptor, _VIDIOC_QUERYBUF, question) for question in asked]
        return [answer[_BUFFER_TIME] for answer in answers if answer]

    @contextlib.contextmanager
    def _opened(self) -> Iterator[int]:
        descriptor = os.open(self.path, os.O_RDWR)
        try:
            yield descriptor
        finally:
            os.close(descriptor)


def loopbacks() -> list[Loopback]:
    # Only this driver has a limit on openers.
    folders = sorted(
        (limit.parent for limit in _SYSFS.glob("video*/max_openers")), key=lambda f: int(f.name[5:])
    )
    return [
        Loopback(f"/dev/{folder.name}", (folder / "name").read_text(errors="replace").strip().strip('"'))
        for folder in folders
    ]


def _ioctl(descriptor: int, request: int, argument: bytes) -> bytes | None:
    """None if the driver refuses, as its versions do for different requests."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError):
            return fcntl.ioctl(descriptor, request, argument)
    return None

"""What every system's reader reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from shroudcam.values import ShroudcamError


class UnreadableWindowsError(ShroudcamError):
    def __init__(self, cause: str = "The active window cannot be read.") -> None:
        super().__init__(cause)


@dataclass(frozen=True)
class Window:
    program: str
    title: str = field(repr=False)  # it may be a subject line or a name: never logged or stored
    bounds: tuple[float, float, float, float]  # left, top, right, bottom
    is_opaque: bool = True

    def covers(self, other: Window) -> bool:
        (left, top, right, bottom), (x0, y0, x1, y1) = self.bounds, other.bounds
        return self.is_opaque and left <= x0 and top <= y0 and x1 <= right and y1 <= bottom


class WindowReader(Protocol):
    def windows(self) -> list[Window]:
        """Front to back, without minimised ones. Cheap enough to call ten times a second."""

    def close(self) -> None: ...


def uncovered(windows: Sequence[Window]) -> list[Window]:
    """A window behind several others together still counts, as it may show through a gap."""
    return [one for depth, one in enumerate(windows) if not any(w.covers(one) for w in windows[:depth])]

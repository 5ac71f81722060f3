"""What the live engine needs of wherever frames come from and go to.

Constructors open the device and raise; retrying is the caller's business.
"""

from dataclasses import dataclass
from typing import Protocol

from shroudcam.values import Frame, ShroudcamError, Size


class SourceError(ShroudcamError):
    """No picture: the source is missing, busy, unplugged, silent, frozen or damaged."""


class SinkError(ShroudcamError):
    """The output could not be opened or written."""


class EndOfSource(Exception):
    """A file has played to its end, which is no failure."""


@dataclass(frozen=True)
class Capture:
    frame: Frame
    captured_at_s: float  # time.perf_counter() when it became available, before decoding
    dropped: int  # frames skipped since the last read


class Source(Protocol):
    name: str
    size: Size
    fps: float

    def read(self, timeout_s: float) -> Capture | None:
        """The newest frame not yet given, or None on timeout. Raises SourceError or EndOfSource."""

    def close(self) -> None: ...


class Sink(Protocol):
    def send(self, frame: Frame) -> None:
        """Raises SinkError."""

    def close(self) -> None: ...

"""Where the engine's frames come from: whichever source is wanted, reopened after it fails."""

from collections.abc import Callable
from dataclasses import replace

from shroudcam.app.link import Link
from shroudcam.app.machine import Machine
from shroudcam.media.ports import Capture, EndOfSource, Source

STALLED_S = 1.0
SLEPT_S = 2.0


class Inlet:
    """Any thread may set `wanted`. `on_break` hears whenever the next frame may show another place."""

    def __init__(self, wanted: Callable[[], Source], machine: Machine, on_break: Callable[[], None]) -> None:
        self.wanted, self._machine, self._on_break = wanted, machine, on_break
        self._link = Link(wanted, machine)
        self._heard_at_s = machine.now_s()
        self._clocks_apart_s = machine.wall_s() - machine.now_s()
        self._shift_s: float | None = 0.0
        self._next_frame_s = 0.0

    @property
    def failure(self) -> Exception | None:
        return self._link.failure

    @property
    def is_outdated(self) -> bool:
        return self._link.opener is not self.wanted

    @property
    def is_stalled(self) -> bool:
        return self._machine.now_s() - self._heard_at_s > STALLED_S

    def open(self) -> Source | None:
        return self._link.get()

    def excuse_silence(self) -> None:
        self._heard_at_s = self._machine.now_s()

    def read(self, source: Source, timeout_s: float) -> Capture | None:
        """Each source counts time from its own start. Here it goes on rising, as a recording needs."""
        try:
            capture = source.read(timeout_s)
        except EndOfSource:
            raise
        except Exception as error:
            self._link.fail(error)
            self._break()
            return None
        if self._has_slept():
            self._on_break()
        if capture is None:
            return None
        self.excuse_silence()
        if self._shift_s is None:
            self._shift_s = self._next_frame_s - capture.frame.time_s
        frame = replace(capture.frame, time_s=capture.frame.time_s + self._shift_s)
        self._next_frame_s = frame.time_s + 1 / source.fps
        return replace(capture, frame=frame)

    def close(self) -> None:
        """The next `open` is of the source that is wanted by now."""
        self._link.drop()
        self._link = Link(self.wanted, self._machine)
        self._break()

    def _break(self) -> None:
        self._shift_s = None
        self._on_break()

    def _has_slept(self) -> bool:
        """Frames' times may show no gap after a sleep, but the wall clock has run on."""
        before_s, self._clocks_apart_s = self._clocks_apart_s, self._machine.wall_s() - self._machine.now_s()
        return abs(self._clocks_apart_s - before_s) > SLEPT_S

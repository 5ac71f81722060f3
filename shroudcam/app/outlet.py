"""Where the engine's pictures and troubles go: the sink, and the status that everyone else reads."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from shroudcam.app.link import Link
from shroudcam.app.machine import Machine
from shroudcam.app.slate import slate
from shroudcam.app.status import State, Status
from shroudcam.media.ports import Sink
from shroudcam.values import Frame, ShroudcamError, explain, size_of

log = logging.getLogger(__name__)

WATCHDOG_INTERVAL_S = 0.5
# Intervals are counted, not timed, so that a suspended computer is not taken for a blocked frame thread.
_WATCHDOG_INTERVAL_COUNT = 4


class Outlet:
    """While the frame thread is blocked in a driver or a model, a watchdog sends the pause image."""

    def __init__(self, status: Status, *, stop_on_fault: bool) -> None:
        self.status = status
        self._stop_on_fault = stop_on_fault
        self._link: Link[Sink] | None = None
        self._send_lock = threading.Lock()
        self._stop_watchdog: Callable[[], None] = lambda: None
        self._missed_interval_count = 0

    def connect(self, open_sink: Callable[[], Sink], machine: Machine) -> None:
        self._link = Link(open_sink, machine)
        self._stop_watchdog = machine.start_timer(
            "watchdog", WATCHDOG_INTERVAL_S, lambda: self._run_watchdog(machine.now_s())
        )

    def close(self) -> None:
        self._stop_watchdog()
        if self._link:
            self._link.close()

    def is_watched(self) -> bool:
        """A sink that cannot tell counts as watched. It may be slow, so it is not for the frame thread."""
        try:
            return bool(self._link and self._link.ask(lambda sink: getattr(sink, "watched", lambda: True)()))
        except OSError:
            return True

    def publish(self, status: Status, time_s: float) -> None:
        with self._send_lock:
            self._missed_interval_count = 0
            self._send_status(status, time_s)

    def _run_watchdog(self, time_s: float) -> None:
        with self._send_lock:
            self._missed_interval_count += 1
            if self._missed_interval_count < _WATCHDOG_INTERVAL_COUNT or not self._link:
                return
            frame = Frame(slate(size_of(self.status.image_bgr)), time_s)

            def send_frame(sink: Sink) -> bool:
                sink.send(frame)
                return True

            with suppress(Exception):  # the frame thread reports a failed sink and reopens it
                self._link.ask(send_frame)
            if self.status.state.shows_camera:
                self.status = Status(
                    frame.image_bgr,
                    State.FAULT,
                    problem="The camera's driver or a model is not responding.",
                    output_name=self.status.output_name,
                )

    def _send_status(self, status: Status, time_s: float) -> None:
        if link := self._link:
            if sink := link.get():
                try:
                    sink.send(Frame(status.image_bgr, time_s))
                except Exception as error:
                    link.fail(error)
            if link.failure:
                self.report(link.failure)
                status = replace(status, output_problem=explain(link.failure))
            else:
                status = replace(status, output_name=getattr(sink, "name", None))
        self.status = status

    def report(self, failure: Exception | None) -> None:
        if failure is None:
            return
        if self._stop_on_fault:
            raise failure
        is_news = explain(failure) not in (self.status.problem, self.status.output_problem)
        if is_news and not isinstance(failure, ShroudcamError):
            log.error("Unexpected failure", exc_info=failure)

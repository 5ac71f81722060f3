"""Turn termination signals into KeyboardInterrupt, so that cleanup runs and no partial file stays."""

import math
import signal
import sys
import threading
import time
from types import FrameType

REPEAT_INTERVAL_S = 3.0  # a closing terminal sends SIGHUP twice, and the second must not abort the cleanup
CONSOLE_CLOSE_TIMEOUT_S = 5.0  # Windows terminates the process after this
_FORWARDED_SIGNALS = ("SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGXCPU", "SIGBREAK")
_CTRL_CLOSE_EVENT = 2  # the lower values are Ctrl-C and Ctrl-Break, the higher ones logoff and shutdown

# Set on Windows, where a signal does not interrupt the main thread's wait for a worker thread.
console_interrupted = threading.Event()
_console_handlers: list[object] = []  # a ctypes callback must outlive its registration


def install_signal_handlers() -> None:
    """Handle Ctrl-C and the termination signals, except those that the parent ignores, as `nohup` does."""
    interrupted_at_s = -math.inf

    def raise_interrupt(signal_number: int, frame: FrameType | None) -> None:
        nonlocal interrupted_at_s
        if time.monotonic() - interrupted_at_s >= REPEAT_INTERVAL_S:
            interrupted_at_s = time.monotonic()
            raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, raise_interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, raise_interrupt)
    for name in _FORWARDED_SIGNALS:
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is signal.SIG_DFL:
            # Forwarded, because the window installs its own handler for SIGTERM.
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGTERM))
    if sys.platform == "win32":
        import ctypes

        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(handle_console_event)
        _console_handlers.append(handler)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)


def handle_console_event(event_code: int) -> bool:
    """Handle a Windows console event on the thread that the system creates for it.

    Returns:
        False for Ctrl-C and Ctrl-Break, which the next handler delivers as signals.
    """
    console_interrupted.set()
    if event_code < _CTRL_CLOSE_EVENT:
        return False
    signal.raise_signal(signal.SIGTERM)
    time.sleep(CONSOLE_CLOSE_TIMEOUT_S)  # returning would terminate the process before its cleanup
    return True

import signal
import subprocess
import sys
import threading

import pytest

from shroudcam.app.cli import termination

# Sends itself the signal while it writes a file, and again during the cleanup.
WRITER_SCRIPT = """
import signal, sys
from pathlib import Path
from shroudcam.app.cli.termination import install_signal_handlers
from shroudcam.media.output_file import atomic_output

number = getattr(signal, sys.argv[1])
signal.signal(number, getattr(signal, sys.argv[2]))
install_signal_handlers()
try:
    with atomic_output(Path("output")):
        signal.raise_signal(number)
except KeyboardInterrupt:
    signal.raise_signal(number)
    print("cleanup finished")
"""


def run_writer(directory, signal_name, disposition):
    if not hasattr(signal, signal_name):
        pytest.skip(f"{signal_name} does not exist on this platform")
    command = [sys.executable, "-c", WRITER_SCRIPT, signal_name, disposition]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True)
    return result.stdout.strip(), [path.name for path in directory.iterdir()]


@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU", "SIGBREAK"])
def test_repeated_termination_signal_leaves_no_partial_file(tmp_path, signal_name):
    assert run_writer(tmp_path, signal_name, "SIG_DFL") == ("cleanup finished", [])


def test_sighup_ignored_by_nohup_does_not_interrupt(tmp_path):
    assert run_writer(tmp_path, "SIGHUP", "SIG_IGN") == ("", ["output"])


@pytest.mark.parametrize(("event_code", "expected_signals"), [(0, []), (2, [signal.SIGTERM])])
def test_console_event_cancels_job_and_close_raises_sigterm(monkeypatch, event_code, expected_signals):
    signals = []
    monkeypatch.setattr(signal, "raise_signal", signals.append)
    monkeypatch.setattr(termination, "CONSOLE_CLOSE_TIMEOUT_S", 0)
    monkeypatch.setattr(termination, "console_interrupted", threading.Event())
    assert termination.handle_console_event(event_code) == bool(expected_signals)
    assert termination.console_interrupted.is_set() and signals == expected_signals

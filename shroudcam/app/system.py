"""Ask things of the system that the app runs on."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec


def is_wayland() -> bool:
    """X11 answers there too, but only about the programs that use it."""
    return bool(os.environ.get("WAYLAND_DISPLAY")) or os.environ.get("XDG_SESSION_TYPE") == "wayland"


def install_command(*packages: str) -> str:
    """For the environment that the app runs in. The installers make one with no pip."""
    steps = [*([] if find_spec("pip") else ["ensurepip"]), f"pip install {' '.join(packages)}"]
    call = "& " if sys.platform == "win32" else ""  # PowerShell takes a quoted path for a string
    return "; ".join(f'{call}"{sys.executable}" -m {step}' for step in steps)


def run_tool(
    command: Sequence[str], variables: Mapping[str, str], timeout_s: float
) -> subprocess.CompletedProcess[str]:
    """Without a console window. Raises OSError if there is no such tool, and TimeoutExpired."""
    return subprocess.run(
        command,
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout_s,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )

"""Run a step of the set-up, and tell the user about it."""

import re
import subprocess
import sys


def require(
    command: "list[str]", variables: "dict[str, str] | None" = None, cwd: "str | None" = None
) -> None:
    """Run `command` with its output on standard error, and exit if it fails."""
    if subprocess.call(command, stdout=sys.stderr, env=variables, cwd=cwd):
        sys.exit(f"Set-up stopped, because this failed: {' '.join(command)}")


def read_output(command: "list[str]") -> "str | None":
    """Return the stripped standard output of `command`, or None if it fails or cannot be started."""
    try:
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, errors="replace").strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def parse_version(text: "str | None") -> "tuple[int, ...]":
    """Return the first dotted number in `text`, or an empty tuple, which sorts before every version."""
    match = re.search(r"\d+(\.\d+)*", text or "")
    return tuple(map(int, match[0].split("."))) if match else ()


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)  # standard output belongs to the command

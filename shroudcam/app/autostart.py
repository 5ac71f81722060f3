"""Start at login, in each system's own way."""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

LOGIN_FLAG = "--at-login"
_RUN_KEY, _NAME = r"Software\Microsoft\Windows\CurrentVersion\Run", "Shroudcam"
_AGENT = "org.shroudcam.login"


def starts_at_login() -> bool:
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, _NAME))
        return False
    return _entry().exists()


def start_at_login(wanted: bool) -> None:
    """Raises OSError."""
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            if wanted:
                winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, subprocess.list2cmdline(_command()))
            elif starts_at_login():
                winreg.DeleteValue(key, _NAME)
    elif wanted:
        _entry().parent.mkdir(parents=True, exist_ok=True)
        _entry().write_bytes(_launch_agent() if sys.platform == "darwin" else _desktop_entry())
    else:
        _entry().unlink(missing_ok=True)


def _command() -> list[str]:
    windowed = Path(sys.executable).with_name("pythonw.exe")  # it opens no console
    return [str(windowed) if windowed.exists() else sys.executable, "-m", "shroudcam", LOGIN_FLAG]


def _entry() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{_AGENT}.plist"
    return Path(
        os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "autostart", "shroudcam.desktop"
    )


def _launch_agent() -> bytes:
    # macOS grants the camera to an app, and the installer's app names itself here.
    app = os.environ.get("SHROUDCAM_APP")
    command = ["/usr/bin/open", "-g", app, "--args", LOGIN_FLAG] if app else _command()
    return plistlib.dumps({"Label": _AGENT, "ProgramArguments": command, "RunAtLoad": True})


def _desktop_entry() -> bytes:
    def quoted(word: str) -> str:
        # The format unescapes twice: once as a string, and once as a command line.
        return '"' + re.sub(r'(["`$\\])', r"\\\1", word).replace("\\", "\\\\").replace("%", "%%") + '"'

    lines = ("[Desktop Entry]", "Type=Application", "Name=Shroudcam", "Icon=shroudcam")
    return os.fsencode("\n".join((*lines, f"Exec={' '.join(map(quoted, _command()))}", "")))

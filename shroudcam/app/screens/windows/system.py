"""Choose the reader for this system."""

import sys

from shroudcam.app.screens.windows.window import UnreadableWindowsError, WindowReader
from shroudcam.app.system import is_wayland


def open_reader() -> WindowReader:
    if sys.platform == "win32":
        from shroudcam.app.screens.windows.win32 import Win32Reader

        return Win32Reader()
    if sys.platform == "darwin":
        from shroudcam.app.screens.windows.macos import MacReader

        return MacReader()
    if is_wayland():
        raise UnreadableWindowsError("Wayland does not let programs read the active window.")
    from shroudcam.app.screens.windows.x11 import X11Reader

    return X11Reader()

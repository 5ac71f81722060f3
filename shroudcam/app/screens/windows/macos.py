"""Read the windows on macOS, which gives their titles only to programs that may record the screen."""

from typing import Any

import Quartz  # type: ignore[import-not-found, import-untyped, unused-ignore]

from shroudcam.app.screens.windows.window import UnreadableWindowsError, Window

_ORDINARY_LAYER = 0  # above it are menus, the Dock and floating panels


class MacReader:
    def __init__(self) -> None:
        Quartz.CGRequestScreenCaptureAccess()  # it asks the user once

    def windows(self) -> list[Window]:
        if not Quartz.CGPreflightScreenCaptureAccess():
            raise UnreadableWindowsError(
                "Window titles cannot be read. In System Settings, under Privacy & Security, "
                "allow Screen Recording, then start Shroudcam again."
            )
        which = Quartz.kCGWindowListOptionOnScreenOnly | Quartz.kCGWindowListExcludeDesktopElements
        found = Quartz.CGWindowListCopyWindowInfo(which, Quartz.kCGNullWindowID) or ()
        active = next((facts for facts in found if facts["kCGWindowLayer"] == _ORDINARY_LAYER), None)
        if not active or not active.get("kCGWindowOwnerName"):
            raise UnreadableWindowsError
        return [_window(facts, is_active=facts is active) for facts in found]

    def close(self) -> None:
        """Nothing is held."""


def _window(facts: Any, *, is_active: bool) -> Window:
    x, y, width, height = (facts["kCGWindowBounds"][side] for side in ("X", "Y", "Width", "Height"))
    return Window(
        str(facts.get("kCGWindowOwnerName") or ""),
        str(facts.get("kCGWindowName") or ""),
        (x, y, x + width, y + height),
        is_active and facts.get("kCGWindowAlpha") == 1,  # the Dock's window spans the screen, and is clear
    )

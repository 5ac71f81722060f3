"""Read the windows on Windows."""

import ctypes
import sys
from ctypes import byref, sizeof, wintypes
from pathlib import PureWindowsPath

from shroudcam.app.screens.windows.window import UnreadableWindowsError, Window

assert sys.platform == "win32"

_FRAME_BOUNDS, _CLOAKED = 9, 14  # DWMWA_*
_EXTENDED_STYLE, _SEE_THROUGH = -20, 0x80000 | 0x20  # GWL_EXSTYLE; WS_EX_LAYERED and WS_EX_TRANSPARENT
_QUERY_NAME = 0x1000  # PROCESS_QUERY_LIMITED_INFORMATION
_LONGEST = 1024


class Win32Reader:
    def __init__(self) -> None:
        # Copies of our own, so that these return types affect no one else.
        self._user, self._kernel, self._dwm = map(ctypes.WinDLL, ("user32", "kernel32", "dwmapi"))
        self._user.GetForegroundWindow.restype = self._kernel.OpenProcess.restype = wintypes.HANDLE
        self._callback = ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.HWND, wintypes.LPARAM)

    def windows(self) -> list[Window]:
        handles: list[int] = []

        def note(handle: int, _: int) -> bool:
            handles.append(handle)
            return True

        if not self._user.EnumWindows(self._callback(note), None):
            raise UnreadableWindowsError
        found = {handle: window for handle in handles if (window := self._window(wintypes.HWND(handle)))}
        active = found.get(self._user.GetForegroundWindow())
        if not active or not active.program:
            raise UnreadableWindowsError
        return list(found.values())

    def close(self) -> None:
        """Nothing is held."""

    def _window(self, handle: wintypes.HWND) -> Window | None:
        if not self._user.IsWindowVisible(handle) or self._user.IsIconic(handle):
            return None
        cloaked, frame = wintypes.DWORD(), wintypes.RECT()
        self._dwm.DwmGetWindowAttribute(handle, _CLOAKED, byref(cloaked), sizeof(cloaked))
        if cloaked.value:  # on another desktop, or suspended
            return None
        if self._dwm.DwmGetWindowAttribute(handle, _FRAME_BOUNDS, byref(frame), sizeof(frame)):
            self._user.GetWindowRect(handle, byref(frame))
        title = ctypes.create_unicode_buffer(_LONGEST)
        self._user.InternalGetWindowText(handle, title, _LONGEST)  # never waits for a hung program
        # Overlays span the screen and are clear, so only a maximised window is trusted to cover others.
        is_solid = not self._user.GetWindowLongW(handle, _EXTENDED_STYLE) & _SEE_THROUGH
        bounds = (frame.left, frame.top, frame.right, frame.bottom)
        return Window(
            self._program(handle), title.value, bounds, is_solid and bool(self._user.IsZoomed(handle))
        )

    def _program(self, handle: wintypes.HWND) -> str:
        number, path = wintypes.DWORD(), ctypes.create_unicode_buffer(_LONGEST)
        self._user.GetWindowThreadProcessId(handle, byref(number))
        if process := wintypes.HANDLE(self._kernel.OpenProcess(_QUERY_NAME, False, number)):
            self._kernel.QueryFullProcessImageNameW(process, 0, path, byref(wintypes.DWORD(_LONGEST)))
            self._kernel.CloseHandle(process)
        return PureWindowsPath(path.value).stem

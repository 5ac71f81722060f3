"""Read the windows on X11, again only when the server says that something has changed."""

from contextlib import suppress
from typing import Any

from Xlib import X, error
from Xlib.display import Display

from shroudcam.app.screens.windows.window import UnreadableWindowsError, Window

_ACTIVE, _STACK, _OPACITY = "_NET_ACTIVE_WINDOW", "_NET_CLIENT_LIST_STACKING", "_NET_WM_WINDOW_OPACITY"
_TITLES = ("_NET_WM_NAME", "WM_NAME")
_WITH_ALPHA = 32  # bits a pixel


class X11Reader:
    def __init__(self) -> None:
        try:
            self._display = Display()
        except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError) as cause:
            raise UnreadableWindowsError("There is no X11 display to read the windows from.") from cause
        self._display.set_error_handler(lambda *_: None)  # a window may close at any moment
        self._root = self._display.screen().root
        self._root.change_attributes(event_mask=X.PropertyChangeMask | X.SubstructureNotifyMask)
        self._watched = {self._display.get_atom(n) for n in (_ACTIVE, _STACK, _OPACITY, "WM_CLASS", *_TITLES)}
        self._windows: list[Window] | None = None

    def windows(self) -> list[Window]:
        try:
            while self._display.pending_events():
                event = self._display.next_event()
                if event.type != X.PropertyNotify or event.atom in self._watched:
                    self._windows = None
            if self._windows is None:
                self._windows = self._read()
        except (error.XError, error.ConnectionClosedError, OSError) as cause:
            raise UnreadableWindowsError from cause
        return self._windows

    def close(self) -> None:
        with suppress(error.ConnectionClosedError, OSError):
            self._display.close()

    def _read(self) -> list[Window]:
        stack = self._property(self._root, _STACK) or ()
        found = {number: window for number in reversed(stack) if (window := self._window(number))}
        active = found.get((self._property(self._root, _ACTIVE) or [0])[0])
        if not active or not (active.program or active.title):
            raise UnreadableWindowsError
        return list(found.values())

    def _window(self, number: int) -> Window | None:
        window = self._display.create_resource_object("window", number)
        window.change_attributes(event_mask=X.PropertyChangeMask | X.StructureNotifyMask)
        if window.get_attributes().map_state != X.IsViewable:
            return None
        shape, at = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        return Window(
            self._text(window, "WM_CLASS").replace("\0", " ").strip(),
            next(filter(None, (self._text(window, name) for name in _TITLES)), ""),
            (at.x, at.y, at.x + shape.width, at.y + shape.height),
            shape.depth != _WITH_ALPHA and self._property(window, _OPACITY) is None,
        )

    def _text(self, window: Any, name: str) -> str:
        value = self._property(window, name)
        if not isinstance(value, bytes):
            return ""
        try:
            return value.decode()
        except UnicodeDecodeError:  # older programs
            return value.decode("latin-1")

    def _property(self, window: Any, name: str) -> Any:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType, 256)
        return found.value if found else None

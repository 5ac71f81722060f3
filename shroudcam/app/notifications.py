"""Desktop notifications for the window and the command line."""

import asyncio
import html
import logging
import platform
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import TYPE_CHECKING

from shroudcam.app.system import run_tool

if TYPE_CHECKING:
    from desktop_notifier import DesktopNotifier

log = logging.getLogger(__name__)

SEND_TIMEOUT_S = 10.0
# The text is passed as arguments, so that it is never parsed as AppleScript.
_OSASCRIPT_COMMAND = (
    *("osascript", "-e", "on run argv"),
    *("-e", "display notification (item 2 of argv) with title (item 1 of argv)"),
    *("-e", "end run", "--"),
)

type ClickHandler = Callable[[], None] | None


def send_notification(title: str, body: str, on_click: ClickHandler = None) -> Future[bool]:
    """Show plain text as a desktop notification, without blocking.

    Args:
        on_click: Called on a background thread when the user clicks the notification, except on macOS.

    Returns:
        Whether the system accepted the notification within `SEND_TIMEOUT_S`.
    """
    dispatcher = _get_dispatcher()
    coroutine = dispatcher.send(_replace_unprintable(title), _replace_unprintable(body), on_click)
    return asyncio.run_coroutine_threadsafe(coroutine, dispatcher.loop)


class _Dispatcher:
    """Send notifications in order from one event loop, which keeps running to receive clicks."""

    def __init__(self) -> None:
        # desktop-notifier logs a traceback for each failure, which `send` returns instead.
        logging.getLogger("desktop_notifier").setLevel(logging.ERROR)
        self._notifier: DesktopNotifier | None = None
        self._lock = asyncio.Lock()
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, name="notifications", daemon=True).start()

    async def send(self, title: str, body: str, on_click: ClickHandler) -> bool:
        async with self._lock:
            try:
                # Outside an app bundle, desktop-notifier discards notifications and reports success.
                if platform.system() == "Darwin":
                    return run_tool([*_OSASCRIPT_COMMAND, title, body], {}, SEND_TIMEOUT_S).returncode == 0
                return await self._send_with_notifier(title, body, on_click)
            except Exception as error:  # the back ends share no error type
                log.warning("Cannot send a desktop notification: %s", type(error).__name__)
                return False

    async def _send_with_notifier(self, title: str, body: str, on_click: ClickHandler) -> bool:
        from desktop_notifier import DesktopNotifier, Icon

        if platform.system() == "Linux":  # notification servers parse the body, but not the title, as markup
            body = html.escape(body, quote=False)
        notifier = self._notifier = self._notifier or DesktopNotifier("Shroudcam", Icon(name="camera-photo"))
        dispatched = asyncio.Event()
        try:
            async with asyncio.timeout(SEND_TIMEOUT_S):
                await notifier.send(title, body, on_dispatched=dispatched.set, on_clicked=on_click)
        finally:
            if not dispatched.is_set():
                self._notifier = None
                # It has no `close`, and would leave one D-Bus connection open for every failure.
                if bus := getattr(notifier._backend, "bus", None):
                    bus.disconnect()
        return dispatched.is_set()


@cache
def _get_dispatcher() -> _Dispatcher:
    return _Dispatcher()


def _replace_unprintable(text: str) -> str:
    """Replace control characters and lone surrogates, which D-Bus, XML or a command line would reject."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)

"""Hold the hotkeys in whichever way this system offers."""

import sys
from collections.abc import Callable, Generator, Mapping
from contextlib import AbstractContextManager, contextmanager

from shroudcam.app.hotkeys.keys import Chord
from shroudcam.app.system import is_wayland
from shroudcam.values import ShroudcamError

type Bindings = Mapping[Chord, Callable[[], None]]


@contextmanager
def grabbed(bindings: Bindings) -> Generator[str | None]:
    """Enter it on the main thread; the actions run on any. Yields why some keys do not work."""
    try:
        grab = _grab(bindings)
    except ShroudcamError as error:
        yield f"{error} Bind a key to `shroudcam toggle` in your system's keyboard settings."
        return
    with grab as refused:
        names = ", ".join(map(str, refused))
        yield f"Another program has taken {names}. Choose other keys under Advanced." if refused else None


def _grab(bindings: Bindings) -> AbstractContextManager[list[Chord]]:
    if sys.platform == "win32":
        from shroudcam.app.hotkeys.windows import grab

        return grab(bindings)
    if sys.platform == "darwin":
        from shroudcam.app.hotkeys.macos import grab

        return grab(bindings)
    if is_wayland():  # an X11 grab would work only while an X11 app is in front
        raise ShroudcamError("Hotkeys do not work under Wayland.")
    from shroudcam.app.hotkeys.x11 import connect, grab

    return grab(connect(), bindings)

"""Hotkeys on X11."""

import select
import socket
import threading
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, contextmanager, suppress

from Xlib import XK, X, error
from Xlib.display import Display

from shroudcam.app.hotkeys.keys import Chord
from shroudcam.values import ShroudcamError

_MASKS = {"Ctrl": X.ControlMask, "Alt": X.Mod1Mask, "Shift": X.ShiftMask, "Meta": X.Mod4Mask}
# To X11, a key with CapsLock or NumLock on is another combination.
_LOCKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)

_Actions = dict[tuple[int, int], Callable[[], None]]


def connect() -> Display:
    try:
        return Display()
    except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError) as cause:
        raise ShroudcamError("Hotkeys need an X11 display.") from cause


@contextmanager
def grab(display: Display, bindings: Mapping[Chord, Callable[[], None]]) -> Generator[list[Chord]]:
    actions: _Actions = {}
    refused = []
    for chord, action in bindings.items():
        code = display.keysym_to_keycode(XK.string_to_keysym(chord.key))
        mask, refusal = sum(_MASKS[name] for name in chord.modifiers), error.CatchError(error.BadAccess)
        for locks in _LOCKS if code else ():  # code 0 would take every key
            root = display.screen().root
            root.grab_key(code, mask | locks, False, X.GrabModeAsync, X.GrabModeAsync, onerror=refusal)
        display.sync()
        actions[code, mask] = action
        if refusal.get_error() or not code:
            refused.append(chord)
    stop, stopped = socket.socketpair()
    thread = threading.Thread(target=_listen, args=(display, actions, stopped), name="hotkeys", daemon=True)
    thread.start()
    with stopped:
        try:
            yield refused
        finally:
            stop.close()
            thread.join()


def _listen(display: Display, actions: _Actions, stopped: socket.socket) -> None:
    released_at = None
    with suppress(error.ConnectionClosedError), closing(display):
        sources = [display.fileno(), stopped.fileno()]
        while display.pending_events() or stopped.fileno() not in select.select(sources, [], [])[0]:
            while display.pending_events():
                event = display.next_event()
                if event.type == X.KeyRelease:
                    released_at = event.time
                elif event.type == X.KeyPress:
                    # A key that is held down repeats as a release and a press at the same instant,
                    # which would uncover the picture again.
                    action = actions.get((event.detail, event.state & sum(_MASKS.values())))
                    if action and event.time != released_at:
                        action()
        display.screen().root.ungrab_key(X.AnyKey, X.AnyModifier)
        display.sync()  # so that the keys are free by the time that new ones are asked for

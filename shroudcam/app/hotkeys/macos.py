"""Hotkeys on macOS. Carbon's need no permission to watch the keyboard."""

from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack, contextmanager

from quickmachotkey import constants, mask, quickHotKey

from shroudcam.app.hotkeys.keys import Chord

_MASKS = {
    "Ctrl": constants.cmdKey,
    "Alt": constants.optionKey,
    "Shift": constants.shiftKey,
    "Meta": constants.controlKey,
}


@contextmanager
def grab(bindings: Mapping[Chord, Callable[[], None]]) -> Generator[list[Chord]]:
    with ExitStack() as stack:
        for chord, action in bindings.items():
            code = getattr(constants, f"kVK_ANSI_{chord.key}" if len(chord.key) == 1 else f"kVK_{chord.key}")
            held = mask(*(_MASKS[name] for name in chord.modifiers))
            register = quickHotKey(virtualKey=code, modifierMask=held)
            # It sets attributes on what it is given, which a bound method does not allow.
            stack.callback(register(lambda action=action: action()).unregister)
        yield []  # macOS lets several apps hold the same keys

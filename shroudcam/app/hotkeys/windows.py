"""Hotkeys on Windows."""

import ctypes
import sys
import threading
from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from ctypes import wintypes

from shroudcam.app.hotkeys.keys import Chord

assert sys.platform == "win32"

_MASKS = {"Alt": 0x1, "Ctrl": 0x2, "Shift": 0x4, "Meta": 0x8}
_MOD_NOREPEAT, _WM_HOTKEY, _WM_QUIT, _VK_F1 = 0x4000, 0x0312, 0x0012, 0x70


@contextmanager
def grab(bindings: Mapping[Chord, Callable[[], None]]) -> Generator[list[Chord]]:
    user32, chords, registered = ctypes.windll.user32, list(bindings), threading.Event()
    refused: list[Chord] = []

    def listen() -> None:  # presses are posted to the thread that registered them
        for number, chord in enumerate(chords):
            code = ord(chord.key) if len(chord.key) == 1 else _VK_F1 + int(chord.key[1:]) - 1
            mask = sum(_MASKS[name] for name in chord.modifiers) | _MOD_NOREPEAT
            if not user32.RegisterHotKey(None, number, mask, code):
                refused.append(chord)
        message = wintypes.MSG()
        user32.PeekMessageW(ctypes.byref(message), None, 0, 0, 0)  # makes the thread's queue
        registered.set()
        while user32.GetMessageW(ctypes.byref(message), None, 0, 0) > 0:
            if message.message == _WM_HOTKEY:
                bindings[chords[message.wParam]]()
        for number in range(len(chords)):
            user32.UnregisterHotKey(None, number)

    thread = threading.Thread(target=listen, name="hotkeys", daemon=True)
    thread.start()
    registered.wait(timeout=3)
    try:
        yield refused
    finally:
        user32.PostThreadMessageW(thread.native_id, _WM_QUIT, 0, 0)
        thread.join(timeout=3)

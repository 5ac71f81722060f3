import shutil
import subprocess
import sys

import pytest

from shroudcam.app.hotkeys.grab import grabbed
from shroudcam.app.hotkeys.keys import Chord, Hotkeys
from tests.ui.rig import wait_until

COVER, OTHER = Chord.parse("Ctrl+Shift+F9"), Chord.parse("Ctrl+Alt+K")


def test_keys_are_tidied_and_may_be_left_out():
    hotkeys = Hotkeys(cover=" shift + ctrl+k", held="")
    assert hotkeys.cover == "Ctrl+Shift+K" and "held" not in hotkeys.chords()


@pytest.mark.parametrize("keys", ["K", "Shift+K", "Ctrl+", "Ctrl+F13", "Hyper+K", "Ctrl+Shift+F10"])
def test_keys_that_would_swallow_typing_or_clash_are_refused(keys):
    with pytest.raises(ValueError, match=r"keys|letter"):
        Hotkeys(cover=keys)


@pytest.mark.skipif(sys.platform != "linux", reason="describes Linux")
def test_wayland_gets_a_command_to_bind(monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with grabbed({COVER: print}) as problem:
        assert "shroudcam toggle" in problem


@pytest.fixture
def press(monkeypatch, tmp_path):
    """Types on an X server of the test's own."""
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    from Xlib import XK, X
    from Xlib.display import Display
    from Xlib.ext.xtest import fake_input

    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
            monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
            display = Display()

            def press(*names):
                codes = [display.keysym_to_keycode(XK.string_to_keysym(name)) for name in names]
                for kind, order in ((X.KeyPress, codes), (X.KeyRelease, codes[::-1])):
                    for code in order:
                        fake_input(display, kind, code, time=3)
                display.sync()

            yield press
            display.close()
        finally:
            server.terminate()


def test_a_hotkey_works_with_any_lock_on_and_other_keys_are_not_heard(press):
    heard = []
    with grabbed({COVER: lambda: heard.append("cover"), OTHER: lambda: heard.append("other")}) as problem:
        for lock in ("Num_Lock", "Caps_Lock", "Num_Lock", "Caps_Lock"):
            press(lock)
            press("Control_L", "Shift_L", "F9")
        press("F9")
        press("Control_L", "Alt_L", "k")
        wait_until(lambda: "other" in heard)
    assert (problem, heard) == (None, ["cover"] * 4 + ["other"])


def test_keys_that_another_program_holds_are_named_until_it_lets_go(press):
    with grabbed({COVER: print}), grabbed({COVER: print, OTHER: print}) as problem:
        assert "Ctrl+Shift+F9" in problem and "Alt" not in problem
    with grabbed({COVER: print}) as problem:
        assert problem is None

"""The tag as its own process, on an X server with a window manager, read back from the screen's pixels."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import numpy as np
import pytest

from shroudcam.app.screens.payload import SafeTag, SensitiveTag, parse_tag
from shroudcam.app.screens.symbol import read_codes
from shroudcam.app.screens.watchlist import Place, Watchlist, load_watchlist
from tests.ui import rig

if sys.platform != "linux" or not (shutil.which("Xvfb") and shutil.which("openbox")):
    pytest.skip("needs Xvfb and openbox", allow_module_level=True)

from Xlib import X
from Xlib.display import Display
from Xlib.ext.xtest import fake_input
from Xlib.protocol.event import ClientMessage

RUN_TAG = "from shroudcam.ui.launch import run_tag; raise SystemExit(run_tag())"
WIDTH, HEIGHT = 640, 400


def wait_until(condition):
    rig.wait_until(condition, lambda: time.sleep(0.15))  # each try reads the whole screen


class Desk:
    def __init__(self, stack, home):
        self._stack, self._environment = stack, {"PATH": os.environ["PATH"], "SHROUDCAM_HOME": str(home)}
        server = self.run("Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24")
        self._environment |= {"DISPLAY": f":{server.stdout.readline().strip()}", "HOME": str(home.parent)}
        self.display = stack.enter_context(closing(Display(self._environment["DISPLAY"])))
        self.root = self.display.screen().root

    def run(self, *command):
        child = subprocess.Popen(command, env=self._environment, stdout=subprocess.PIPE, text=True)
        self._stack.enter_context(child)
        self._stack.callback(child.terminate)
        return child

    def open(self, program, title):
        window = self.root.create_window(0, 0, 200, 200, 0, X.CopyFromParent, background_pixel=0x336699)
        window.set_wm_class(program, program)
        window.set_wm_name(title)
        window.map()
        return window

    def ask(self, window, request, *values):
        data = (32, [*values, 0, 0, 0, 0][:5])
        message = ClientMessage(window=window, client_type=self.display.get_atom(request), data=data)
        self.root.send_event(message, event_mask=X.SubstructureRedirectMask)

    def code(self):
        pixels = self.root.get_image(0, 0, WIDTH, HEIGHT, X.ZPixmap, 0xFFFFFFFF).data
        return next(
            iter(read_codes(np.frombuffer(pixels, np.uint8).reshape(HEIGHT, WIDTH, 4)[..., :3])), None
        )

    def tag(self):
        return (code := self.code()) and code.text and parse_tag(code.text)

    def wait_for(self, *names):
        wanted = set(map(Watchlist().names.index, names))
        wait_until(lambda: isinstance(tag := self.tag(), SensitiveTag) and tag.showing == wanted)

    def wait_for_safe(self):
        wait_until(lambda: isinstance(self.tag(), SafeTag))


def test_the_tag_follows_the_windows_stays_on_top_and_can_be_dragged(home):
    with ExitStack() as stack:
        desk = Desk(stack, home)
        program = desk.run(sys.executable, "-c", RUN_TAG)
        desk.wait_for()  # without a window manager, no window is active
        assert "ready\n" in desk.run("openbox", "--startup", "echo ready").stdout
        browser = desk.open("firefox", "Holiday photos")
        desk.wait_for_safe()
        first = desk.tag()
        wait_until(lambda: isinstance(tag := desk.tag(), SafeTag) and tag != first)

        browser.set_wm_name("(3) Facebook")
        desk.wait_for("Facebook")
        desk.open("signal", "Ana")
        desk.wait_for("Signal", "Facebook")
        browser.set_wm_name("A film")
        desk.wait_for("Signal")
        desk.ask(browser, "_NET_WM_STATE", 1, desk.display.get_atom("_NET_WM_STATE_FULLSCREEN"))
        desk.ask(browser, "_NET_ACTIVE_WINDOW", 2)
        desk.wait_for_safe()

        for kind, where in (
            (X.MotionNotify, {"x": 532, "y": 108}),
            (X.ButtonPress, {"detail": 1}),
            (X.MotionNotify, {"x": 160, "y": 399}),
            (X.ButtonRelease, {"detail": 1}),
        ):
            fake_input(desk.display, kind, **where)
        desk.display.sync()
        wait_until(lambda: list(load_watchlist().places.values()) == [Place(x=100, y=HEIGHT - 120)])
        wait_until(
            lambda: (code := desk.code()) and np.allclose(code.corners.mean(axis=0), (160, 340), atol=2)
        )
        program.terminate()
        assert program.wait() == 0

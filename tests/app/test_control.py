import json
import os
import socket
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from typer.testing import CliRunner

from shroudcam.app.cli.main import build_cli
from shroudcam.app.control import Server, private_folder, tell_all
from shroudcam.app.remote import remote_control
from shroudcam.app.slate import slate
from shroudcam.app.status import Mode, State
from shroudcam.media.recording import Recording
from shroudcam.values import Frame
from tests.ui import rig as rigging
from tests.ui.rig import PATIENCE_S, scene, wait_until

rig = rigging.rig
posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows has named pipes, and no SIGTERM")


def command(*arguments, open_window=lambda: 0):
    return CliRunner().invoke(build_cli(open_window, print), arguments)


def test_the_commands_control_the_running_app(rig):
    session = rig.start()
    with remote_control(session.engine, session.set_mode):
        wait_until(lambda: session.status.state is State.LIVE)
        assert command("status").output == "Protection is on.\n"
        assert command("cover").exit_code == 0
        assert np.array_equal(rig.sent_bgr, slate(scene().size))
        assert json.loads(command("status", "--json").output)["state"] == "covered"
        for name, mode in (("toggle", Mode.PROTECTED), ("toggle", Mode.COVERED), ("resume", Mode.PROTECTED)):
            assert (command(name).exit_code, session.mode) == (0, mode)
    result = command("cover")
    assert result.exit_code == 1 and "not running" in result.output


def test_toggle_covers_all_unless_all_are_covered(rig):
    one, other = rig.build(), rig.build()
    one.set_covered(True)
    with remote_control(one.engine, one.set_mode), remote_control(other.engine, other.set_mode):
        command("toggle")
    assert one.mode is other.mode is Mode.COVERED


@posix_only
def test_a_run_without_a_window_is_controlled_too(rig, tmp_path):
    with closing(Recording(tmp_path / "in.mkv", scene().size, 10)) as clip:
        for index in range(5):
            clip.send(Frame(scene().image_bgr, index / 10))
    options = ["--source", tmp_path / "in.mkv", "--loop", "--output", "null", "--hide", "none"]
    with subprocess.Popen([sys.executable, "-m", "shroudcam", "run", *options]) as app:
        try:
            wait_until(lambda: [reply["state"] for reply in tell_all("status")] == ["live"])
            assert [reply["state"] for reply in tell_all("cover")] == ["covered"]
        finally:
            app.terminate()
        assert app.wait(PATIENCE_S) == 0 and not list(private_folder().glob("*.sock"))


def test_a_second_launch_raises_the_first_window_and_opens_none(rig):
    session, raised, opened = rig.build(), [], []

    def first():
        with remote_control(session.engine, session.set_mode, lambda: raised.append(True)):
            return command(open_window=lambda: opened.append(True)).exit_code

    assert command(open_window=first).exit_code == 0
    assert (raised, opened) == ([True], [])


@posix_only
def test_a_folder_that_others_could_enter_is_refused(rig):
    folder = private_folder()
    assert folder.stat().st_mode & 0o777 == 0o700
    folder.chmod(0o755)
    assert "not private" in command("status").output
    folder.rmdir()


@posix_only
def test_dead_apps_and_unruly_callers_do_not_get_in_the_way(rig):
    with socket.socket(socket.AF_UNIX) as killed:
        killed.bind(str(left := private_folder() / "killed.sock"))
    os.utime(left, (0, 0))
    with (
        closing(Server(lambda said: {"said": said})) as server,
        socket.socket(socket.AF_UNIX) as silent,
        socket.socket(socket.AF_UNIX) as babbling,
    ):
        silent.connect(str(server.entry))
        babbling.connect(str(server.entry))
        babbling.sendall(b"\x7f\xff\xff\xffnonsense")
        assert tell_all("status") == [{"said": "status"}]
    assert not left.exists()


def test_status_loads_none_of_the_heavy_libraries(rig):
    arguments = [sys.executable, "-X", "importtime", "-m", "shroudcam", "status"]
    lines = subprocess.run(arguments, capture_output=True, text=True, check=False).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in loaded and not loaded & {"numpy", "pydantic", "PySide6", "cv2", "filelock"}

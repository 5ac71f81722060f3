"""With the models cached, nothing goes to the network, and no picture to the disk or a log."""

import os
import re
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import cv2
import pytest

from shroudcam.models.catalog import fetch_all
from shroudcam.models.store import ModelStore
from tests.faults.call import Call
from tests.faults.sequences import simulation
from tests.faults.trace import Trace, needs_strace
from tests.files.scene import ALONE_S, SCENE, record

CARELESS_LIBRARY = """
import ctypes, sys
libc = ctypes.CDLL(None)
libc.gethostbyname(b"localhost")
address = (2).to_bytes(2, sys.byteorder) + int(sys.argv[1]).to_bytes(2) + bytes([127, 0, 0, 1]) + bytes(8)
libc.connect(libc.socket(2, 1, 0), address, len(address))
libc.fopen(sys.argv[2].encode(), b"w")
"""
CORE_LIMIT = """
import atexit, resource
from shroudcam.__main__ import main
resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)
atexit.register(lambda: print(resource.getrlimit(resource.RLIMIT_CORE)[0]))
main()
"""


@pytest.fixture(scope="module")
def day(pytestconfig):
    fetch_all(store := ModelStore())
    with tempfile.TemporaryDirectory() as scratch:  # short, as a socket's path must be
        root = Path(scratch)
        home, runtime, asked = (root / name for name in ("home", "run", "asked"))
        for folder in (runtime, asked):
            folder.mkdir(mode=0o700)
        clip = record(root / "clip.mkv", [SCENE.frame_at(ALONE_S)] * 4)
        cv2.imwrite(str(photo := root / "photo.png"), SCENE.frame_at(ALONE_S))
        # Nothing is inherited, or the tests' own switches could be what keeps a library quiet.
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(root),
            "LANG": "C.UTF-8",
            "SHROUDCAM_HOME": str(home),
            "SHROUDCAM_CACHE": str(store.cache.parent),
            "XDG_RUNTIME_DIR": str(runtime),
            "QT_QPA_PLATFORM": "offscreen",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        command = [sys.executable, "-m", "tests.faults.day", clip, photo, asked]
        trace = Trace(root / "trace", command, env=environment, cwd=pytestconfig.rootpath, umask=0)
        assert trace.done.returncode == 0, trace.done.stderr
        yield SimpleNamespace(trace=trace, home=home, runtime=runtime, asked=asked, cache=store.cache)


@needs_strace
def test_no_connection_and_no_look_up_is_attempted(day):
    assert (day.trace.network_sockets, day.trace.look_ups) == ([], [])
    assert {Path(path).parent.parent for path in day.trace.local_connections} == {day.runtime}


@needs_strace
def test_only_settings_and_the_files_asked_for_are_written(day):
    places = (day.home, day.runtime, day.asked)
    elsewhere = [path for path in day.trace.written if not any(map(path.is_relative_to, places))]
    receipts = rf"{re.escape(str(day.cache))}/.*\.(lock|draft)"
    probe = r"/tmp/\w{8}"  # how Python finds a folder for temporary files
    harmless = re.compile(rf"/dev/null|{receipts}|{probe}|.*/fontconfig/.*")
    assert day.trace.nameless_files <= 2  # the outlines that were found in each filtered file
    assert [path for path in elsewhere if not harmless.fullmatch(str(path))] == []
    assert sorted(path.name for path in day.asked.iterdir()) == ["clip.mp4", "photo.jpg"]
    # A draft's name is that of its file, between a dot and a random ending.
    output_record = r"[0-9a-f]{64}\.(json|lock)"
    ours = re.compile(
        rf"\.?(settings\.toml|default\.toml|library\.(sqlite|lock)|window\.lock|{output_record}).*"
    )
    own_files = [path for path in day.trace.written if path not in elsewhere and path.parent != day.asked]
    assert [path for path in own_files if not ours.fullmatch(path.name)] == []


@needs_strace
def test_stored_files_are_for_the_user_alone_whatever_the_umask(day):
    stored = [day.home, *day.home.rglob("*"), *day.runtime.iterdir()]
    assert {"settings.toml", "default.toml", "library.sqlite"} <= {path.name for path in stored}
    assert [path for path in stored if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


@needs_strace
def test_the_trace_sees_what_native_code_does(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = [sys.executable, "-c", CARELESS_LIBRARY, str(server.getsockname()[1]), tmp_path / "frame"]
        # Each attempt is seen and then refused, so that this reaches nothing at all.
        trace = Trace(tmp_path / "trace", command, options=["-e", "inject=connect:error=EPERM"])
    assert trace.network_sockets and trace.look_ups and tmp_path / "frame" in trace.written


def test_a_failure_is_logged_once_and_without_the_picture(caplog):
    with simulation(logs=True):
        call = Call()
        call.start()
        call.fail(("matte", "raises"), (12, 0.3))
        call.teardown()
    assert [record.exc_info[1].args for record in caplog.records] == [("The matte failed.",)]
    assert not re.search(r"array\(|\d+,? +\d+,? +\d+,? +\d+|\\x", caplog.text)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such limit")
def test_a_crash_dumps_no_memory():
    done = subprocess.run([sys.executable, "-c", CORE_LIMIT, "--help"], capture_output=True, text=True)
    assert done.stdout.split()[-1] == "0"

import json
import os
import subprocess
import sys

import pytest

from shroudcam.app.demo_scene import DemoScene
from shroudcam.media.recording import Recording
from shroudcam.media.video_reader import VideoReader
from shroudcam.values import Frame, Size


@pytest.fixture
def shroudcam(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "shroudcam", *arguments]
        environment = os.environ | {"SHROUDCAM_HOME": str(tmp_path / "home")}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_a_file_loops_with_rising_times_at_the_asked_size_and_rate(shroudcam, tmp_path):
    scene = DemoScene(Size(640, 360))
    clip = Recording(tmp_path / "in.mkv", Size(640, 360), 30)
    for index in range(15):
        clip.send(Frame(scene.frame_at(index / 30), index / 30))
    clip.close()
    options = "--loop --duration 2 --size 320x240 --fps 10 --hide Cup --stats stats.json --force"
    for name in ("out.mkv", "stats.json"):
        (tmp_path / name).write_text("earlier run")
    done = shroudcam("run", "--source", "in.mkv", "--output", "out.mkv", *options.split())
    assert done.returncode == 0, done.stderr
    output = VideoReader(tmp_path / "out.mkv")
    times_s = [frame.time_s for frame in output.frames()]
    assert output.size == (320, 240)
    assert times_s == sorted(set(times_s))
    assert 0.5 < times_s[-1] < 2
    assert json.loads((tmp_path / "stats.json").read_text())["frames"] == len(times_s) <= 21


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--hide lapptop", 2, "'laptop'"),
        ("--hide ,", 2, "none"),
        ("--style blurr", 2, "'blur'"),
        ("--zone 10,10,200,100", 2, "shares of the frame"),
        ("--size 853x480", 2, "even"),
        ("--output out.mp4", 2, ".mkv"),
        ("--source missing.mp4 --output null", 1, "missing.mp4"),
        ("--profile missing.toml", 1, "missing.toml"),
    ],
)
def test_a_mistake_is_named(shroudcam, arguments, status, message):
    done = shroudcam("run", *arguments.split())
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (status, True, False)


@pytest.mark.parametrize(
    ("arguments", "exit_status", "message"),
    [
        ("--source no-such-camera --output existing.mkv", 1, "--force"),
        ("--source no-such-camera --output null --stats existing.mkv", 1, "--force"),
        ("--source existing.mkv --output existing.mkv --force", 1, "never overwritten"),
        ("--source existing.mkv --output null --stats existing.mkv --force", 1, "never overwritten"),
        ("--source existing.mkv --output new.mkv --stats ./new.mkv --force", 2, "also the --output"),
    ],
)
def test_run_refuses_to_overwrite_before_opening_source(shroudcam, tmp_path, arguments, exit_status, message):
    (tmp_path / "existing.mkv").write_text("earlier call")
    result = shroudcam("run", *arguments.split())
    assert (result.returncode, message in result.stderr) == (exit_status, True)
    assert [path.read_text() for path in tmp_path.glob("*.mkv")] == ["earlier call"]

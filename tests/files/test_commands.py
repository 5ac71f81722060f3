import json
import signal
import subprocess
import sys
import time

import pytest

from shroudcam import api
from tests.files.scene import ALONE_S, SCENE, TOGETHER_S, record
from tests.media.clips import make_clip

COMMAND = [sys.executable, "-m", "shroudcam"]


def shroudcam(*words):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, check=False)


def test_inspect_gives_one_line_for_each_photo_that_it_can_read(photo, tmp_path):
    done = shroudcam("inspect", tmp_path / "missing.jpg", photo)
    line = json.loads(done.stdout)
    assert (done.returncode, "missing.jpg" in done.stderr) == (1, True)
    assert (line["file"], set(line["room"]), line["photo_taking"]) == (str(photo), {"name", "score"}, [])
    assert (line["situation"]["name"], line["situation"]["score"] > 0.5) == ("ordinary", True)
    cup = next(item for item in line["objects"] if item["label"] == "cup")
    x0, y0, x1, y1 = cup["box"]
    assert SCENE.mask_at("cup", TOGETHER_S)[round((y0 + y1) / 2), round((x0 + x1) / 2)]


def test_filter_reports_and_fails_for_a_damaged_file_in_a_folder(photo, tmp_path):
    (tmp_path / "broken.mp4").write_bytes(b"0" * 99)
    report = tmp_path / "report.json"
    done = shroudcam("filter", tmp_path, tmp_path / "out", "--hide", "cup", "--report", report)
    assert done.returncode == 1
    assert "photo.png: hid cup" in done.stdout
    assert "broken.mp4 is damaged" in done.stderr
    broken, filtered = json.loads(report.read_text())["files"]
    assert (broken["status"], broken["output"]) == ("failed", None)
    assert filtered["hidden"] == [{"label": "cup", "start_s": 0, "end_s": 0}]


def test_a_report_replaces_no_other_file_and_a_wrong_name_is_wrong_usage(photo, tmp_path):
    (tmp_path / "diary.json").write_text("{}")
    assert shroudcam("filter", photo, tmp_path / "a.png", "--report", tmp_path / "diary.json").returncode == 1
    done = shroudcam("filter", photo, tmp_path / "a.png", "--withhold", "bathrom")
    assert (done.returncode, "'bathroom'" in done.stderr) == (2, True)


@pytest.mark.skipif(sys.platform == "win32", reason="a child cannot be sent Ctrl-C alone")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGHUP"])
def test_filter_interrupted_by_signal_leaves_no_file(tmp_path, signal_name):
    signal_number = getattr(signal, signal_name)
    source = record(tmp_path / "in.mkv", [SCENE.frame_at(ALONE_S)] * 60, fps=1)
    with subprocess.Popen(
        [*COMMAND, "filter", source, tmp_path / "out.mp4"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL),  # a background job ignores it
    ) as child:
        while child.poll() is None and not list(tmp_path.glob(".*.part")):
            time.sleep(0.05)
        child.send_signal(signal_number)
        assert b"Cancelled" in child.communicate()[1]
    assert child.returncode == 1
    assert list(tmp_path.iterdir()) == [source]


def test_filter_writes_report_into_new_output_directory_and_names_zone(photo, tmp_path):
    record(tmp_path / "clip.mkv", [SCENE.frame_at(ALONE_S)] * 3)
    report = tmp_path / "new/report.json"
    options = ("--hide", "none", "--zone", "0,0,0.5,0.5", "--report", report)
    result = shroudcam("filter", tmp_path, report.parent, *options)
    assert result.returncode == 0, result.stderr
    assert "photo.png: hid zone" in result.stdout and "clip.mkv: hid zone 0:00.0-" in result.stdout
    assert "before you share" in result.stderr
    files = json.loads(report.read_text())["files"]
    assert [[span["label"] for span in file["hidden"]] for file in files] == [["zone"], ["zone"]]


def test_filter_rerun_in_new_process_skips_current_and_fails_for_unfiltered_copy(photo, tmp_path):
    arguments = ("filter", tmp_path, tmp_path / "out", "--hide", "none")
    shroudcam(*arguments)
    for directory in (tmp_path, tmp_path / "out"):
        photo.copy(directory / "copy.png")
    result = shroudcam(*arguments)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "1 skipped, 1 failed")
    assert str(tmp_path / "out/copy.png") in result.stderr


def test_unreadable_audio_is_dropped_only_on_request(tmp_path):
    source = make_clip(tmp_path / "in.mkv", sound=["aac", "ac3"])
    source.write_bytes(source.read_bytes().replace(b"A_AC3", b"A_XYZ"))
    result = shroudcam("filter", source, tmp_path / "a.mkv", "--hide", "none", "--drop-unreadable-audio")
    assert (result.returncode, "dropped audio track 2" in result.stdout) == (0, True)
    with pytest.raises(api.ShroudcamError, match="audio track 2"):
        api.filter_files(source, tmp_path / "b.mkv", api.hiding("none"))
    report = api.filter_files(source, tmp_path / "b.mkv", api.hiding("none"), drop_unreadable_audio=True)
    assert "audio track 2" in report.files[0].reason

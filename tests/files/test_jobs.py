"""Folders, refusals, progress and cancelling. With nothing ticked, no model runs."""

import threading

import cv2
import pytest

from shroudcam.app.files.folders import output_beside
from shroudcam.app.files.progress import Cancelled
from shroudcam.app.files.report import Outcome, Span, Status, Timeline
from shroudcam.values import ShroudcamError
from tests.media.clips import card, make_clip


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in/trip 東京").mkdir(parents=True)
    cv2.imwrite(str(tmp_path / "in/a.JPG"), card())
    make_clip(tmp_path / "in/trip 東京/b.mp4")
    (tmp_path / "in/broken.png").write_bytes(b"not a picture")
    (tmp_path / "in/notes.txt").write_text("private")
    return tmp_path / "in"


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("output", ["out", "in/out"])
def test_a_folder_carries_on_past_damage_and_a_rerun_skips_what_is_done(job, folder, output):
    output, seen = folder.parent / output, []
    report = job(on_progress=seen.append).run(folder, output)
    assert names(output) == ["a.JPG", "trip 東京/b.mp4"]
    assert report.summary() == "2 filtered, 1 ignored, 1 failed"
    assert "broken.png is damaged" in str(report.failures[0])
    assert [one.share for one in seen] == sorted(one.share for one in seen)
    assert (seen[-1].share, seen[-1].files_done, seen[-1].files) == (pytest.approx(1), 3, 3)
    assert seen[-1].time_left == "0:00 left"
    assert job().run(folder, output).summary() == "2 skipped, 1 ignored, 1 failed"
    assert job(force=True).run(folder, output).summary() == "2 filtered, 1 ignored, 1 failed"


@pytest.mark.parametrize(
    ("source", "output", "cause"),
    [
        (".", ".", "never overwritten"),
        (".", "..", "never overwritten"),
        (".", "notes.txt", "must be one too"),
        ("a.JPG", "a.JPG", "never overwritten"),
        ("a.JPG", ".", "never overwritten"),
        ("a.JPG", "a.mp4", "Cannot write a photo"),
        ("trip 東京/b.mp4", "b.jpg", "Cannot write a video"),
        ("missing.mp4", "b.mp4", "There is no file"),
        ("notes.txt", "b.mp4", "not a video"),
    ],
)
def test_refusals_change_nothing_even_when_forced(job, folder, source, output, cause):
    before = names(folder.parent)
    with pytest.raises(ShroudcamError, match=cause):
        job(force=True).run(folder / source, folder / output)
    assert names(folder.parent) == before


def test_a_folder_without_pictures_is_an_error(job, tmp_path):
    (tmp_path / "in").mkdir()
    with pytest.raises(ShroudcamError, match="no photos or videos"):
        job().run(tmp_path / "in", tmp_path / "out")


def test_cancelling_leaves_no_output(job, tmp_path):
    source, cancel = make_clip(tmp_path / "in.mp4"), threading.Event()
    with pytest.raises(Cancelled):
        job(cancel=cancel, on_progress=lambda _: cancel.set()).run(source, tmp_path / "out.mp4")
    assert names(tmp_path) == ["in.mp4"]


def test_default_names(folder):
    assert output_beside(folder).name == "in-filtered"
    assert output_beside(folder / "a.JPG") == folder / "a-filtered.JPG"


def test_short_gaps_are_joined_in_the_summary(tmp_path):
    timeline = Timeline()
    for start_s, labels in ((1.0, {"tv"}), (1.4, {"tv", "person"}), (61.0, {"tv"})):
        timeline.add(labels, start_s, start_s + 0.1)
    assert list(timeline) == [Span("tv", 1.0, 1.5), Span("person", 1.4, 1.5), Span("tv", 61.0, 61.1)]
    outcome = Outcome(tmp_path, tmp_path, Status.FILTERED, tuple(timeline))
    assert str(outcome).endswith("hid tv 0:01.0-0:01.5, 1:01.0-1:01.1; person 0:01.4-0:01.5")

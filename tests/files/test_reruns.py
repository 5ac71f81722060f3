"""Reruns into an existing output directory. Only the tests that withhold a photo run a model."""

import os
import shutil
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from shroudcam.app.file_queue import FileQueue
from shroudcam.app.files.fingerprints import hash_models, hash_value
from shroudcam.app.files.output_records import lock_output
from shroudcam.app.files.progress import Cancelled
from shroudcam.app.files.report import Status
from shroudcam.app.perception import Perception
from shroudcam.app.profile import Profile
from shroudcam.app.storage import config_folder
from shroudcam.app.teaching.lessons import Thing
from shroudcam.filters.cover import SOLID_BGR
from shroudcam.filters.rules import Rules
from shroudcam.values import Box, ShroudcamError, Style
from tests.media.clips import card, make_clip

FULL_ZONE = Rules(zones=(Box(0, 0, 1, 1),), style=Style.SOLID)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in").mkdir()
    cv2.imwrite(str(tmp_path / "in/a.png"), card())
    return tmp_path / "in/a.png"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out/a.png"


@pytest.fixture
def run_job(job, source, output):
    return lambda **options: job(**options).run(source.parent, output.parent)


def is_redacted(path):
    return (cv2.imread(str(path)) == SOLID_BGR).all()


def raise_disk_error(*arguments, **options):
    raise ShroudcamError("The disk is full.")


def test_rerun_with_new_rules_redoes_photos_and_videos_then_skips(run_job, source, output):
    make_clip(source.with_name("b.mp4"))
    run_job()
    video = output.with_name("b.mp4").read_bytes()
    assert run_job(rules=FULL_ZONE).summary() == "2 filtered"
    assert is_redacted(output) and output.with_name("b.mp4").read_bytes() != video
    assert run_job(rules=FULL_ZONE).summary() == "2 skipped"


def test_rerun_compares_source_content_not_size_or_time(job, tmp_path):
    (tmp_path / "in").mkdir()
    source = tmp_path / "in/a.bmp"
    for image, expected in ((card(), "1 filtered"), (card(), "1 skipped"), (255 - card(), "1 filtered")):
        cv2.imwrite(str(source), image)
        os.utime(source, (1, 1))
        assert job().run(source.parent, tmp_path / "out").summary() == expected
    assert np.array_equal(cv2.imread(str(tmp_path / "out/a.bmp")), 255 - card())


@pytest.mark.parametrize("name", [field.name for field in fields(Rules)])
def test_rules_digest_depends_on_every_field(name):
    assert hash_value(replace(Rules(), **{name: "changed"})) != hash_value(Rules())


def test_rules_digest_depends_on_backdrop_pixels_but_not_on_room_order():
    assert hash_value(Rules(backdrop_bgr=card())) != hash_value(Rules(backdrop_bgr=255 - card()))
    rooms = {"bathroom": frozenset({"room"}), "bedroom": frozenset({"bed", "tv"})}
    assert hash_value(Rules(by_room=rooms)) == hash_value(Rules(by_room=dict(reversed(rooms.items()))))


@pytest.mark.parametrize("name", ["model.pth", "model.classes.txt", "config.yaml"])
def test_model_digest_depends_on_file_content(tmp_path, name):
    choice = SimpleNamespace(segmenter=str(tmp_path / "model.pth"), rooms="siglip")
    (tmp_path / name).write_text("first")
    before = hash_models(choice)
    (tmp_path / name).write_text("second")
    assert hash_models(choice) != before


def test_rerun_redoes_after_change_of_option_library_or_code(run_job, store, monkeypatch):
    perception = Perception.from_store(store)
    options = {"perception": perception, "drop_unreadable_audio": True}
    run_job(perception=perception)
    assert run_job(**options).summary() == "1 filtered"
    for value in (0, 1):
        perception.library.keep_thing(Thing("badge", False, {"view": np.full(4, value, np.float32)}))
        assert run_job(**options).summary() == "1 filtered"
    assert run_job(**options).summary() == "1 skipped"
    monkeypatch.setattr("shroudcam.app.files.reruns.CODE_DIGEST", "next release")
    assert run_job(**options).summary() == "1 filtered"


@pytest.mark.parametrize("change", ["unfiltered copy", "edited", "lost record", "damaged record"])
def test_rerun_with_unproven_output_fails_and_keeps_it_until_forced(run_job, source, output, change):
    if change == "unfiltered copy":
        shutil.copytree(source.parent, output.parent)
    else:
        run_job()
    if change == "edited":
        cv2.imwrite(str(output), 255 - card())
    for record_path in config_folder().glob("outputs/*.json"):
        if change == "lost record":
            record_path.unlink()
        elif change == "damaged record":
            record_path.write_bytes(record_path.read_bytes()[:-9])
    content = output.read_bytes()
    for rules in (Rules(), FULL_ZONE):
        (failure,) = run_job(rules=rules).failures
        assert str(output) in failure.reason and "--force" in failure.reason
    assert output.read_bytes() == content
    assert run_job(rules=FULL_ZONE, force=True).summary() == "1 filtered" and is_redacted(output)


def test_other_input_with_same_file_name_does_not_replace_output(run_job, job, output, tmp_path):
    run_job()
    (tmp_path / "other").mkdir()
    cv2.imwrite(str(tmp_path / "other/a.png"), 255 - card())
    assert "another source" in job().run(tmp_path / "other", output.parent).failures[0].reason
    assert np.array_equal(cv2.imread(str(output)), card())


def test_output_edited_during_redo_is_kept(run_job, source, output, monkeypatch):
    run_job()
    cv2.imwrite(str(source), 255 - card())
    monkeypatch.setattr(os, "fsync", lambda _: output.write_text("edited"))
    assert "modified during this run" in run_job().failures[0].reason
    assert output.read_text() == "edited"


def test_newly_withheld_photo_loses_its_output_and_its_directory(job, photo, tmp_path):
    (tmp_path / "in/private").mkdir(parents=True)
    photo.rename(tmp_path / "in/private/photo.png")
    job().run(tmp_path / "in", tmp_path / "out")
    assert job(withhold=frozenset({"cup"})).run(tmp_path / "in", tmp_path / "out").summary() == "1 withheld"
    assert list((tmp_path / "out").iterdir()) == []


def test_failed_redo_under_new_rules_leaves_no_outdated_output(run_job, output, monkeypatch):
    run_job()
    monkeypatch.setattr("shroudcam.app.files.job.write_photo", raise_disk_error)
    assert run_job(rules=FULL_ZONE).summary() == "1 failed"
    assert not output.exists()


def test_failed_redo_of_damaged_source_keeps_and_names_last_copy(run_job, source, output):
    run_job()
    source.write_text("damaged")
    assert f"{output} was kept" in run_job().failures[0].reason
    assert np.array_equal(cv2.imread(str(output)), card())


def test_output_of_deleted_source_is_kept_and_fails_under_new_rules(run_job, source, output):
    shutil.copy(source, source.with_name("b.png"))
    run_job()
    source.unlink()
    assert run_job().summary() == "1 skipped, 1 ignored"
    (failure,) = run_job(rules=FULL_ZONE, force=True).failures
    assert str(output) in failure.reason and output.exists()


def test_unrelated_photo_in_output_directory_is_reported(run_job, source, output):
    output.parent.mkdir()
    shutil.copy(source, output.with_name("other.png"))
    (ignored,) = (outcome for outcome in run_job().files if outcome.status is Status.IGNORED)
    assert "not checked" in ignored.reason and "other.png" in ignored.reason


@pytest.mark.skipif(os.name != "posix", reason="checks POSIX permissions")
def test_records_are_private_nameless_and_outside_output_directory(run_job, output):
    run_job()
    assert list(output.parent.iterdir()) == [output]
    paths = list(config_folder().rglob("*"))
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    (record_path,) = config_folder().glob("outputs/*.json")
    assert "a.png" not in record_path.read_text()


def test_unwritable_settings_directory_filters_but_never_skips(run_job, source, monkeypatch):
    monkeypatch.setenv("SHROUDCAM_HOME", str(source / "home"))
    assert [run_job().summary() for _ in range(2)] == ["1 filtered", "1 failed"]


def test_concurrent_runs_filter_each_file_once(run_job, source):
    for index in range(7):
        shutil.copy(source, source.with_stem(str(index)))
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda _: run_job(), range(2)))
    statuses = sorted(outcome.status for report in reports for outcome in report.files)
    assert statuses == [Status.FILTERED] * 8 + [Status.SKIPPED] * 8


def test_run_that_waits_for_lock_can_be_cancelled(run_job, output):
    cancel = threading.Event()
    with lock_output(output, lambda: None), pytest.raises(Cancelled):
        run_job(cancel=cancel, on_progress=lambda _: cancel.set())
    assert not output.exists()


def test_earlier_outputs_inside_input_are_ignored_unless_they_are_the_input(job, source, tmp_path):
    directory = source.parent
    shutil.copy(source, deleted := source.with_name("b.png"))
    job().run(directory, directory / "out")
    deleted.unlink()
    assert job().run(directory, directory / "out2").summary() == "1 filtered, 2 ignored"
    assert list((directory / "out2").iterdir()) == [directory / "out2/a.png"]
    assert job().run(directory / "out", tmp_path / "again").summary() == "2 filtered"


def test_file_queue_redoes_directory_after_profile_change(source, store):
    def run_queue(**values):
        profile = Profile(hide=frozenset(), look_away=frozenset()).changed(**values)
        session = SimpleNamespace(
            profile=profile, profile_problem=None, store=store, perceive=Perception.from_store
        )
        return FileQueue(session, [source.parent]).finished.result(timeout=60)

    assert [run_queue(), run_queue()] == ["Finished: 1 filtered.", "Finished: 1 skipped."]
    run_queue(style="solid", zones=[{"x": 0, "y": 0, "width": 1, "height": 1}])
    assert is_redacted(source.parent.with_name("in-filtered") / "a.png")

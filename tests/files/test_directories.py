"""Links, unreadable entries and concurrent animations in an input directory."""

import os
from pathlib import Path

import cv2
import pytest
from PIL import Image

from shroudcam.values import ShroudcamError
from tests.files.scene import ALONE_S, SCENE
from tests.media.clips import card

needs_symlinks = pytest.mark.skipif(os.name != "posix", reason="symbolic links need a privilege on Windows")


@pytest.fixture
def input_directory(tmp_path):
    for name in ("in/a.png", "elsewhere/b.png"):
        (tmp_path / name).parent.mkdir()
        cv2.imwrite(str(tmp_path / name), card())
    return tmp_path / "in"


def get_statuses(report):
    return {outcome.source.name: str(outcome.status) for outcome in report.files}


@needs_symlinks
def test_directory_job_reports_every_link_and_hidden_file(job, input_directory, tmp_path):
    links = {
        "linked": "../elsewhere",
        "cycle": ".",
        "linked.png": "../elsewhere/b.png",
        "broken.png": "missing.png",
        "broken": "missing",
        "self.png": "self.png",
    }
    for name, target in links.items():
        (input_directory / name).symlink_to(target)
    (input_directory / ".hidden").mkdir()
    cv2.imwrite(str(input_directory / ".hidden/.c.png"), card())
    (input_directory / "._a.png").write_text("resource fork")
    os.mkfifo(input_directory / "pipe.mp4")
    report = job().run(input_directory, tmp_path / "out")
    assert get_statuses(report) == {
        **dict.fromkeys(("a.png", "linked.png", ".c.png"), "filtered"),
        **dict.fromkeys(("linked", "cycle", "broken", "._a.png"), "ignored"),
        **dict.fromkeys(("broken.png", "self.png", "pipe.mp4"), "failed"),
    }
    assert all(outcome.reason for outcome in report.files if not outcome.output)


@needs_symlinks
def test_directory_with_only_a_linked_directory_names_it(job, input_directory, tmp_path):
    (input_directory / "a.png").unlink()
    (input_directory / "linked").symlink_to("../elsewhere")
    with pytest.raises(ShroudcamError, match=r"no photos or videos.*linked.*not followed"):
        job().run(input_directory, tmp_path / "out")


def test_unreadable_subdirectory_fails_and_other_files_are_filtered(job, input_directory, monkeypatch):
    (input_directory / "locked").mkdir()
    list_directory = Path.iterdir

    def deny_access(path):  # permission bits do not restrict root
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return list_directory(path)

    monkeypatch.setattr(Path, "iterdir", deny_access)
    report = job().run(input_directory, input_directory.with_name("out"))
    assert get_statuses(report) == {"a.png": "filtered", "locked": "failed"}


@needs_symlinks
def test_forced_job_never_overwrites_the_target_of_a_linked_input(job, input_directory, tmp_path):
    (input_directory / "linked.png").symlink_to("../elsewhere/b.png")
    cv2.imwrite(str(input_directory / "b.png"), 255 - card())
    content = (tmp_path / "elsewhere/b.png").read_bytes()
    (failure,) = job(force=True).run(input_directory, tmp_path / "elsewhere").failures
    assert "never overwritten" in failure.reason
    assert (tmp_path / "elsewhere/b.png").read_bytes() == content


def test_directory_of_gifs_is_filtered_completely(job, tmp_path):
    (tmp_path / "in").mkdir()
    frames = [Image.fromarray(SCENE.frame_at(ALONE_S + index / 10)[::2, ::2, ::-1]) for index in range(5)]
    for index in range(3):
        frames[0].save(tmp_path / f"in/{index}.gif", save_all=True, append_images=frames[1:], duration=100)
    assert job("person").run(tmp_path / "in", tmp_path / "out").summary() == "3 filtered"

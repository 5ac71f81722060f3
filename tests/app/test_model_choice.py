"""Choosing models in a profile and with flags: which names are valid, and what is stored."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from shroudcam import api
from shroudcam.app.choices import Choices
from shroudcam.app.cli.main import build_cli
from shroudcam.app.profile import DEFAULT_PROFILE
from shroudcam.app.profile_store import load_profile, profile_path, save_profile
from shroudcam.models.errors import ModelError
from tests.models.coloured_things import RED
from tests.models.rfdetr_file import write_rfdetr_file
from tests.models.room_file import write_room_file

ENDING = "[format]\nversion = 1\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rfdetr_file(tmp_path / "badges.onnx", ["badge", "pill box", "person"])
    write_room_file(tmp_path / "flat.onnx", ("studio", "kitchen", "bedroom"))


def stored(text):
    Path("own.toml").write_text(f"{text}\n{ENDING}")
    return load_profile("own.toml")


def shroudcam(arguments):
    return CliRunner().invoke(build_cli(int, int), arguments.split())


def test_a_profile_that_chooses_nothing_is_written_without_the_table_also_after_going_back():
    save_profile(DEFAULT_PROFILE)
    before = profile_path(None).read_text()
    save_profile(chosen := DEFAULT_PROFILE.with_models("badges.onnx").with_tick("badge", True))
    assert load_profile() == chosen
    save_profile(chosen.with_tick("badge", False).with_models("DETR"))
    assert "models" not in before
    assert profile_path(None).read_text().split() == before.split()


def test_a_models_names_work_in_any_spelling(tmp_path):
    models = f"[Models]\nSegmenter = '{tmp_path / 'badges.onnx'}'\nrooms = '{tmp_path / 'flat.onnx'}'"
    profile = stored(
        f"hide = ['Pill_Box']\nwithhold = ['STUDIO']\n[rooms]\nStudio = ['badge', 'cup']\n{models}"
    )
    assert (profile.hide, profile.withhold) == ({"pill box"}, {"studio"})
    assert profile.rooms == {"studio": {"badge", "cup"}}
    with pytest.raises(api.ShroudcamError, match="nearest name is 'badge'"):
        stored(f"hide = ['bagde']\n{models}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("segmenter = 'yolo'", "detr, detectron2"),
        ("segmenter = 'badges.onnx'", "full path"),
        ("segmenter = 3", "name or a file"),
        ("rooms = '/rooms.pth'", "siglip"),
    ],
)
def test_what_is_no_choice_makes_the_profile_unreadable(line, message):
    with pytest.raises(api.ShroudcamError, match=message):
        stored(f"hide = []\n[models]\n{line}")


def test_no_change_of_model_leaves_a_rule_unserved():
    profile = api.hiding("cup", segmenter="badges.onnx", rooms="flat.onnx").with_tick("badge", True, "studio")
    with pytest.raises(ValueError, match="'badge'"):
        profile.with_models(segmenter="detr")
    with pytest.raises(ValueError, match="'studio'"):
        profile.with_models(rooms="siglip")
    with pytest.raises(ValueError, match="'badge'"):
        profile.changed(models=None)


def test_a_profile_whose_model_has_gone_opens_whole_but_filters_nothing():
    save_profile(api.hiding("badge", "cup", segmenter="badges.onnx"))
    Path("badges.onnx").rename("moved.onnx")
    profile = load_profile()
    assert profile.hide == {"badge", "cup"}
    with pytest.raises(ModelError, match=r"badges\.onnx"):
        api.FrameFilter(profile)
    assert profile.with_models("moved.onnx").hide == {"badge", "cup"}


def test_a_file_replaced_after_the_choice_must_still_know_its_classes(store):
    choice = api.hiding("badge", segmenter="badges.onnx").model_choice
    write_rfdetr_file(Path("badges.onnx"), ["mug", "pen", "key"])
    assert choice.changed() != choice
    with pytest.raises(ModelError, match="no longer knows 'badge'"):
        choice.load_segmenter(store)


def test_a_class_named_like_a_group_is_refused():
    with pytest.raises(ModelError, match="'screens'"):
        api.hiding("screens", segmenter=write_rfdetr_file(Path("odd.onnx"), ["screens", "pen", "key"]))


def test_an_export_keeps_the_models_but_not_the_users_name(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    save_profile(api.hiding("badge", segmenter="badges.onnx"))
    Choices().export_to(Path("shared.toml"))
    assert load_profile("shared.toml").model_choice.segmenter == "~/badges.onnx"
    assert "badge" in load_profile("shared.toml").model_choice.labels


@pytest.mark.parametrize(
    "command", ["run --source in.mkv --output null", "filter in.png out.png", "inspect in.png"]
)
@pytest.mark.parametrize(
    "flag", ["--segmenter gone.onnx", "--segmenter flat.onnx", "--rooms badges.onnx", "--rooms alexnet"]
)
def test_a_wrong_model_is_wrong_usage(command, flag):
    done = shroudcam(f"{command} {flag}")
    assert (done.exit_code, flag.split()[1] in done.stderr) == (2, True)


def test_flags_may_not_strand_the_profiles_rules_unless_they_replace_them():
    save_profile(api.hiding("badge", segmenter="badges.onnx"))
    cv2.imwrite("in.png", np.zeros((32, 32, 3), np.uint8))
    done = shroudcam("filter in.png out.png --segmenter detr")
    assert (done.exit_code, "'badge'" in done.stderr) == (2, True)
    assert shroudcam("filter in.png out.png --segmenter detr --hide none").exit_code == 0


@pytest.mark.parametrize(
    ("rooms", "name"), [(("toilet", "pantry", "den"), "toilet"), (("den", "badge", "pantry"), "badge")]
)
def test_a_withheld_name_that_is_a_room_and_a_thing_counts_as_either(rooms, name):
    image = np.full((240, 320, 3), (90, 90, 140), np.uint8)
    image[60:180, 80:200] = RED
    cv2.imwrite("in.png", image)
    write_room_file(Path("flat.onnx"), rooms)
    write_rfdetr_file(Path("all.onnx"))
    segmenter = "badges.onnx" if name == "badge" else "all.onnx"
    api.filter_files(
        "in.png", "out.png", api.hiding("none", withhold=name, segmenter=segmenter, rooms="flat.onnx")
    )
    assert not Path("out.png").exists()


def test_the_commands_use_the_chosen_models():
    image = np.full((240, 320, 3), (90, 90, 140), np.uint8)
    image[60:180, 80:200] = RED
    cv2.imwrite("in.png", image)
    assert shroudcam("filter in.png out.png --segmenter badges.onnx --hide Badge").exit_code == 0
    assert not (cv2.imread("out.png") == RED).all(axis=2).any()
    assert shroudcam("filter in.png kept.png --rooms flat.onnx --hide none --withhold studio").exit_code == 0
    assert not Path("kept.png").exists()
    save_profile(DEFAULT_PROFILE.with_models("badges.onnx", "flat.onnx"))
    seen = json.loads(shroudcam("inspect in.png").stdout)
    assert (seen["room"]["name"], seen["objects"][0]["label"]) == ("studio", "badge")
    assert "badges.onnx for things (and DETR" in shroudcam("models --list").stdout

import json
from functools import partial

import cv2
import numpy as np
import pytest
from PIL import Image

from shroudcam import api
from shroudcam.app.slate import slate
from tests.files.scene import ALONE_S, SCENE, TOGETHER_S, actor_shown, times


def test_a_file(photo, tmp_path):
    report = api.filter_files(str(photo), tmp_path / "out.png", api.hiding("cup", style="solid"))
    assert [span.label for span in report.files[0].hidden] == ["cup"]
    assert actor_shown(cv2.imread(str(tmp_path / "out.png")), "cup", TOGETHER_S) < 0.03
    with pytest.raises(api.ShroudcamError, match="exists already"):
        api.filter_files(photo, tmp_path / "out.png")


@pytest.mark.parametrize("names", [(), ("cupp",)])
def test_a_profile_needs_known_names(names):
    with pytest.raises(ValueError, match=r"none|'cup'"):
        api.hiding(*names)


def test_frames_from_the_callers_loop_start_on_a_slate_and_never_show_the_cup():
    moments, buffer = times(ALONE_S, ALONE_S + 0.6), SCENE.frame_at(0)
    with api.FrameFilter(api.hiding("cup"), wait=True) as shroud:
        outputs = []
        for at in moments:
            buffer[:] = SCENE.frame_at(at)
            outputs.append(shroud(buffer, at))
        with pytest.raises(ValueError, match="uint8"):
            shroud(buffer[..., 0])
    assert np.array_equal(outputs[0], slate(SCENE.size))
    assert max(actor_shown(out, "cup", at) for out, at in zip(outputs, moments, strict=True)) < 0.03
    assert actor_shown(outputs[-1], "presenter", moments[-1]) > 0.8
    with pytest.raises(ValueError, match="closed"):
        shroud(buffer)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (api.filter_files, {"source": None}, "source must be a str or os.PathLike, not None"),
        (api.filter_files, {"output": 1}, "output must be a str or os.PathLike, not int"),
        (api.filter_files, {"profile": "default"}, "profile must be a Profile.*not str"),
        (api.filter_files, {"profile": ""}, "profile must be a Profile"),
        (api.filter_files, {"force": "no"}, "force must be a bool"),
        (api.filter_files, {"drop_unreadable_audio": "no"}, "drop_unreadable_audio must be a bool"),
        (api.filter_files, {"models": 1}, "models must be a str"),
        (api.filter_files, {"on_progress": True}, "on_progress must be a callable"),
        (api.filter_files, {"cancel": False}, "cancel must be a threading.Event"),
        (api.FrameFilter, {"profile": "default"}, "profile must be a Profile"),
        (api.FrameFilter, {"wait": "no"}, "wait must be a bool"),
        (api.load_profile, {"name_or_file": 1}, "name_or_file must be a str"),
        (partial(api.hiding, ["cup"]), {}, r"names\[0\] must be a str, not list"),
        (partial(api.hiding, "cup"), {"style": None}, "style must be a str"),
        (partial(api.hiding, "cup"), {"withhold": None}, "withhold must be a str or an iterable"),
        (partial(api.hiding, "cup"), {"withhold": [1]}, r"withhold\[0\] must be a str"),
        (partial(api.hiding, "cup"), {"segmenter": 1}, "segmenter must be a str"),
        (api.Report(()).write, {"path": None}, "path must be a str"),
    ],
)
def test_api_argument_of_wrong_type_raises_type_error(function, arguments, message):
    defaults = {"source": "a.png", "output": "b.png"} if function is api.filter_files else {}
    with pytest.raises(TypeError, match=message):
        function(**defaults | arguments)


def test_frame_filter_call_with_wrong_type_raises_type_error():
    with api.FrameFilter(api.hiding("none")) as shroud:
        for image in (None, Image.new("RGB", (8, 8)), [[[0, 0, 0]]]):
            with pytest.raises(TypeError, match=r"image_bgr must be a numpy\.ndarray"):
                shroud(image)
        with pytest.raises(TypeError, match="time_s must be a number"):
            shroud(SCENE.frame_at(0), "0")
        with pytest.raises(ValueError, match="time_s must be finite"):
            shroud(SCENE.frame_at(0), float("nan"))
        with pytest.raises(TypeError, match="profile must be a Profile"):
            shroud.set_profile("default")


def test_load_profile_and_report_write_accept_str_and_path(tmp_path):
    (tmp_path / "cup.toml").write_text('hide = ["cup"]\n[format]\nversion = 1\n')
    assert api.load_profile(tmp_path / "cup.toml").hide == {"cup"}
    api.Report(()).write(str(tmp_path / "report.json"))
    assert json.loads((tmp_path / "report.json").read_text()) == {"files": []}


def test_hiding_resolves_synonym_and_suggests_names_for_people():
    assert api.hiding("phone").hide == {"cell phone"}
    with pytest.raises(ValueError, match=r"'bystanders'.*'person'"):
        api.hiding("people")

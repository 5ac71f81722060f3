import cv2
import numpy as np
import pytest

from shroudcam.app.profile import DEFAULT_PROFILE, Zone
from shroudcam.filters.rules import Rules
from shroudcam.values import Box, ShroudcamError


@pytest.mark.parametrize(("room", "extra"), [("office", set()), ("bedroom", {"bed"}), ("bathroom", {"room"})])
def test_the_default_profile(room, extra):
    assert DEFAULT_PROFILE.rules().ticks_in([room]) == {"bystanders", "screens"} | extra


def test_a_tick_holds_everywhere_or_in_one_room():
    profile = DEFAULT_PROFILE.with_tick("cup", True).with_tick("knife", True, "kitchen")
    assert profile.rules().ticks_in(["kitchen"]) == {"bystanders", "screens", "cup", "knife"}
    assert "knife" not in profile.rules().ticks_in(["office"])
    assert profile.with_tick("cup", False).with_tick("knife", False, "kitchen") == DEFAULT_PROFILE


def test_thresholds_follow_the_defaults_until_set():
    assert DEFAULT_PROFILE.rules().optimal_score == Rules().optimal_score
    assert DEFAULT_PROFILE.changed(thresholds={"optimal": 0.9}).rules().optimal_score == 0.9


def test_a_zone_stops_at_the_edge_of_the_frame():
    assert Zone(x=0.5, y=0.25, width=0.75, height=0.25).box == Box(0.5, 0.25, 1.0, 0.5)


def test_the_backdrop_is_read_in_its_own_colours(tmp_path):
    red_bgr = np.full((9, 16, 3), (0, 0, 255), np.uint8)
    path = tmp_path / "plage d’été.png"
    path.write_bytes(cv2.imencode(".png", red_bgr)[1].tobytes())
    assert np.array_equal(DEFAULT_PROFILE.changed(backdrop=path).rules().backdrop_bgr, red_bgr)


@pytest.mark.parametrize("content", [None, b"", b"not a picture"])
def test_an_unusable_backdrop_is_named(tmp_path, content):
    path = tmp_path / "beach.jpg"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ShroudcamError, match=r"beach\.jpg"):
        DEFAULT_PROFILE.changed(backdrop=path).rules()

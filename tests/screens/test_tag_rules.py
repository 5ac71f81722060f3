"""Real QR codes in drawn scenes, with the detector's part given."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from shroudcam.app.screens.judge import WARNING_LASTS_S, ScreenJudge
from shroudcam.app.screens.key import key_path, own_key, renew_key
from shroudcam.app.screens.payload import Edges, safe_digits, sensitive_digits
from shroudcam.app.screens.symbol import code_width, draw
from shroudcam.filters.rules import SCREEN_LABELS, TAGGED_SCREENS, UNVOUCHED_SCREENS
from shroudcam.models.rfdetr import IndependentlyScored
from shroudcam.values import Box, Instance

NOW_S, SIDE = 1_800_000_000.4, 72
BOTH, UNVOUCHED, SHOWN = frozenset({TAGGED_SCREENS, UNVOUCHED_SCREENS}), {UNVOUCHED_SCREENS}, set()
SENSITIVE = sensitive_digits([2], NOW_S, Edges(1, 0.8, 8, 4.8))


def screen(x0, y0, x1, y1, mask=((255,),), **scores):
    box = Box(x0 / 1280, y0 / 720, x1 / 1280, y1 / 720)
    return Instance(scores or {"tv": 0.9}, box, np.array(mask, np.uint8), box)


LEFT, RIGHT = screen(40, 100, 600, 450), screen(620, 100, 1180, 450)


def safe(width=560, age_s=0, key=None):
    return safe_digits(key or own_key(), NOW_S - age_s, width / code_width(SIDE))


def scene(*tags):
    image = np.full((720, 1280, 3), 110, np.uint8)
    for digits, x, y in tags:
        image[y : y + SIDE, x : x + SIDE] = draw(digits, SIDE)[..., None]
    return cv2.GaussianBlur(image, (0, 0), 0.7)


@pytest.fixture
def clock():
    return SimpleNamespace(now_s=NOW_S)


@pytest.fixture
def ticks(clock):
    judge = ScreenJudge(lambda: pytest.fail("Tags need no model."), clock=lambda: clock.now_s)
    return lambda image, *screens: [BOTH & set(item.scores) for item in judge.judge(image, screens, BOTH)]


def test_a_tag_speaks_only_for_the_screen_that_it_is_on(ticks):
    assert ticks(scene(), LEFT, RIGHT) == [UNVOUCHED, UNVOUCHED]
    assert ticks(scene((safe(), 520, 110)), LEFT, RIGHT) == [SHOWN, UNVOUCHED]
    assert ticks(scene((safe(), 60, 110), (SENSITIVE, 700, 110)), LEFT, RIGHT) == [SHOWN, BOTH]


@pytest.mark.parametrize("place", [(574, 200), (300, 460), (1190, 200)], ids=["between", "below", "beside"])
def test_a_safe_tag_off_the_screens_unhides_nothing(ticks, place):
    assert ticks(scene((safe(), *place)), LEFT, RIGHT) == [UNVOUCHED, UNVOUCHED]


def test_a_judged_screen_joins_its_scores_as_its_segmenter_does():
    found = IndependentlyScored({"tv": 0.8, "laptop": 0.5}, LEFT.box, LEFT.mask, LEFT.mask_box)
    [judged] = ScreenJudge(pytest.fail).judge(scene(), [found], BOTH)
    assert judged.label == "tv"
    assert judged.score_as(SCREEN_LABELS) == judged.score_as(UNVOUCHED) == pytest.approx(0.9)


def test_two_screens_found_as_one_are_too_wide_for_the_tag(ticks):
    assert ticks(scene((safe(), 60, 110)), screen(40, 100, 1180, 450)) == [UNVOUCHED]


def test_a_small_screen_does_not_vouch_for_the_large_one_behind_it(ticks):
    large, small, image = screen(100, 40, 1100, 650), screen(400, 300, 760, 560), scene((safe(360), 420, 320))
    assert ticks(image, large, small) == [UNVOUCHED, SHOWN]
    assert ticks(image, large) == [UNVOUCHED]  # even if the small one is missed
    assert ticks(scene((safe(1000), 120, 60)), large, small) == [SHOWN, UNVOUCHED]


def test_a_tag_seen_past_the_corner_of_a_laptop_is_not_the_laptops(ticks):
    laptop = screen(300, 200, 900, 600, mask=np.kron([[0, 255], [255, 255]], np.ones((9, 9))), laptop=0.9)
    assert ticks(scene((safe(), 320, 220)), laptop) == [UNVOUCHED]
    assert ticks(scene((safe(), 700, 220)), laptop) == [SHOWN]


def test_a_laptop_and_its_lid_are_one_screen(ticks):
    laptop = screen(20, 95, 660, 700, laptop=0.9)
    assert ticks(scene((safe(), 60, 110)), laptop, LEFT) == [SHOWN, SHOWN]


@pytest.mark.parametrize("doubts", [[], [screen(40, 100, 600, 450, tv=0.2)]])
def test_a_sensitive_tag_hides_a_screen_that_the_detector_missed(doubts):
    *_, found = ScreenJudge(None).judge(scene((SENSITIVE, 60, 110)), doubts, BOTH)
    assert (found.label, found.scores[TAGGED_SCREENS]) == ("tv", 1)
    assert found.box.shared_area(LEFT.box) == pytest.approx(LEFT.box.area)
    assert found.box.area < 2 * LEFT.box.area


def test_a_sensitive_tag_beats_a_safe_one(ticks):
    assert ticks(scene((safe(), 60, 110), (SENSITIVE, 400, 300)), LEFT) == [BOTH]


@pytest.mark.parametrize(
    ("age_s", "verdict"), [(-3, UNVOUCHED), (-2, SHOWN), (5, SHOWN), (6, UNVOUCHED), (100, UNVOUCHED)]
)
def test_a_safe_tag_counts_only_while_fresh(ticks, age_s, verdict):
    assert ticks(scene((safe(age_s=age_s), 60, 110)), LEFT) == [verdict]


def test_a_safe_tag_needs_the_key_that_is_in_force(ticks):
    stranger = scene((safe(key=b"someone else's.."), 60, 110))
    assert ticks(stranger, LEFT) == [UNVOUCHED] and not key_path().exists()
    mine = scene((safe(), 60, 110))
    assert (ticks(stranger, LEFT), ticks(mine, LEFT)) == ([UNVOUCHED], [SHOWN])
    renew_key()
    assert ticks(mine, LEFT) == [UNVOUCHED]
    key_path().write_text("code = ")
    assert ticks(mine, LEFT) == [UNVOUCHED]


def test_in_a_recording_a_tag_can_only_hide():
    judge = ScreenJudge(None, clock=None)
    left, right = judge.judge(scene((safe(), 60, 110), (SENSITIVE, 700, 110)), [LEFT, RIGHT], BOTH)
    assert (BOTH & set(left.scores), BOTH & set(right.scores)) == (UNVOUCHED, BOTH)


def test_a_warning_outlasts_a_blocked_tag_until_a_good_one_ends_it(ticks, clock):
    warning = scene((SENSITIVE, 60, 110))
    assert ticks(warning, LEFT) == [BOTH]
    assert ticks(scene(), LEFT, RIGHT) == [BOTH, UNVOUCHED]
    assert ticks(scene((safe(age_s=60), 60, 110)), LEFT) == [BOTH]
    assert ticks(scene((safe(), 60, 110)), LEFT) == [SHOWN]
    ticks(warning, LEFT)
    clock.now_s += WARNING_LASTS_S + 1
    assert ticks(scene(), LEFT) == [UNVOUCHED]


def test_an_unreadable_tag_hides_and_another_kind_of_code_does_not(ticks):
    assert ticks(scene(("hello", 60, 110)), LEFT) == [UNVOUCHED]
    smudged = scene((safe(), 60, 110))
    smudged[142:170, 94:128] = 255 - smudged[142:170, 94:128]
    assert ticks(smudged, LEFT) == [BOTH]


def test_a_hidden_screen_keeps_its_name_and_gains_only_what_was_asked():
    torn, cup = screen(40, 100, 600, 450, tv=0.5, laptop=0.4), screen(0, 0, 50, 50, cup=0.9, tv=0.05)
    judge, image = ScreenJudge(None), scene((SENSITIVE, 60, 110))
    judged, same = judge.judge(image, [torn, cup], frozenset({TAGGED_SCREENS}))
    assert (judged.label, judged.score, same) == ("tv", 0.5, cup)
    assert judged.scores == {"tv": 0.5, "laptop": 0.4, TAGGED_SCREENS: 0.9}
    assert judge.judge(None, [torn], frozenset({"tv"})) == [torn]

from dataclasses import replace
from types import SimpleNamespace

import pytest

from shroudcam.filters.situations import (
    EXCUSED_S,
    GRACE_S,
    ON_BY_DEFAULT,
    UNMONITORED_INTERVAL_S,
    Discretion,
    watched_in,
)
from tests.situations.figures import BLACK, NAVY, RED, SKIN_TONES, WHITE, Figure

STEP_S = 0.25


def sure_of(situation):
    return {"ordinary": 0.05} | {situation: 0.9}


class Call:
    """Drives a `Discretion` as the pipeline does. Each answer takes two frames."""

    def __init__(self, watched=ON_BY_DEFAULT, **looks):
        self.discretion, self.figure = Discretion(watched), Figure(**looks)
        self.truth, self.time_s, self.checks, self.was_covered = "ordinary", 0.0, 0, False
        self._pending, self._drawn = None, (None, None)
        self.play(3)

    def frame(self, **changes):
        self.figure, self.time_s = replace(self.figure, **changes), self.time_s + STEP_S
        if self._drawn[0] != self.figure:
            self._drawn = self.figure, self.figure.view()
        self.discretion.watch(SimpleNamespace(**self._drawn[1], time_s=self.time_s))
        self.was_covered |= self.discretion.covers_presenter

    def play(self, seconds, **changes):
        for _ in range(round(seconds / STEP_S)):
            if self._pending and self.time_s > self._pending[1]:
                self.discretion.learn(*self._pending)
                self._pending = None
            self.frame(**changes)
            if not self._pending and self.discretion.wants_check(self.time_s):
                self.discretion.start_check(self.time_s)
                self._pending = sure_of(self.truth), self.time_s
                self.checks += 1

    def check(self, situation):
        self.frame()
        self.discretion.start_check(self.time_s)
        self.discretion.learn(sure_of(situation), self.time_s)

    def latch(self, situation="toilet"):
        self.truth = situation
        self.check(situation)
        self.check(situation)
        assert self.discretion.looking_away == situation


@pytest.mark.parametrize("top_bgr", [WHITE, NAVY, BLACK, RED])
@pytest.mark.parametrize("skin_bgr", SKIN_TONES)
def test_a_bared_torso_is_covered_in_that_very_frame(skin_bgr, top_bgr):
    call = Call(skin_bgr=skin_bgr, top_bgr=top_bgr)
    assert not call.was_covered
    call.frame(uncovered=0.6)
    assert call.discretion.covers_presenter
    assert call.discretion.wants_check(call.time_s)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"is_sleeveless": True}, {"uncovered": 1.0}),
        ({"light": (0.4, 0.4, 0.4)}, {"uncovered": 1.0}),
        ({}, {"uncovered": 1.0, "y": -62}),
        ({}, {"uncovered": 1.0, "hands": ((-38, 15), (38, 15))}),
    ],
    ids=["from a sleeveless top", "in a dim room", "with the head out of view", "with the hands up"],
)
def test_the_sign_in_harder_cases(before, after):
    call = Call(**before)
    call.frame(**after)
    assert call.discretion.covers_presenter


def test_baring_slowly_is_noticed_too():
    call = Call()
    for step in range(40):
        call.frame(uncovered=step / 50)
    assert call.discretion.covers_presenter


@pytest.mark.parametrize("skin_bgr", SKIN_TONES)
@pytest.mark.parametrize(
    "looks", [{"top_bgr": WHITE}, {"top_bgr": BLACK}, {"top_bgr": BLACK, "is_sleeveless": True}], ids=str
)
def test_gestures_and_light_cover_nobody(skin_bgr, looks):
    call = Call(skin_bgr=skin_bgr, **looks)
    for hands in (((-15, 90), (15, 90)), ((-35, 80), (35, 80)), ((35, 30),), ((40, -5),), ()):
        call.frame(hands=hands)
    for light in ((0.5, 0.5, 0.5), (0.7, 0.85, 1.0), (1.15, 1, 0.9), (1.3, 1.3, 1.3), (1, 1, 1)):
        call.frame(light=light)
    for y in (50, 90, 15):
        call.frame(y=y)
    assert not call.was_covered


def test_only_a_check_of_a_later_frame_lifts_the_cover():
    call = Call()
    call.discretion.start_check(asked_s := call.time_s)
    call.frame(uncovered=1.0)
    call.discretion.learn(sure_of("ordinary"), asked_s)
    assert call.discretion.covers_presenter
    call.check("ordinary")
    call.was_covered = False
    call.play(5)
    assert not call.was_covered


def test_more_skin_since_the_checked_frame_keeps_the_cover():
    call = Call()
    call.frame(uncovered=0.55)
    call.discretion.start_check(asked_s := call.time_s)
    call.frame(uncovered=1.0)
    call.discretion.learn(sure_of("ordinary"), asked_s)
    assert call.discretion.covers_presenter


def test_skin_is_no_sign_of_what_is_not_watched():
    call = Call({"sleeping", "empty"})
    call.play(2, uncovered=1.0)
    assert not call.was_covered


def test_it_takes_two_hits_in_a_row_with_cover_between():
    call = Call()
    for situation, is_covered in (("toilet", True), ("ordinary", False), ("shower", True)):
        call.check(situation)
        assert (call.discretion.covers_presenter, call.discretion.looking_away) == (is_covered, None)
    call.check("dressing")
    assert call.discretion.looking_away == "dressing"


def test_only_the_user_ends_it():
    call = Call()
    call.latch()
    call.truth, checks = "ordinary", call.checks
    call.discretion.cut()
    call.time_s = 0.0
    call.play(90)
    call.check("ordinary")
    call.discretion.watched = frozenset()
    assert (call.discretion.looking_away, call.checks) == ("toilet", checks)


def test_a_cut_lifts_no_cover_and_drops_the_check_under_way():
    call = Call()
    call.check("shower")
    call.discretion.start_check(call.time_s)
    call.discretion.cut()
    call.discretion.learn(sure_of("ordinary"), call.time_s)
    assert call.discretion.covers_presenter


@pytest.mark.parametrize(("situation", "looks"), [("sleeping", {"y": 80}), ("empty", {"is_there": False})])
def test_options_count_only_when_watched(situation, looks):
    for watched, expected in ((ON_BY_DEFAULT, None), (ON_BY_DEFAULT | {situation}, situation)):
        call = Call(watched)
        call.truth = situation
        call.play(3, **looks)
        assert call.discretion.looking_away == expected


@pytest.fixture
def resumed():
    call = Call()
    call.latch()
    call.discretion.resume()
    call.was_covered = False
    return call


def test_resuming_holds_while_nothing_changes_but_not_for_ever(resumed):
    resumed.play(EXCUSED_S - 5)
    assert not resumed.was_covered
    resumed.play(70)
    assert resumed.discretion.looking_away == "toilet"


def test_after_resuming_a_change_counts_once_the_grace_is_over(resumed):
    resumed.play(1)
    resumed.play(GRACE_S - 2, x=60)
    assert not resumed.was_covered
    resumed.play(4)
    assert resumed.discretion.looking_away == "toilet"


def test_after_resuming_it_rearms_once_the_situation_has_ended(resumed):
    resumed.truth = "ordinary"
    resumed.play(GRACE_S + 1)
    resumed.latch()


def test_after_resuming_another_situation_or_bare_skin_counts_at_once(resumed):
    resumed.latch("shower")
    resumed.discretion.resume()
    resumed.frame()
    resumed.truth = "shower"
    resumed.play(2, uncovered=1.0)
    assert resumed.discretion.looking_away == "shower"


def test_resuming_survives_the_camera_waking_up(resumed):
    resumed.discretion.cut()
    resumed.play(GRACE_S - 1)
    assert not resumed.was_covered


def test_a_calm_call_is_checked_once_a_minute():
    call = Call()
    call.checks = 0
    for step in range(60):
        call.play(5, x=128 + step % 3 * 4)
    assert call.checks == 5


@pytest.mark.parametrize("change", [{"x": 60}, {"y": 70}, {"is_there": False}, {"uncovered": 0.3}], ids=str)
def test_a_change_asks_for_a_check(change):
    call = Call()
    call.frame(**change)
    assert call.discretion.wants_check(call.time_s)
    assert not call.was_covered


def test_finding_itself_in_a_bathroom_asks_for_a_check():
    call = Call()
    call.discretion.enter("office")
    assert not call.discretion.wants_check(call.time_s)
    call.discretion.enter("bathroom")
    assert call.discretion.wants_check(call.time_s)


def test_someone_restless_is_checked_less_and_less_often():
    call = Call()
    for step in range(240):
        call.play(0.5, x=60 + step % 7 * 22)
    assert 6 <= call.checks <= 14


def test_so_is_a_camera_that_keeps_moving():
    call = Call()
    call._drawn[1]["scene"].is_lost = True
    call.play(120)
    assert 6 <= call.checks <= 14


@pytest.mark.parametrize("situations", [{}, {"ordinary": float("nan"), "shower": 0.1}])
def test_no_answer_is_an_error(situations):
    with pytest.raises(ValueError, match="probability"):
        watched_in(situations, ON_BY_DEFAULT)


@pytest.mark.parametrize(
    "appearance",
    [{"skin_bgr": (150, 150, 150), "top_bgr": BLACK}, {"top_bgr": SKIN_TONES[2]}, {"scale": 0.45}],
    ids=["no color", "skin-colored top", "legs in view"],
)
def test_private_moment_is_found_soon_when_skin_meter_cannot_notice_it(appearance):
    call = Call(**appearance)
    call.play(10)
    call.truth = "dressing"
    call.play(UNMONITORED_INTERVAL_S + 1.5)
    assert call.discretion.looking_away == "dressing"


def test_sleeveless_top_gets_no_extra_checks():
    call = Call(is_sleeveless=True)
    checks_before = call.checks
    call.play(4 * UNMONITORED_INTERVAL_S)
    assert call.checks == checks_before

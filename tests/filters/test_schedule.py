"""How often checks run, and that their pace lifts no cover."""

from shroudcam.filters.rules import Rules
from shroudcam.filters.schedule import BURST, Need, Schedule
from shroudcam.values import Box
from tests.filters.stage import WIDTH, Stage, cup, presenter, settled, stranger, walk_past_unseen


def test_a_restless_room_does_not_use_up_the_checks_for_a_thing_that_is_coming_up():
    schedule = Schedule()
    assert sum(schedule.take(Need.FRESHNESS, tick / 10) for tick in range(30)) == BURST
    assert sum(schedule.take(Need.ARRIVAL, tick / 10) for tick in range(30, 60)) == BURST
    assert schedule.take(Need.URGENT, 6.0)


def test_a_calm_scene_gets_a_check_every_ten_seconds_and_no_more():
    stage, _ = settled("bystanders")
    before = stage.checks
    stage.play(600)
    assert stage.checks - before == 2


def test_a_ticked_thing_held_for_long_gets_fewer_checks_and_stays_covered_until_another_comes():
    stage, _ = settled("cup")
    stage.actors.append(held := cup(200, 220))
    stage.play(200)
    before = stage.checks
    for _ in range(18):
        stage.play(10)
        assert stage.shown(held) == 0
    assert stage.checks - before == 3
    before = stage.checks
    stage.actors.append(other := cup(262, 110))
    for _ in range(60):
        stage.play()
        assert stage.shown(other) == 0
    assert stage.checks - before >= 5


def test_cheap_checks_run_ten_times_a_second_and_still_hold_back_a_passer_by():
    other, me = stranger(WIDTH), presenter()
    stage = Stage(Rules(frozenset({"bystanders"})), [other, me], latency=1, checks_are_cheap=True)
    stage.play(60)
    assert 15 <= stage.checks <= 21
    walk_past_unseen(stage, other, me)


def test_cheap_checks_give_a_wavering_detector_no_more_chances_to_lift_a_cover():
    faint, held = cup(60, 150), cup(230, 200)
    faint.score = 0.5
    stage = Stage(Rules(frozenset({"cup"})), [faint, presenter()], latency=1, checks_are_cheap=True)
    stage.play(30)
    stage.actors.append(held)
    stage.play(30)
    faint.score = held.score = 0
    stage.play(75)
    assert (stage.shown(faint), stage.shown(held)) == (0, 0)


def test_a_few_misses_in_a_row_do_not_clear_a_thing_that_has_not_moved():
    faint = cup(60, 150)
    faint.score = 0.5
    stage, _ = settled("cup", faint, latency=3)
    faint.score = 0
    for _ in range(10):
        stage.pipeline.let_be_seen(Box(0.9, 0.9, 1, 1))  # nobody is there, but it calls for a check
        stage.play(4)
        assert stage.shown(faint) == 0

"""Private moments, as the pipeline acts on them."""

import pytest

from shroudcam.filters.rules import Rules
from tests.filters.stage import Stage, presenter

WATCHED = frozenset({"shower", "dressing"})


@pytest.mark.parametrize("ticks", [frozenset(), frozenset({"bystanders"})])
def test_a_call_that_starts_in_a_private_moment_never_shows_it_and_waits_to_be_resumed(ticks):
    stage = Stage(Rules(ticks, situations=WATCHED), [me := presenter()], situation="shower")
    for _ in range(40):
        stage.play()
        assert stage.shown(me) == 0
    assert (stage.output, stage.pipeline.looking_away) == (None, "shower")
    stage.situation = "ordinary"
    stage.pipeline.cut()
    stage.play(90)
    assert stage.output is None
    stage.pipeline.resume()
    stage.play(25)
    assert stage.shown(me) > 0.95


def test_one_hit_covers_the_presenter_only_until_the_next_check():
    stage = Stage(Rules(situations=WATCHED), [me := presenter()], situation="dressing")
    stage.play(5)
    stage.situation = "ordinary"
    stage.play(10)
    assert stage.output is not None
    assert stage.shown(me) == 0
    stage.play(10)
    assert stage.shown(me) > 0.95


def test_a_situation_that_is_not_watched_changes_nothing():
    stage = Stage(Rules(situations=WATCHED), [me := presenter()], situation="sleeping")
    stage.play(60)
    assert stage.shown(me) > 0.95


def test_a_false_alarm_that_was_dismissed_does_not_return_while_the_scene_stays():
    stage = Stage(Rules(situations=WATCHED), [me := presenter()], situation="shower")
    stage.play(40)
    stage.pipeline.resume()
    stage.play(20)
    for _ in range(13):
        stage.index += 45  # the stage's clock, which spares frames
        stage.play(12)
        assert stage.shown(me) > 0.95

"""Text and tattoos on the presenter, who stays live around them."""

from dataclasses import replace

import numpy as np
import pytest

from shroudcam.filters.rules import Rules
from shroudcam.values import Box
from tests.filters.stage import Actor, Stage, presenter, stranger

INK_BGR = (35, 70, 120)


def wearing(kind, ticks=None):
    me, mark = presenter(), Actor(kind, INK_BGR, 235, 200, 22, 22, seed=5)
    stage = Stage(Rules(frozenset({ticks or kind})), [me, mark])
    return stage, me, mark


def ink_shown(stage, mark):
    return 0 if stage.output is None else np.mean(stage.output[mark.mask > 0][:, 2] < 150)


@pytest.mark.parametrize("kind", ["text", "tattoos"])
def test_a_mark_stays_covered_as_the_presenter_sways_and_through_a_missed_check(kind):
    stage, me, mark = wearing(kind)
    for index in range(150):
        step = round(4 * np.cos(index / 8))
        me.x, mark.x, mark.score = me.x + step, mark.x + step, 0 if 70 <= index < 85 else 0.99
        stage.play()
        assert stage.shown(mark) == 0
        assert index < 30 or stage.shown(me) > 0.6  # the flow slips at the outline, which gets smoothed


def test_a_tattoo_is_filled_with_the_skin_around_it():
    stage, me, mark = wearing("tattoos")
    stage.play(40)
    assert stage.output[mark.mask > 0].mean(axis=0) == pytest.approx(me.colour_bgr, abs=25)


@pytest.mark.parametrize("kind", ["text", "tattoos"])
def test_a_mark_that_comes_into_view_in_familiar_colours_is_not_shown_while_it_waits_for_a_check(kind):
    stage, me, mark = wearing(kind)
    stage.actors.insert(1, Actor("cup", INK_BGR, 200, 250, 30, 38, score=0, seed=5))
    mark.opacity, mark.width, mark.height = 0, 10, 30
    stage.play(120)
    mark.opacity = 1
    for _ in range(40):
        stage.play()
        assert ink_shown(stage, mark) < 0.05
    assert stage.shown(me) > 0.75


def test_a_new_tick_covers_a_mark_from_the_next_frame_and_unticking_frees_it():
    stage, me, mark = wearing("text", ticks="bystanders")
    stage.play(60)
    assert stage.shown(mark) > 0.9
    stage.set_rules(everywhere=frozenset({"bystanders", "text"}))
    for _ in range(40):
        stage.play()
        assert stage.shown(mark) == 0
    assert stage.shown(me) > 0.75
    stage.set_rules(everywhere=frozenset({"bystanders"}))
    stage.play(2)
    assert stage.shown(mark) > 0.9


def test_writing_on_a_board_never_shows_even_in_a_live_zone():
    writing = Actor("text", (40, 40, 40), 40, 60, 100, 8, opacity=0)
    stage = Stage(Rules(frozenset({"text"}), live_zones=(Box(0, 0, 0.35, 1),)), [writing, me := presenter()])
    stage.play(60)
    writing.opacity = 1
    for _ in range(90):
        stage.play()
        assert stage.output[writing.mask > 0].mean() > 100
    assert stage.shown(me) > 0.95


@pytest.mark.parametrize("wearer", ["the presenter, in part", "someone taken for the room"])
def test_no_part_of_a_mark_gets_into_the_cleared_room(wearer):
    other, me = replace(stranger(40), score=0.6), presenter()
    mark = Actor("text", INK_BGR, 50, 200, 40, 30, seed=5)
    if wearer.startswith("the presenter"):
        mark.x, mark.width = me.x - 24, 110
    stage = Stage(Rules(frozenset({"text"})), [other, me, mark])
    for _ in range(60):
        stage.play()
        assert stage.shown(mark) < 0.02


def test_a_broad_tattoo_on_a_raised_arm_is_not_shown_while_it_waits_for_a_check():
    me = presenter()
    arm = Actor("person", me.colour_bgr, 335, 70, 60, 230)
    chest = Actor("person", me.colour_bgr, 310, 220, 40, 80)
    mark = Actor("tattoos", INK_BGR, 352, 95, 24, 24, seed=5, opacity=0)
    familiar = Actor("cup", INK_BGR, 200, 250, 30, 38, score=0, seed=5)
    stage = Stage(Rules(frozenset({"tattoos"})), [me, arm, chest, familiar, mark])
    stage.one_person = True
    stage.play(90)
    assert stage.shown(arm) > 0.8
    mark.opacity = 1
    for _ in range(30):
        stage.play()
        assert ink_shown(stage, mark) < 0.05

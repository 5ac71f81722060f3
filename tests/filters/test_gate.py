"""Nothing reaches the call until it has been checked."""

import cv2
import numpy as np
import pytest

from shroudcam.filters.grid import box_mask
from shroudcam.filters.rules import Rules, Spot
from shroudcam.values import Box, Size, Style
from tests.filters.stage import (
    FPS,
    HEIGHT,
    WIDTH,
    Actor,
    Stage,
    cup,
    presenter,
    settled,
    stranger,
    walk_past_unseen,
)

SIZE = Size(WIDTH, HEIGHT)
CORNER = box_mask(Box(0.1, 0.02, 0.3, 0.25), SIZE)


def test_start_goes_from_pause_image_to_finished_picture_in_one_step():
    rules = Rules(frozenset({"bystanders"}), by_room={"bathroom": frozenset({"room"})})
    stage = Stage(rules, [me := presenter()])
    while stage.play() or stage.output is None:
        assert stage.index < 3 * FPS
    assert min(stage.shown(me), stage.shown(CORNER)) > 0.95


def test_start_with_slow_detector_shows_presenter_after_timeout_and_room_after_second_check():
    stage = Stage(Rules(frozenset({"bystanders"})), [me := presenter()], latency=2 * FPS)
    stage.play(3 * FPS)
    assert stage.output is None
    stage.play()
    assert (stage.shown(me) > 0.95, stage.shown(CORNER)) == (True, 0)
    stage.play(FPS + 2)
    assert stage.shown(CORNER) > 0.99


@pytest.mark.parametrize("latency", [10, 30])
@pytest.mark.parametrize("style", [Style.BLUR, Style.ERASE, Style.SOLID])
def test_a_fast_passer_by_never_shows_however_slow_the_detector(latency, style):
    other = stranger(WIDTH)
    stage, me = settled("bystanders", other, latency=latency, style=style)
    walk_past_unseen(stage, other, me)


def test_cover_holds_through_missed_detections():
    thing = cup(60, 150)
    stage, _ = settled("cup", thing)
    thing.score = 0
    for _ in range(25):
        stage.play(30)
        assert stage.shown(thing) == 0


def test_a_screen_that_the_detector_loses_stays_covered_when_its_content_changes():
    screen = Actor("tv", (20, 20, 20), 30, 90, 130, 110)
    stage, _ = settled("screens", screen)
    content = Actor("tv", (200, 60, 200), 40, 100, 110, 90, score=0, seed=7)
    screen.score = 0
    stage.actors.insert(1, content)
    for _ in range(25):
        stage.play(30)
        assert stage.shown(content) < 0.02


def test_a_place_is_shown_again_once_the_thing_has_gone():
    thing = cup(60, 150)
    stage, _ = settled("cup", thing)
    stage.actors.remove(thing)
    stage.play(45)
    assert stage.shown(thing.mask) > 0.9


@pytest.mark.parametrize(("ticks", "ends_up_shown"), [("cup", False), ("bottle", True)])
def test_a_thing_held_up_is_covered_until_it_has_been_checked(ticks, ends_up_shown):
    stage, me = settled(ticks)
    stage.actors.append(thing := cup(230, HEIGHT))
    for _ in range(14):
        thing.y -= 8
        stage.play()
        assert stage.shown(thing) < 0.02
    stage.play(40)
    assert stage.shown(thing) > 0.95 if ends_up_shown else stage.shown(thing) == 0
    assert stage.shown(me) > 0.7


def test_a_slow_fade_does_not_get_through():
    other = stranger(60)
    other.opacity = 0
    stage, _ = settled("bystanders", other)
    inside = cv2.erode(other.mask, np.ones((15, 15), np.uint8)) > 0

    def detail(image):
        return (image - cv2.GaussianBlur(image.astype(np.float32), None, 4))[inside].ravel()

    figure = stage.room.copy()
    stranger(60).paint(figure)
    basis = np.stack([detail(figure), detail(stage.room)], axis=1)
    for step in range(1, 31):
        other.opacity = step / 30
        stage.play(30) if step < 12 else stage.play(5)
        assert abs(np.linalg.lstsq(basis, detail(stage.output))[0][0]) < 0.03


def test_new_small_text_waits_for_a_check():
    stage, _ = settled("screens")
    before = stage.output.copy()
    cv2.putText(stage.room, "4921", (60, 40), cv2.FONT_HERSHEY_SIMPLEX, 0.35, (0, 0, 0))
    stage.play(15)
    assert np.array_equal(stage.output[25:45, 55:100], before[25:45, 55:100])


@pytest.mark.parametrize("place", [(60, 150), (230, 180)], ids=["in the room", "on the presenter"])
def test_a_new_tick_takes_effect_on_the_next_frame(place):
    stage = Stage(Rules(frozenset({"bystanders"})), [me := presenter(), thing := cup(*place)])
    stage.play(90)
    assert stage.shown(thing) > 0.9
    stage.set_rules(everywhere=frozenset({"bystanders", "cup"}))
    for _ in range(40):
        stage.play()
        assert stage.shown(thing) == 0
    assert stage.shown(me) > 0.7
    stage.set_rules(everywhere=frozenset({"bystanders"}))
    stage.play(60)
    assert stage.shown(thing) > 0.9


def test_ticking_a_kind_that_has_not_examined_the_picture_takes_all_of_it_back():
    stage, me = settled("bystanders")
    stage.set_rules(everywhere=frozenset({"bystanders", "my diploma"}))
    stage.play()
    assert max(stage.shown(CORNER), stage.shown(me)) < 0.02
    stage.play(40)
    assert min(stage.shown(CORNER), stage.shown(me)) > 0.9


def test_the_room_is_realigned_after_a_bump_and_relit_when_the_light_changes():
    thing = cup(60, 150)
    stage, me = settled("cup", thing)
    stage.shift, stage.gain = 20, 0.8
    stage.play(3)
    assert stage.shown(thing) == 0
    assert stage.shown(CORNER) > 0.9
    assert stage.shown(me) > 0.8


def test_nobody_inherits_the_presenters_role():
    stage, me = settled("bystanders")
    other = stranger(190)
    other.width, stage.actors = 130, [other]
    for _ in range(60):
        stage.play()
        assert stage.shown(other) < 0.01
    assert stage.pipeline.presenter_unsure
    stage.actors = [me]
    stage.play(45)
    assert stage.shown(me) > 0.95


def test_the_user_can_hand_the_role_over_or_let_someone_be_seen():
    other = stranger(400)
    stage, me = settled("bystanders", other)
    stage.pipeline.appoint(other.box)
    stage.play(40)
    assert (stage.shown(other) > 0.9, stage.shown(me)) == (True, 0)
    stage.pipeline.let_be_seen(me.box)
    stage.play(40)
    assert min(stage.shown(other), stage.shown(me)) > 0.9


def test_ticking_person_hides_the_presenter_too():
    stage, me = settled("person")
    assert (stage.shown(me), stage.shown(CORNER) > 0.99) == (0, True)


def test_every_rooms_rules_hold_until_the_room_is_known_and_again_after_a_move():
    rules = Rules(frozenset({"bystanders"}), by_room={"bathroom": frozenset({"room"})})
    stage = Stage(rules, [me := presenter()])
    stage.play(15)
    assert stage.shown(CORNER) < 0.02
    stage.play(40)
    assert stage.shown(me) > 0.9
    assert (stage.pipeline.room[0], stage.shown(CORNER) > 0.99) == ("office", True)
    stage.shift, stage.rooms = 30, {"bathroom": 0.4, "office": 0.6}
    for _ in range(80):
        stage.play()
        assert stage.shown(CORNER) < 0.02


def test_a_zone_follows_the_room_and_the_room_is_covered_if_it_cannot():
    zone = Box(0.7, 0.1, 0.85, 0.4)
    stage, _ = settled("bystanders", zones=(zone,))
    assert stage.shown(box_mask(zone, SIZE)) < 0.02
    stage.shift = 30
    stage.play(60)
    assert stage.shown(np.roll(box_mask(zone, SIZE), 30, axis=1)) < 0.02
    assert stage.pipeline.zones_in_view[0].x0 == pytest.approx(0.7 + 30 / WIDTH, abs=0.005)
    stage.room = stage.room[::-1].copy()
    stage.play(90)
    assert stage.pipeline.zones_lost
    assert stage.shown(CORNER) < 0.02
    stage.pipeline.confirm_zones()
    stage.play(30)
    assert stage.shown(CORNER) > 0.9


def test_a_live_zone_shows_pen_strokes_at_once_but_no_people():
    other = stranger(-80)
    stage, _ = settled("bystanders", other, live_zones=(Box(0, 0, 0.33, 1),))
    cv2.line(stage.room, (60, 20), (140, 50), (0, 0, 0), 2)
    stage.play()
    assert stage.shown(CORNER) > 0.99
    for _ in range(12):
        other.x += 12
        stage.play()
        assert stage.shown(other) < 0.02


def test_one_thing_can_be_excepted_until_it_moves():
    one, another = cup(60, 150), cup(400, 150)
    stage, _ = settled("cup", one, another, shown_things=(Spot("cup", one.box),))
    assert (stage.shown(one) > 0.9, stage.shown(another)) == (True, 0)
    one.y = 60
    stage.play(60)
    assert stage.shown(one) == 0


def test_what_is_held_can_be_shown_for_a_while():
    stage, _ = settled("cup")
    stage.actors.append(thing := cup(230, 180))
    stage.play(40)
    stage.set_rules(shows_held=True)
    stage.play(45)
    assert stage.shown(thing) > 0.9
    stage.set_rules(shows_held=False)
    stage.play()
    assert stage.shown(thing) == 0


def test_an_unticked_pet_is_shown_live():
    cat = Actor("cat", (30, 30, 30), -60, 220, 60, 50, seed=5)
    stage, _ = settled("bystanders", cat)
    for _ in range(70):
        cat.x += 2
        stage.play()
    assert stage.shown(cat) > 0.8


def test_a_gap_in_time_starts_over():
    stage, _ = settled("bystanders")
    stage.index += 300
    stage.play()
    assert stage.output is None


@pytest.mark.parametrize("gain", [0, 0.15])
def test_a_dark_start_does_not_blind_the_gate(gain):
    stage = Stage(Rules(frozenset({"cup"})), [presenter()], gain=gain)
    stage.play(30)
    stage.gain = 1
    stage.play(60)
    stage.actors.append(thing := cup(230, HEIGHT))
    for _ in range(14):
        thing.y -= 8
        stage.play()
        assert stage.shown(thing) < 0.02


def test_a_zone_is_found_again_after_a_turn_in_the_dark():
    stage, _ = settled("bystanders", zones=(Box(0.7, 0.1, 0.85, 0.4),))
    stage.gain, stage.shift = 0, 20
    stage.play(10)
    stage.gain = 1
    stage.play(5)
    assert not stage.pipeline.zones_lost
    assert stage.pipeline.zones_in_view[0].x0 == pytest.approx(0.7 + 20 / WIDTH, abs=0.005)


def test_black_bars_do_not_pass_for_an_unchanged_room():
    stage = Stage(Rules(by_room={"bathroom": frozenset({"room"})}), [], bars=176)
    stage.play(90)
    middle = box_mask(Box(0.4, 0, 0.6, 1), SIZE)
    assert stage.shown(middle) > 0.99
    stage.room, stage.rooms = stage.room[::-1].copy(), {"bathroom": 1.0}
    for _ in range(60):
        stage.play()
        assert stage.shown(middle) < 0.02


def test_objects_are_still_checked_while_the_room_model_is_missing():
    stage = Stage(Rules(by_room={"bedroom": frozenset({"bed"})}), [presenter()], rooms=None)
    stage.play(60)
    stage.actors.insert(0, thing := cup(60, 150))
    stage.play(100)
    assert stage.shown(thing) > 0.9


def test_a_look_that_finds_only_part_of_a_held_thing_does_not_free_the_rest():
    thing = cup(225, HEIGHT)
    stage, _ = settled("cup")
    stage.actors.append(thing)
    stage.one_person = True
    while thing.y > 190:
        thing.y -= 14
        stage.play()
    stage.play(30)
    thing.score = 0
    stage.actors.append(Actor("cup", thing.colour_bgr, thing.x, thing.y, 50, 12, seed=3))
    for _ in range(40):
        stage.play()
        assert stage.shown(thing) < 0.02

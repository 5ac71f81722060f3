import numpy as np
import pytest

from shroudcam.filters.buffers import RoomBuffer, candidates_of, select_best_room
from shroudcam.filters.lookahead.rooms import RoomTimeline
from shroudcam.filters.room_looks import RoomLooks
from shroudcam.filters.rules import Rules
from shroudcam.values import NO_ROOM, Frame
from tests.filters.stage import HEIGHT, WIDTH, Stage, presenter, texture

RULES = Rules(frozenset({"cup"}), {"bathroom": frozenset({"room"})})
WALL_SCORES, BATHROOM_SCORES = {"bathroom": 0.01, NO_ROOM: 0.99}, {"bathroom": 0.6, NO_ROOM: 0.4}
ROOM = texture(0, (150, 150, 150), grain=12)


def create_people_mask(width_ratio):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    mask[:, : round(WIDTH * width_ratio)] = 255
    return mask


PEOPLE = create_people_mask(0.3)


def run_due_looks(looks, scores, image, people, start_s=0.0):
    """Return how many times the model ran before no look was due."""
    for count in range(10):
        time_s = start_s + 0.3 * count
        if not looks.is_due(Frame(image, time_s), people):
            return count
        looks.add_result(scores, time_s, image, people, RULES.by_room)
    raise AssertionError("a look is still due after 10 runs")


@pytest.mark.parametrize(("bathroom_score", "expected_count"), [(0.01, 1), (0.95, 1), (0.2, 3), (0.3, 3)])
def test_room_looks_in_unchanged_view_run_once_unless_score_is_borderline(bathroom_score, expected_count):
    buffer, scores = RoomBuffer(), {"bathroom": bathroom_score, NO_ROOM: 1 - bathroom_score}
    assert run_due_looks(RoomLooks(buffer), scores, ROOM, PEOPLE) == expected_count
    assert buffer.scores == pytest.approx(scores)


def test_room_looks_after_change_during_inference_leave_room_unknown():
    looks, dark = RoomLooks(buffer := RoomBuffer()), ROOM // 8
    assert looks.is_due(Frame(dark, 0.0), PEOPLE)
    looks.add_result(WALL_SCORES, 0.0, ROOM, PEOPLE, RULES.by_room)
    assert buffer.candidates is None


@pytest.mark.parametrize(
    ("image", "people"), [(ROOM // 8, PEOPLE), (ROOM, create_people_mask(0.9))], ids=["dark", "occluded"]
)
def test_room_looks_with_no_room_classify_again_when_room_is_revealed(image, people):
    looks = RoomLooks(buffer := RoomBuffer())
    run_due_looks(looks, WALL_SCORES, image, people)
    assert buffer.candidates == {NO_ROOM}
    assert run_due_looks(looks, BATHROOM_SCORES, ROOM, PEOPLE, start_s=2.0) == 1
    assert "bathroom" in buffer.candidates


def test_room_looks_with_no_room_ignore_small_movement():
    looks = RoomLooks(RoomBuffer())
    run_due_looks(looks, WALL_SCORES, ROOM, PEOPLE)
    assert not looks.is_due(Frame(ROOM, 2.0), create_people_mask(0.22))


def test_candidates_of_diffuse_scores_are_no_room_only_if_model_has_that_class():
    scores = dict.fromkeys(("bathroom", "bedroom", "kitchen", "office"), 0.22)
    assert candidates_of(scores) == set()
    assert candidates_of(scores | {NO_ROOM: 0.12}) == {NO_ROOM}
    assert select_best_room(scores | {NO_ROOM: 0.12}) == (NO_ROOM, 0.12)


def test_room_timeline_with_no_room_applies_only_rules_for_everywhere():
    timeline = RoomTimeline()
    assert RULES.ticks_in(timeline.at(0.0)) == {"cup", "room"}
    timeline.add(WALL_SCORES, 0.0, is_new_view=True)
    assert RULES.ticks_in(timeline.at(0.0)) == {"cup"}


@pytest.mark.parametrize(("scores", "is_shown"), [(WALL_SCORES, True), (BATHROOM_SCORES, False)])
def test_pipeline_with_no_room_shows_room_unless_bathroom_is_candidate(scores, is_shown):
    stage = Stage(RULES, [person := presenter()], rooms=scores)
    while stage.pipeline.room[0] is None:
        assert stage.index == 0 or stage.shown(~person.mask) < 0.05
        stage.play()
    stage.play(30)
    assert stage.shown(~person.mask) == pytest.approx(float(is_shown), abs=0.1)


def test_room_looks_with_swaying_presenter_classify_each_side_once():
    looks, left, right = RoomLooks(RoomBuffer()), PEOPLE, PEOPLE[:, ::-1].copy()
    counts = [
        run_due_looks(looks, WALL_SCORES, ROOM, mask, index) for index, mask in enumerate([left, right] * 2)
    ]
    assert counts == [1, 1, 0, 0]

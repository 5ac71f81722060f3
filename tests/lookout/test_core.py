import pytest

from shroudcam.app.lookout.core import Lookout
from shroudcam.filters.gestures import puppet
from tests.lookout.acting import LEFT, MIDDLE, RIGHT, Cast, holding, raising


def run(cast, checks, steps=range(120), **options):
    """`checks` maps a step to the boxes found then. Gives each event with the time at which it came."""
    lookout, events = Lookout(cast.models), []
    for step in steps:
        events += [
            (step / 10, event) for event in lookout.step(cast.frame(step, **options), checks.get(step))
        ]
    return events + [(None, event) for event in lookout.finish()]


def test_the_one_of_several_who_raises_a_camera_is_told_once_with_start_and_end():
    cast = Cast(
        {LEFT: holding(puppet.BROWSING), MIDDLE: holding(puppet.HANGING), RIGHT: raising(puppet.HELD_UP)}
    )
    (told_s, begun), (_, ended) = run(cast, {0: [LEFT, MIDDLE, RIGHT], 50: [RIGHT, MIDDLE, LEFT]})
    assert told_s <= 4.6
    assert (begun.is_over, ended.is_over) == (False, True)
    assert begun.box.x0 > 0.6
    assert 3 <= ended.start_s <= 4
    assert 7 <= ended.end_s <= 9
    assert ended.score == 0.95


def test_a_motion_needs_only_one_look_and_a_posture_two():
    def sure_once(time_s, is_up):
        hits.append(is_up)
        return 0.95 if is_up and sum(hits) == 1 else 0.1

    hits = []
    assert run(Cast({LEFT: raising(puppet.HELD_UP)}, sure_once), {0: [LEFT]})
    hits.clear()
    assert not run(Cast({LEFT: holding(puppet.HELD_UP)}, sure_once), {0: [LEFT]})


@pytest.mark.parametrize(
    ("chances", "is_event"), [((0.6, 0.85, 0.1), True), ((0.85, 0.6, 0.1), True), ((0.7, 0.7, 0.7), False)]
)
def test_of_two_likely_looks_one_must_be_sure(chances, is_event):
    looks = iter(chances)
    assert (
        bool(run(Cast({LEFT: holding(puppet.HELD_UP)}, lambda *_: next(looks, 0.1)), {0: [LEFT]})) == is_event
    )


@pytest.mark.parametrize("has_poses", [True, False])
def test_someone_who_walks_in_with_the_phone_raised(has_poses):
    cast = Cast({LEFT: holding(puppet.HELD_UP)})
    cast.has_poses = has_poses
    (told_s, _), (at_the_end, ended) = run(cast, {20: [LEFT]}, range(60))
    assert told_s <= 2.6
    assert (at_the_end, ended.start_s, ended.end_s) == (None, 2.0, 5.9)


def test_a_raised_hand_without_a_camera_is_no_event_and_is_looked_at_ever_less():
    cast = Cast({LEFT: raising(puppet.AT_EAR, until_s=28)}, lambda *_: 0.1)
    assert not run(cast, {0: [LEFT]}, range(250))
    assert 4 <= len(cast.looks_s) <= 10


def test_one_missed_check_keeps_an_event_and_two_end_it():
    cast = Cast({LEFT: holding(puppet.HELD_UP)})
    events = run(cast, {0: [LEFT], 20: [], 30: [LEFT], 40: [], 50: []}, range(70))
    assert [(told_s, event.is_over) for told_s, event in events] == [(0.5, False), (5.0, True)]


def test_a_frame_a_second_as_from_a_file():
    cast, steps = Cast({LEFT: raising(puppet.AT_EYE), RIGHT: raising(puppet.AT_EYE)}), range(0, 120, 10)
    events = run(cast, {step: [LEFT, RIGHT] for step in steps}, steps)
    assert [(event.start_s, event.end_s) for _, event in events if event.is_over] == [(4.0, 9.0)] * 2


def test_time_going_back_ends_what_was_under_way():
    events = run(Cast({LEFT: holding(puppet.HELD_UP)}), {0: [LEFT]}, [*range(20), 5])
    assert [(told_s, event.end_s) for told_s, event in events if event.is_over] == [(0.5, 1.9)]


def test_nobody_costs_nothing_and_someone_still_costs_one_pose():
    cast = Cast({LEFT: holding(puppet.HANGING)})
    run(cast, {0: [], 10: [LEFT._replace(y1=0.2)]})  # too small to judge
    assert (cast.pose_runs, cast.looks_s) == (0, [])
    run(cast, {0: [LEFT]}, range(50), is_still=True)
    assert (cast.pose_runs, cast.looks_s) == (1, [0.0])

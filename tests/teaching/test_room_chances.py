import pytest

from shroudcam.app.teaching.lessons import Beacon, BeaconKind, Lessons, Room
from shroudcam.app.teaching.looks import Look
from shroudcam.app.teaching.rooms import room_chances
from shroudcam.filters.buffers import candidates_of
from shroudcam.models.joined import joined_chances
from shroudcam.values import NO_ROOM

ANNA, GUEST, BOTH, OFFICE = (Beacon(BeaconKind.WIFI, name) for name in ("a", "g", "home", "work"))
BEDROOM = frozenset({"bedroom"})
LESSONS = Lessons(
    rooms={
        "anna": Room("anna", False, {}, BEDROOM),
        "guest": Room("guest", False, {}, BEDROOM),
        "tiled": Room("tiled", False, {}, frozenset({"office"}), kinds_chosen=True),
        "garage": Room("garage", True, {}),
    },
    beacons={ANNA: {"anna"}, GUEST: {"guest"}, BOTH: {"anna", "guest"}, OFFICE: {"tiled"}},
)


@pytest.mark.parametrize(
    ("looks_like", "likeness", "heard", "candidates"),
    [
        ("bedroom", {"anna": 0.8, "guest": 0.5}, [], {"anna", "bedroom"}),
        ("bedroom", {"anna": 0.8, "guest": 0.78}, [], {"anna", "guest", "bedroom"}),
        ("bedroom", {"anna": 0.4, "guest": 0.3}, [], {"anna", "guest", "bedroom"}),
        ("kitchen", {"anna": 0.4, "guest": 0.3}, [], {"kitchen"}),
        # The bed is out of view, and the bedroom's rules hold all the same.
        ("office", {"anna": 0.8}, [], {"anna", "bedroom", "office"}),
        ("bathroom", {"tiled": 0.8}, [], {"tiled", "office"}),
        ("bathroom", {"tiled": 0.62}, [], {"tiled", "office", "bathroom"}),
        ("bedroom", {"anna": 0.8, "guest": 0.78}, [GUEST], {"guest", "bedroom"}),
        ("bedroom", {"anna": 0.8, "guest": 0.78}, [BOTH], {"anna", "guest", "bedroom"}),
        ("bedroom", {"anna": 0.8, "guest": 0.78}, [ANNA, GUEST], {"anna", "guest", "bedroom"}),
        # A beacon that contradicts the picture only adds rules.
        ("bedroom", {"anna": 0.8, "guest": 0.5}, [GUEST], {"anna", "guest", "bedroom"}),
        ("bathroom", {"tiled": 0.62}, [OFFICE], {"tiled", "office", "bathroom"}),
        ("bathroom", {"tiled": 0.63, "anna": 0.67}, [OFFICE], {"tiled", "office", "bathroom"}),
    ],
)
def test_candidates(looks_like, likeness, heard, candidates):
    assert candidates_of(room_chances(Look({looks_like: 1.0}, {}, likeness), LESSONS, heard)) == candidates


def test_a_recognised_room_goes_by_its_own_name():
    chances = room_chances(Look({"bedroom": 1.0}, {}, {"anna": 0.8}), LESSONS, [])
    assert max(chances, key=chances.get) == "anna"


def test_a_room_added_by_name_takes_nothing_from_a_built_in_one():
    chances = room_chances(Look({"bathroom": 1.0}, {"garage": 0.99}, {}), LESSONS, [])
    assert candidates_of(chances) == {"garage", "bathroom"}


def test_a_beacon_does_not_narrow_down_a_room_that_could_be_any():
    assert not candidates_of(room_chances(Look({"bathroom": 0.1}, {}, {}), LESSONS, [ANNA]))


@pytest.mark.parametrize(
    ("likeness", "heard", "expected"),
    [
        ({"anna": 0.3}, [], {NO_ROOM}),
        ({"anna": 0.8}, [], {"anna", "bedroom", NO_ROOM}),
        ({"anna": 0.3}, [ANNA], {"anna", "bedroom"}),
    ],
)
def test_room_chances_with_no_room_keep_taught_and_signalled_rooms(likeness, heard, expected):
    assert candidates_of(room_chances(Look({NO_ROOM: 1.0}, {}, likeness), LESSONS, heard)) == expected


def test_room_chances_with_no_room_keep_taught_room_without_kinds_from_new_angle():
    lessons = Lessons(rooms={"booth": Room("booth", False, {})})
    assert "booth" in candidates_of(room_chances(Look({NO_ROOM: 1.0}, {}, {"booth": 0.3}), lessons, []))


def test_joined_chances_with_uncertain_chosen_model_have_no_candidate():
    chosen = dict.fromkeys("abcde", 0.2)
    assert not candidates_of(joined_chances(chosen, {"bathroom": 0.01, NO_ROOM: 0.99}))

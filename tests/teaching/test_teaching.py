"""With the real models, from teaching to the result of a check."""

import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from skimage import data

from shroudcam.app.demo_scene import DemoScene
from shroudcam.app.perception import Perception
from shroudcam.app.shared_models import SharedModels
from shroudcam.app.teaching.lessons import Beacon, BeaconKind, TeachingError
from shroudcam.filters.buffers import RoomBuffer, candidates_of
from shroudcam.filters.checks import CheckRequest
from shroudcam.filters.grid import box_mask
from shroudcam.filters.rules import BASIC_SCORE, OPTIMAL_SCORE
from shroudcam.values import Box, Frame, Size, size_of

SCENE = DemoScene(Size(640, 360))
ROOM, PRESENTER = SCENE.frame_at(0), SCENE.mask_at("presenter", 0)
GARAGE = cv2.resize(data.stereo_motorcycle()[0][..., ::-1], (640, 360))
NOBODY = np.zeros((9, 16), np.uint8)


@pytest.fixture(scope="module")
def models(store):
    return SharedModels(store)


@pytest.fixture
def heard():
    return set()


@pytest.fixture
def perception(models, library, heard):
    return Perception(
        matte=SimpleNamespace,
        segmenter=lambda: SimpleNamespace(segment=lambda *image, **options: []),
        rooms=models.siglip,
        shared=models,
        library=library,
        beacons=SimpleNamespace(heard=lambda: heard),
    )


def covered(perception, image, label, score, **options):
    found = perception.examine(CheckRequest(Frame(image, 0), frozenset({label}), **options)).instances
    masks = [box_mask(item.box, size_of(image)) for item in found if item.score_as([label]) >= score]
    return np.any([np.zeros(image.shape[:2]), *masks], axis=0)


def rooms_in(perception, image, people=NOBODY):
    return perception.examine(
        CheckRequest(Frame(image, 0), frozenset(), objects=False, room_behind=people)
    ).rooms


def moved(image, gain=1.0):
    turned = cv2.warpAffine(image, cv2.getRotationMatrix2D((0, 0), -4, 1.1), (640, 360))
    return cv2.convertScaleAbs(turned, alpha=gain)


def test_an_example_is_found_after_it_or_the_camera_moves(perception):
    cat = SCENE.mask_at("cat", 0)
    name = perception.teacher.teach_thing(" Family  portrait", ROOM, SCENE.box_at("cat", 0))
    cover = covered(perception, moved(ROOM, 0.6), name, OPTIMAL_SCORE)
    assert cover[moved(cat) > 127].mean() > 0.95
    assert cover.mean() < 0.2
    assert not covered(perception, GARAGE, name, BASIC_SCORE).any()
    x, y, width, height = cv2.boundingRect(cat)
    elsewhere, place = GARAGE.copy(), np.s_[40:150, 420:575]
    elsewhere[place] = cv2.resize(ROOM[y : y + height, x : x + width], (155, 110))
    assert covered(perception, elsewhere, name, OPTIMAL_SCORE)[place].mean() > 0.9
    close_up = {"objects": False, "close_up": Box(0.55, 0, 1, 0.7)}
    assert covered(perception, elsewhere, name, OPTIMAL_SCORE, **close_up)[place].mean() > 0.9


def test_words_find_their_thing(perception):
    name = perception.teacher.describe_thing("coffee cup")
    cover = covered(perception, ROOM, name, OPTIMAL_SCORE)
    assert cover[SCENE.mask_at("cup", 0) > 127].mean() > 0.95
    assert cover.mean() < 0.1
    assert not covered(perception, data.rocket()[..., ::-1].copy(), name, BASIC_SCORE).any()


def test_what_version_1_learned_is_still_found(perception, library):
    library.path.parent.mkdir()
    shutil.copy(Path(__file__).parent / "fixtures" / "library-v1.sqlite", library.path)
    assert covered(perception, ROOM, "portrait", OPTIMAL_SCORE)[SCENE.mask_at("cat", 0) > 127].mean() > 0.95
    assert candidates_of(rooms_in(perception, ROOM, PRESENTER)) >= {"den", "living room"}


def test_an_unticked_thing_needs_no_model(filled, perception, models, monkeypatch):
    monkeypatch.setattr(models, "dino", None)
    assert not covered(perception, ROOM, "cup", BASIC_SCORE).any()


@pytest.mark.parametrize(
    "box", [Box(0.5, 0.5, 0.51, 0.9), Box(0.6, 0.6, 0.2, 0.2), Box(2, 2, 3, 3), Box(*[np.nan] * 4)]
)
def test_a_useless_box_is_refused(perception, box):
    with pytest.raises(TeachingError, match="larger box"):
        perception.teacher.teach_thing("speck", ROOM, box)


@pytest.mark.parametrize("box", [Box(-1, -1, 2, 2), Box(0, 0.9, 1, 1), Box(0.95, 0.9, 1, 1)])
def test_boxes_at_the_extremes_can_be_taught(perception, box):
    name = perception.teacher.teach_thing("odd", ROOM, box)
    assert all(
        np.isfinite(rows).all() and len(rows)
        for rows in perception.library.lessons.things[name].vectors.values()
    )


def test_taught_rooms_are_told_apart_and_keep_their_kind(perception):
    perception.teacher.teach_room("den", [ROOM], [PRESENTER])
    perception.teacher.teach_room("shed", [GARAGE], [None])
    assert candidates_of(rooms_in(perception, moved(ROOM, 0.6), moved(PRESENTER))) >= {"den", "living room"}
    chances = rooms_in(perception, moved(GARAGE, 1.2))
    assert (max(chances, key=chances.get), chances["den"]) == ("shed", 0)


def test_a_beacon_settles_twins_until_it_falls_silent(perception, heard):
    twins, tag, buffer = {"left", "right"}, Beacon(BeaconKind.RFID, "1234"), RoomBuffer()
    for name in twins:
        perception.teacher.teach_room(name, [ROOM], [PRESENTER])
    perception.library.assign_beacon(tag, ["left"])
    heard.add(tag)
    settled = rooms_in(perception, ROOM, PRESENTER)
    for second in range(3):
        buffer.add(settled, second)
    assert buffer.candidates & twins == {"left"}
    routine = CheckRequest(Frame(ROOM, 9), frozenset())
    assert perception.examine(routine).rooms is None
    heard.clear()
    buffer.add(perception.examine(routine).rooms, 9)
    assert buffer.candidates >= twins


def test_a_room_by_name(perception):
    name = perception.teacher.add_room("garage")
    assert name in candidates_of(rooms_in(perception, GARAGE))
    assert name not in candidates_of(rooms_in(perception, ROOM, PRESENTER))


@pytest.mark.parametrize(("frames", "people"), [([], []), ([ROOM * 0], [None]), ([ROOM], [NOBODY + 255])])
def test_a_room_that_cannot_be_seen_is_refused(perception, frames, people):
    with pytest.raises(TeachingError):
        perception.teacher.teach_room("void", frames, people)
    assert not perception.library.path.exists()


def test_a_damaged_library_covers_everything(filled, perception):
    filled.path.write_bytes(filled.path.read_bytes()[:5000])
    assert covered(perception, ROOM, "diploma", OPTIMAL_SCORE).all()
    assert not candidates_of(rooms_in(perception, ROOM))


def test_the_first_slate_does_not_wait_for_a_runtime():
    code = "import sys, shroudcam.app.perception; sys.exit('onnxruntime' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

"""Walls, doors, slides and animations are not bathrooms. These tests run the real room model."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image

from shroudcam.app.files.examiner import Examiner
from shroudcam.app.files.photos import inspect_photo
from shroudcam.app.files.report import Status
from shroudcam.app.perception import Perception
from shroudcam.app.profile import DEFAULT_PROFILE
from shroudcam.app.teaching.lessons import TeachingError
from shroudcam.app.teaching.names import usable_name
from shroudcam.app.ticks import UnknownNameError, parse_room, parse_withheld
from shroudcam.filters.buffers import candidates_of
from shroudcam.filters.checks import CheckRequest
from shroudcam.filters.rules import Rules
from shroudcam.media.photo import read_photo
from shroudcam.values import NO_ROOM, WHOLE_FRAME, Frame, Instance
from tests.files.scene import ALONE_S, SCENE

WIDTH, HEIGHT = SCENE.size
PRESENTER_MASK = SCENE.mask_at("presenter", ALONE_S)
BATHROOM_RULES = Rules(by_room={"bathroom": frozenset({"room"})})


def draw_wall():
    shades = np.uint8([[(176, 180, 170), (160, 163, 152)], [(150, 152, 143), (135, 138, 128)]])
    return cv2.resize(shades, SCENE.size)


def draw_doors(door_count=1, colour_bgr=(228, 232, 235)):
    image, width = draw_wall(), WIDTH // 4
    for left in range(20, 20 + door_count * width, width):
        cv2.rectangle(image, (left, 20), (left + width - 4, HEIGHT), colour_bgr, -1)
        for top, bottom in ((45, HEIGHT // 2), (HEIGHT // 2 + 25, HEIGHT)):
            cv2.rectangle(
                image, (left + 25, top), (left + width - 30, bottom), [0.8 * c for c in colour_bgr], 2
            )
        cv2.circle(image, (left + width - 16, HEIGHT * 2 // 3), 6, (70, 110, 140), -1)
    return image


def draw_curtain():
    columns = np.arange(WIDTH)
    folds = 0.75 + 0.2 * np.sin(columns / 7 + 2 * np.sin(columns / 41))
    return np.tile(folds[:, None] * (120, 150, 190), (HEIGHT, 1, 1)).astype(np.uint8)


def draw_slide():
    image = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
    image[: HEIGHT // 8] = (140, 70, 20)
    for row in range(6):
        origin = (30, HEIGHT * (row + 2) // 8)
        cv2.putText(image, f"- Region {row} grew", origin, cv2.FONT_HERSHEY_SIMPLEX, 0.7, (30, 30, 30), 2)
    return image


def paste_presenter(background):
    image = np.where(PRESENTER_MASK[..., None] > 127, SCENE.frame_at(ALONE_S), background)
    return cv2.GaussianBlur(image, (0, 0), 0.7)


BACKGROUNDS = {
    "wall": draw_wall,
    "door": draw_doors,
    "wardrobe": lambda: draw_doors(3, (80, 125, 170)),
    "curtain": draw_curtain,
}


@pytest.mark.parametrize("background", BACKGROUNDS)
def test_recognise_with_featureless_background_keeps_room_visible(perception, background):
    scores = perception.rooms().recognise(paste_presenter(BACKGROUNDS[background]()), PRESENTER_MASK)
    assert "room" not in DEFAULT_PROFILE.rules().ticks_in(candidates_of(scores) or None)


def test_filter_with_headshot_on_blank_wall_keeps_wall(job, tmp_path):
    cv2.imwrite(str(source := tmp_path / "in.png"), image := paste_presenter(draw_wall()))
    (outcome,) = job(rules=DEFAULT_PROFILE.rules()).run(source, tmp_path / "out.png").files
    np.testing.assert_array_equal(cv2.imread(str(outcome.output))[:, :40], image[:, :40])


def test_inspect_with_blank_wall_reports_no_room(perception, tmp_path):
    cv2.imwrite(str(source := tmp_path / "in.png"), paste_presenter(draw_wall()))
    assert inspect_photo(source, Examiner(perception))["room"]["name"] == NO_ROOM


def test_withhold_bathroom_with_blank_wall_writes_photo(job, tmp_path):
    cv2.imwrite(str(source := tmp_path / "in.png"), draw_wall())
    (outcome,) = job(withhold=frozenset({"bathroom"})).run(source, tmp_path / "out.png").files
    assert outcome.status is Status.FILTERED


@pytest.mark.parametrize(
    "draw_frame", [lambda: paste_presenter(draw_doors()), draw_slide], ids=["door", "slide"]
)
def test_filter_with_video_of_no_room_keeps_background(job, tmp_path, draw_frame):
    image, source = draw_frame(), tmp_path / "in.avi"
    writer = cv2.VideoWriter(str(source), cv2.VideoWriter.fourcc(*"MJPG"), 10, SCENE.size)
    for _ in range(4):
        writer.write(image)
    writer.release()
    (outcome,) = job(rules=BATHROOM_RULES).run(source, tmp_path / "out.mkv").files
    _, output = cv2.VideoCapture(str(outcome.output)).read()
    assert cv2.absdiff(output, image)[:, : WIDTH // 5].mean() < 4


def test_filter_with_abstract_animation_keeps_frames(job, tmp_path):
    frames = [
        cv2.circle(np.zeros((HEIGHT, WIDTH, 3), np.uint8), (x, 100), 30, (255, 255, 255), -1)
        for x in (50, 60)
    ]
    first, second = map(Image.fromarray, frames)
    first.save(tmp_path / "in.gif", save_all=True, append_images=[second], duration=100)
    job(rules=BATHROOM_RULES).run(tmp_path / "in.gif", tmp_path / "out.gif")
    outputs = [frame.image_bgr for frame in read_photo(tmp_path / "out.gif").iter_frames()]
    np.testing.assert_array_equal(outputs, frames)


def test_names_with_no_room_are_rejected_for_rules_withholding_and_teaching():
    with pytest.raises(UnknownNameError):
        parse_room(NO_ROOM)
    with pytest.raises(UnknownNameError):
        parse_withheld([NO_ROOM])
    with pytest.raises(TeachingError, match="built in"):
        usable_name(NO_ROOM, own=(), others=())


def test_examiner_with_incomplete_person_mask_paints_out_whole_presenter(perception):
    head_mask, masks = PRESENTER_MASK.copy(), []
    head_mask[HEIGHT * 2 // 3 :] = 0
    person = Instance({"person": 0.99}, WHOLE_FRAME, head_mask, WHOLE_FRAME)
    scripted = Perception(
        matte=perception.matte,
        segmenter=lambda: SimpleNamespace(segment=lambda *_, **__: [person]),
        rooms=lambda: SimpleNamespace(recognise=lambda _, people: masks.append(people) or {NO_ROOM: 1.0}),
    )
    frame, nobody = Frame(paste_presenter(draw_wall()), 0.0), np.zeros((144, 256), np.uint8)
    Examiner(scripted).examine(CheckRequest(frame, frozenset({"person"}), room_behind=nobody))
    is_painted_out = cv2.resize(masks[0], SCENE.size) > 127
    assert is_painted_out[(PRESENTER_MASK > 127) & (head_mask == 0)].mean() > 0.8

import cv2
import numpy as np
from PIL import Image

from shroudcam.app.files.report import Status
from shroudcam.filters.cover import SOLID_BGR
from shroudcam.filters.grid import box_mask, grid_for
from shroudcam.filters.lookahead.paint import Cover, Painter
from shroudcam.filters.lookahead.still import cover_of_photo
from shroudcam.filters.rules import Rules
from shroudcam.media.photo import read_photo
from shroudcam.values import Box, Instance, Size, Style
from tests.files.scene import ALONE_S, SCENE, TOGETHER_S, actor_shown


def test_a_photo_has_no_presenter(job, photo, tmp_path):
    (outcome,) = job("bystanders").run(photo, tmp_path / "out.png").files
    output = cv2.imread(str(outcome.output))
    assert max(actor_shown(output, actor, TOGETHER_S) for actor in ("presenter", "bystander")) < 0.03
    assert actor_shown(output, "cat", TOGETHER_S) == 1
    assert str(outcome) == f"{outcome.output}: hid person"


def test_an_animation_is_filtered_in_every_frame(job, tmp_path):
    moments = [ALONE_S, ALONE_S + 0.3, ALONE_S + 0.6]
    first, *rest = (Image.fromarray(SCENE.frame_at(at)[..., ::-1]) for at in moments)
    first.save(tmp_path / "in.png", save_all=True, append_images=rest, duration=300)
    job("cup").run(tmp_path / "in.png", tmp_path / "out.png")
    frames = read_photo(tmp_path / "out.png").iter_frames()
    assert max(actor_shown(one.image_bgr, "cup", at) for one, at in zip(frames, moments, strict=True)) < 0.03


def test_withholding_by_object_also_removes_an_earlier_copy(job, photo, tmp_path):
    (tmp_path / "out.png").write_bytes(b"from before the rule")
    withholding = job(withhold=frozenset({"cup", "zebra"}), force=True)
    (outcome,) = withholding.run(photo, tmp_path / "out.png").files
    assert (outcome.status, outcome.reason) == (Status.WITHHELD, "cup")
    assert list(tmp_path.iterdir()) == [photo]


def test_withholding_by_room(job, photo, tmp_path, perception):
    people = SCENE.mask_at("presenter", TOGETHER_S) | SCENE.mask_at("bystander", TOGETHER_S)
    scores = perception.rooms().recognise(SCENE.frame_at(TOGETHER_S), people)
    for room, status in ((max(scores, key=scores.get), Status.WITHHELD), ("bathroom", Status.FILTERED)):
        assert job(withhold=frozenset({room})).run(photo, tmp_path / "out.png").files[0].status is status


def test_a_thing_whose_mask_came_out_empty_is_covered_by_its_box():
    box, rules, size = Box(0.4, 0.4, 0.6, 0.6), Rules(frozenset({"screens"})), Size(333, 201)
    torn = Instance(
        {"tv": 0.6 * rules.basic_score, "laptop": 0.7 * rules.basic_score},
        box,
        np.zeros((8, 8), np.uint8),
        box,
    )
    image = np.zeros((201, 333, 3), np.uint8)
    image[81:120, 134:199] = 255
    cover = cover_of_photo([torn], rules.policy_in(None), image)
    assert cover.labels == {"laptop"}
    assert not Painter(rules, size).paint(image, cover).any()


def test_sparing_the_presenter_never_opens_a_zone():
    image, grid = SCENE.frame_at(ALONE_S), grid_for(SCENE.size)
    painter = Painter(Rules(zones=(Box(0, 0, 0.5, 1),), style=Style.SOLID), SCENE.size)
    painted = painter.paint(
        image, Cover(box_mask(Box(0.8, 0, 1, 1), grid), spared=box_mask(Box(0, 0, 0.8, 1), grid))
    )
    assert (painted[:, :320] == SOLID_BGR).all()
    assert (painted[:, 516:] == SOLID_BGR).all()
    assert np.array_equal(painted[:, 340:508], image[:, 340:508])

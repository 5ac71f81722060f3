"""Text, tattoos and screens by content, in photos and between the checks of a video."""

import cv2
import numpy as np
import pytest

from shroudcam.app.files.report import Status
from shroudcam.app.perception import Perception
from shroudcam.filters.grid import above, box_mask, box_of
from shroudcam.filters.lookahead.paint import Painter
from shroudcam.filters.lookahead.still import cover_of_photo
from shroudcam.filters.rules import Rules
from shroudcam.values import Box, Instance
from tests.files.scene import ALONE_S, SCENE, record, shown
from tests.media.clips import decoded
from tests.screens.test_content import CAT, source_code

LEAK = 0.05
PRESENTER = above(SCENE.mask_at("presenter", ALONE_S), 127)
PERSON = Instance({"person": 0.99}, box_of(PRESENTER), PRESENTER, Box(0, 0, 1, 1))
LEFT, TOP, WIDTH, HEIGHT = cv2.boundingRect(PRESENTER)
FACE = PRESENTER & box_mask(Box(0, 0, 1, (TOP + HEIGHT / 3) / 360), SCENE.size)
INK = cv2.resize(np.random.default_rng(0).integers(0, 200, (8, 10), np.uint8), (50, 40))
GLASS = Box(0.02, 0.1, 0.32, 0.5)


def inked(shift=0):
    """Pure green, so that a scripted detector can find it."""
    image, mask = SCENE.frame_at(ALONE_S), np.zeros_like(PRESENTER)
    x = LEFT + WIDTH // 3 + shift
    place = np.s_[300:340, x : x + 50]
    image[place], mask[place] = np.dstack([0 * INK, INK + 55, 0 * INK]), 255
    return image, mask


def mark_in(image, kind):
    green = cv2.morphologyEx(cv2.inRange(image, (0, 40, 0), (20, 255, 20)), cv2.MORPH_OPEN, np.ones((5, 5)))
    return Instance.boxed(kind, 0.9, box_of(green))


def seeing(perception, find):
    """`find` stands in for the segmenter and the specialists."""

    class Script:
        def segment(self, image_bgr, **options):
            return find(image_bgr)

    scripted = Perception(matte=perception.matte, segmenter=Script, rooms=perception.rooms)
    scripted.specialists.add_to = lambda instances, request: list(instances)
    return scripted


def filtered(job, images, tmp_path):
    (outcome,) = job.run(record(tmp_path / "in.mkv", images), tmp_path / "out.mkv").files
    return [image for _, image in decoded(outcome.output)], {span.label for span in outcome.hidden}


@pytest.mark.parametrize("kind", ["text", "tattoos"])
def test_a_moving_mark_is_covered_through_missed_checks_and_its_wearer_stays(job, perception, tmp_path, kind):
    images, masks = zip(*(inked(2 * index) for index in range(21)), strict=True)
    images[10][:8, :8] = 0  # the one frame in which the detector sees it

    def find(image):
        return [PERSON, *([mark_in(image, kind)] if image[:8, :8].mean() < 20 else [])]

    outputs, labels = filtered(job(kind, perception=seeing(perception, find)), images, tmp_path)
    assert labels == {kind}
    assert max(map(shown, outputs, images, masks, strict=False)) < LEAK
    assert min(shown(output, image, FACE) for output, image in zip(outputs, images, strict=True)) > 0.95


def test_a_tattoo_in_a_photo_becomes_skin_and_nothing_else_changes():
    (image, mask), rules = inked(), Rules(frozenset({"tattoos"}))
    cover = cover_of_photo([PERSON, mark_in(image, "tattoos")], rules.policy_in(None), image)
    output = Painter(rules, SCENE.size).paint(image, cover)
    blue, green, red = cv2.mean(output, mask)[:3]
    assert (cover.labels, blue < green < red) == ({"tattoos"}, True)
    assert shown(output, image, mask) < LEAK
    far = cv2.dilate(mask, np.ones((45, 45))) == 0
    assert np.array_equal(output[far], image[far])


def test_real_writing_in_a_photo_is_covered_or_withheld(job, tmp_path):
    image, mask = SCENE.frame_at(ALONE_S), np.zeros_like(PRESENTER)
    x = LEFT + WIDTH // 2 - 70
    image[295:340, x : x + 140], mask[305:332, x + 5 : x + 135] = 240, 255
    cv2.putText(image, "PIN 4821", (x + 8, 327), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (0, 0, 0), 2, cv2.LINE_AA)
    cv2.imwrite(str(source := tmp_path / "in.png"), image)
    output = cv2.imread(str(job("text").run(source, tmp_path / "a.png").files[0].output))
    assert shown(output, image, mask) < LEAK
    assert shown(output, image, FACE) == 1
    assert job(withhold=frozenset({"text"})).run(source, tmp_path / "b.png").files[0].reason == "text"


def with_screen(page):
    image = SCENE.frame_at(ALONE_S)
    x, y, width, height = cv2.boundingRect(box_mask(GLASS, SCENE.size))
    image[y : y + height, x : x + width] = cv2.resize(page, (width, height), interpolation=cv2.INTER_AREA)
    return image


@pytest.fixture(scope="module")
def judging(perception):
    """The real judge of content, on a screen whose place is given."""

    class Script:
        def segment(self, image_bgr, **options):
            return [PERSON, Instance.boxed("tv", 0.95, GLASS)]

    scripted = Perception(matte=perception.matte, segmenter=Script, rooms=perception.rooms)
    scripted.specialists = perception.specialists
    return scripted


@pytest.mark.parametrize(("page", "is_private"), [(CAT, False), (source_code(), True)])
def test_a_screen_in_a_photo_goes_by_its_content(job, judging, tmp_path, page, is_private):
    cv2.imwrite(str(source := tmp_path / "in.png"), image := with_screen(page))
    job("code screens", perception=judging).run(source, tmp_path / "a.png")
    left = shown(cv2.imread(str(tmp_path / "a.png")), image, box_mask(GLASS, SCENE.size))
    assert left < LEAK if is_private else left == 1
    report = job(withhold=frozenset({"code screens"}), perception=judging).run(source, tmp_path / "b.png")
    assert (report.files[0].status is Status.WITHHELD) == is_private


def test_code_that_shows_only_between_key_frames_is_judged(job, judging, tmp_path):
    cat, code, glass = with_screen(CAT), with_screen(source_code()), box_mask(GLASS, SCENE.size)
    images = [cat] * 14 + [code] * 2 + [cat] * 5
    outputs, labels = filtered(job("code screens", perception=judging), images, tmp_path)
    assert "code screens" in labels
    assert max(shown(output, code, glass) for output in outputs[14:16]) < LEAK
    assert shown(outputs[0], cat, glass) > 0.9


def test_content_that_changes_faster_than_the_checks_is_covered(job, perception, tmp_path):
    noise = np.random.default_rng(1).integers(0, 255, (21, 9, 12, 3), np.uint8)
    images, glass = [with_screen(cv2.resize(one, (512, 360))) for one in noise], box_mask(GLASS, SCENE.size)
    checked = []

    def find(image):
        checked.append(min(range(len(images)), key=lambda at: cv2.norm(images[at], image, cv2.NORM_L1)))
        return [PERSON, Instance.boxed("tv", 0.95, GLASS)]

    outputs, labels = filtered(job("code screens", perception=seeing(perception, find)), images, tmp_path)
    unchecked = set(range(len(images))) - set(checked)
    assert (labels, len(unchecked) > 5) == ({"unjudged screens"}, True)
    assert max(shown(outputs[at], images[at], glass) for at in unchecked) < LEAK

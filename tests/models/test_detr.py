import cv2
import numpy as np
import pytest

from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.detr_input import input_size

PIXELS = 640 * 352


@pytest.fixture(scope="module")
def segmenter(store):
    return DetrSegmenter(store)


def best(found, label):
    return max(found, key=lambda instance: instance.score_as([label]))


def chance_at(instance, x, y):
    x0, y0, x1, y1 = instance.mask_box
    rows, columns = instance.mask.shape
    return instance.mask[int((y - y0) / (y1 - y0) * rows), int((x - x0) / (x1 - x0) * columns)] / 255


@pytest.mark.parametrize(("photo", "label"), [("astronaut", "person"), ("coffee", "cup"), ("chelsea", "cat")])
@pytest.mark.parametrize("pixels", [320 * 320, PIXELS])
def test_finds_the_subject(segmenter, photos, photo, label, pixels):
    found = segmenter.segment(photos[photo], pixels=pixels)
    assert best(found, label).score_as([label]) > 0.8
    for instance in found:
        assert set(instance.scores) <= set(COCO_LABELS)
        assert 0 <= instance.box.x0 <= instance.box.x1 <= 1
        assert 0 <= instance.box.y0 <= instance.box.y1 <= 1
        assert instance.mask.dtype == np.uint8


def test_a_mask_follows_the_person_not_the_box(segmenter, photos):
    person = best(segmenter.segment(photos["astronaut"], pixels=PIXELS), "person")
    face, chest, beside_head = (0.44, 0.23), (0.35, 0.6), (0.13, 0.12)
    assert person.box.x0 < beside_head[0]
    assert person.box.y0 < beside_head[1]
    assert chance_at(person, *face) > 0.9
    assert chance_at(person, *chest) > 0.9
    assert chance_at(person, *beside_head) < 0.1


def test_boxes_are_shares_of_the_picture_at_a_large_size_too(segmenter, photos):
    frame = np.full((720, 1280, 3), 128, np.uint8)
    frame[360:, 800:1160] = cv2.resize(photos["astronaut"], (360, 360))
    box = best(segmenter.segment(frame, pixels=1066 * 600), "person").box
    assert box == pytest.approx((0.63, 0.52, 0.83, 1.0), abs=0.05)


def test_only_the_labels_asked_for_get_masks(segmenter, photos):
    found = segmenter.segment(photos["coffee"], pixels=320 * 320, masks_for={"cup"})
    assert best(found, "cup").mask.size > 1
    spoon = best(found, "spoon")
    assert spoon.mask.tolist() == [[255]]
    assert spoon.mask_box == spoon.box


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (37, 53)])
def test_takes_any_shape(segmenter, shape):
    found = segmenter.segment(np.zeros((*shape, 3), np.uint8)[::-1], pixels=96 * 96)
    assert all(np.isfinite(instance.mask_box).all() for instance in found)


@pytest.mark.parametrize(
    "image", [np.zeros((0, 9, 3), np.uint8), np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3))]
)
def test_refuses_what_is_no_picture(segmenter, image):
    with pytest.raises(ValueError, match=r"picture|uint8"):
        segmenter.segment(image, pixels=PIXELS)


@pytest.mark.parametrize(
    ("shape", "size"), [((720, 1280), (640, 352)), ((1280, 720), (352, 640)), ((50, 50), (480, 480))]
)
def test_input_size_keeps_the_shape(shape, size):
    assert input_size(np.zeros((*shape, 3), np.uint8), PIXELS) == size

"""What the app relies on, asked of every segmenter and every room recogniser that a user can choose."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from shroudcam.app.model_choice import ModelChoice
from shroudcam.filters.findings import CORE
from shroudcam.values import NO_ROOM
from tests.models.coloured_things import BLUE, GREEN, RED, covered
from tests.models.rfdetr_file import write_rfdetr_file
from tests.models.room_file import write_room_file

pytestmark = pytest.mark.filterwarnings("ignore:torch.meshgrid")  # in Detectron2

PIXELS = 256 * 256
ODD_SHAPES = [(1, 1), (3, 900), (900, 3), (37, 53)]
NO_PICTURES = [np.zeros((0, 9, 3), np.uint8), np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3))]


def detectron2_checkpoint(folder):
    pytest.importorskip("detectron2", reason="Detectron2 is not installed")
    from tests.models.detectron2_file import write_checkpoint

    return write_checkpoint(folder / "model.pth")


SEGMENTERS = {
    "detr": lambda folder: "detr",
    "rfdetr": lambda folder: write_rfdetr_file(folder / "model.onnx"),
    "rfdetr with own classes": lambda folder: write_rfdetr_file(folder / "model.onnx", ["Cup", "Name_Badge"]),
    "detectron2": detectron2_checkpoint,
}
ROOM_RECOGNISERS = {
    "siglip": lambda folder: "siglip",
    "trained": lambda folder: write_room_file(folder / "rooms.onnx"),
}


@pytest.fixture(scope="module", params=SEGMENTERS)
def segmenter(request, tmp_path_factory, store):
    choice = ModelChoice(segmenter=SEGMENTERS[request.param](tmp_path_factory.mktemp("segmenter")))
    segmenter = choice.load_segmenter(store)
    assert segmenter.labels == choice.labels  # profiles are checked before anything loads
    return segmenter


@pytest.fixture(scope="module", params=ROOM_RECOGNISERS)
def recogniser(request, tmp_path_factory, store):
    choice = ModelChoice(rooms=ROOM_RECOGNISERS[request.param](tmp_path_factory.mktemp("rooms")))
    recogniser = choice.load_rooms(store)
    assert tuple(room for room in recogniser.rooms if room != NO_ROOM) == choice.room_names
    return recogniser


@pytest.fixture(scope="module")
def cup(photos):
    """A real cup for trained models, filled with the red that the made-up ones look for."""
    return read_only(cv2.ellipse(photos["coffee"].copy(), (288, 135), (95, 75), 0, 0, 360, RED, -1))


@pytest.fixture(scope="module")
def found(segmenter, cup):
    return segmenter.segment(cup, pixels=PIXELS)


def read_only(image):
    """Other threads read the same frame, so writing to it must fail."""
    image.flags.writeable = False
    return image


def described(instances):
    return [(item.scores, item.box, item.mask_box, item.mask.tobytes()) for item in instances]


def assert_sound(instances, labels):
    assert [item.score for item in instances] == sorted((item.score for item in instances), reverse=True)
    for item in instances:
        assert item.scores.keys() <= set(labels)
        assert all(type(number) is float for number in (*item.scores.values(), *item.box, *item.mask_box))
        assert 0 < min(item.scores.values()) <= item.score <= item.score_as(labels) <= 1 + 1e-6
        assert all(item.score_as([label]) == score for label, score in item.scores.items())
        assert 0 <= item.box.x0 <= item.box.x1 <= 1
        assert 0 <= item.box.y0 <= item.box.y1 <= 1
        assert (item.mask.dtype, item.mask.ndim) == (np.uint8, 2)
        assert item.mask_box.shared_area(item.box) == pytest.approx(item.box.area)


def assert_probabilities(chances, rooms):
    assert tuple(chances) == rooms
    assert all(isinstance(chance, float) and 0 <= chance <= 1 for chance in chances.values())
    assert sum(chances.values()) == pytest.approx(1, abs=1e-5)


class TestSegmenter:
    def test_labels_are_plain_distinct_names(self, segmenter):
        assert segmenter.labels == tuple(dict.fromkeys(name.strip().lower() for name in segmenter.labels))

    @pytest.mark.parametrize(
        ("shape", "left", "top", "zoom"),
        [((480, 854), 250, 70, 1), ((1001, 601), 0, 600, 1), ((2160, 3840), 0, 100, 5)],
        ids=["480p", "portrait", "4K"],
    )
    def test_finds_and_covers_a_thing_where_it_is(self, segmenter, cup, shape, left, top, zoom):
        image = np.full((*shape, 3), 128, np.uint8)
        image[top : top + 400 * zoom, left : left + 600 * zoom] = cv2.resize(cup, None, fx=zoom, fy=zoom)
        found = segmenter.segment(read_only(image), pixels=PIXELS, masks_for={"cup"})
        assert_sound(found, segmenter.labels)

        small = cv2.resize(image, (256, 256), interpolation=cv2.INTER_NEAREST)
        inside, backdrop = ((small == colour).all(axis=2) for colour in (RED, 128))
        best = max(found, key=lambda item: item.score_as(["cup"]))
        assert (best.label, best.score > 0.5) == ("cup", True)
        assert best.box.cut_from(inside).mean() > 0.15
        assert covered(found, ["cup"], small)[inside].mean() > 0.97
        assert not covered(found, ["cup"], small, cut=CORE)[backdrop].any()

    def test_only_what_is_asked_for_need_be_outlined(self, segmenter, cup, found):
        assert any(item.mask.min() < CORE < item.mask.max() for item in found)
        boxed = segmenter.segment(cup, pixels=PIXELS, masks_for=())
        assert [(item.scores, item.box) for item in boxed] == [(item.scores, item.box) for item in found]
        assert all(item.mask_box == item.box and item.mask.min() == 255 for item in boxed)

    def test_answers_the_same_again_from_any_thread_and_any_memory_layout(self, segmenter, cup, found):
        view = cup[:, ::-1, ::-1].copy()[:, ::-1, ::-1]
        with ThreadPoolExecutor(2) as pool:
            answers = list(pool.map(lambda image: segmenter.segment(image, pixels=PIXELS), [cup, view]))
        assert [described(answer) for answer in answers] == [described(found)] * 2

    @pytest.mark.parametrize("shape", ODD_SHAPES, ids=str)
    def test_takes_any_shape(self, segmenter, shape):
        image = read_only(np.full((*shape, 3), RED, np.uint8))
        assert_sound(segmenter.segment(image, pixels=64 * 64), segmenter.labels)

    def test_refuses_what_is_no_picture(self, segmenter):
        for image in NO_PICTURES:
            with pytest.raises(ValueError, match=r"picture|uint8"):
                segmenter.segment(image, pixels=PIXELS)


class TestRoomRecogniser:
    def test_rooms_are_plain_distinct_names(self, recogniser):
        assert recogniser.rooms == tuple(dict.fromkeys(name.strip().lower() for name in recogniser.rooms))

    @pytest.mark.parametrize("shape", [(1, 1), (901, 3), (2160, 3840)], ids=str)
    def test_gives_probabilities_for_any_shape(self, recogniser, cup, shape):
        image = read_only(cv2.resize(cup, shape[::-1]))
        assert_probabilities(recogniser.recognise(image), recogniser.rooms)

    def test_who_is_painted_out_makes_no_difference(self, recogniser, cup):
        people = np.zeros((30, 40), np.uint8)
        people[10:, 10:30] = 255
        one, other = (
            read_only(cv2.rectangle(cup.copy(), (160, 150), (440, 400), shirt, -1)) for shirt in (GREEN, BLUE)
        )
        chances = recogniser.recognise(one, read_only(people))
        assert_probabilities(chances, recogniser.rooms)
        assert recogniser.recognise(other, people) == chances
        assert recogniser.recognise(other) != chances

    def test_copes_when_people_fill_the_picture(self, recogniser, cup):
        assert_probabilities(recogniser.recognise(cup, np.full((1, 1), 255, np.uint8)), recogniser.rooms)

    def test_refuses_what_is_no_picture(self, recogniser):
        for image in NO_PICTURES:
            with pytest.raises(ValueError, match="uint8"):
                recogniser.recognise(image)

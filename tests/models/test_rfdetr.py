import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from shroudcam.filters.findings import CORE
from shroudcam.filters.rules import SCREEN_LABELS
from shroudcam.models.class_names import names_file
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.errors import ModelError, ModelOutputError
from shroudcam.models.rfdetr import RfDetrSegmenter, labels_of, network_input
from shroudcam.models.rfdetr_export import read_export
from shroudcam.values import WHOLE_FRAME
from tests.models.coloured_things import BLUE, GREEN, RED, covered, painted, place_of
from tests.models.rfdetr_file import write_rfdetr_file
from tests.models.room_file import write_room_file

PIXELS = 640 * 352
IMAGE = painted()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def found_by(path):
    return RfDetrSegmenter(path).segment(IMAGE, pixels=PIXELS)


def edit(path, change):
    model = onnx.load(path)
    change(model.graph)
    onnx.save(model, path)


def last_node(graph, output):
    return next(node for node in graph.node if node.output == [output])


def multiply(path, output, factor):
    def change(graph):
        last_node(graph, output).output[0] = "before"
        graph.initializer.append(numpy_helper.from_array(np.float32(factor), "factor"))
        graph.node.append(onnx.helper.make_node("Mul", ["before", "factor"], [output]))

    edit(path, change)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"half": True},
        {"shape": (1, 3, 144, 240)},
        {"shape": (2, 3, 192, 192)},
        {"shape": ("batch", 3, "height", "width")},
        {"metadata": False, "masks": "4647", "declares_outputs": False},
        {"declares_outputs": False},
    ],
    ids=str,
)
def test_covers_each_thing_and_little_else(path, options):
    found = found_by(write_rfdetr_file(path, **options))
    assert labels_of(path) == COCO_LABELS
    assert [item.label for item in found] == ["cup", "person", "tv"]
    assert [item.score for item in found] == pytest.approx([0.95, 0.9, 0.8], abs=1e-3)
    assert found[0].box == pytest.approx((0.12, 0.15, 0.28, 0.45), abs=0.01)
    for item, colour in zip(found, (RED, GREEN, BLUE), strict=True):
        thing, cover = place_of(colour, IMAGE), covered([item], [item.label], IMAGE)
        assert cover[thing].mean() > 0.97
        assert cover.sum() < 1.2 * thing.sum()
        assert covered([item], [item.label], IMAGE, cut=CORE)[thing].mean() > 0.9


def test_an_open_size_follows_the_pixels_in_whole_patches(path):
    export = read_export(write_rfdetr_file(path, shape=(1, 3, "height", "width")))
    shapes = [network_input(IMAGE, export, pixels).shape[2:] for pixels in (1, PIXELS, 1066 * 600)]
    assert shapes == [(12, 12), (480, 480), (804, 804)]


def test_independent_scores_keep_their_values_and_never_add_past_one(path):
    screen = found_by(write_rfdetr_file(path))[2].placed(WHOLE_FRAME)
    assert screen.score_as(["laptop"]) == pytest.approx(0.7)
    assert screen.score_as(SCREEN_LABELS) == pytest.approx(1 - 0.2 * 0.3)


def test_faint_things_are_kept_for_low_thresholds(path):
    finds = ({"cup": 0.051}, {"tv": 0.03, "laptop": 0.03}, {"book": 0.04})
    assert [set(item.scores) for item in found_by(write_rfdetr_file(path, finds=finds))] == [
        {"cup"},
        {"tv", "laptop"},
    ]


def test_a_mask_that_misses_its_thing_gives_way_to_the_box(path):
    cup = found_by(write_rfdetr_file(path, mask_gain=0.0))[0]
    assert covered([cup], ["cup"], IMAGE)[place_of(RED, IMAGE)].mean() > 0.99


def test_the_haze_of_an_unsure_mask_stays_near_its_thing(path):
    cover = covered(found_by(write_rfdetr_file(path, mask_gain=2.0)), ["cup"], IMAGE)
    assert cover[place_of(RED, IMAGE)].all()
    assert cover.mean() < 0.15


def test_without_masks_things_fill_their_boxes_and_people_are_left_to_another_model(path):
    found = found_by(write_rfdetr_file(path, masks=None))
    assert [(item.label, item.mask.tolist()) for item in found] == [("cup", [[255]]), ("tv", [[255]])]
    assert set(COCO_LABELS) - set(labels_of(path)) == {"person"}


def test_own_classes_come_from_the_metadata(path):
    found = found_by(write_rfdetr_file(path, ["Name_Badge", "Person", "tvmonitor", "Key"]))
    assert labels_of(path) == ("name badge", "person", "tv", "key")
    assert [item.label for item in found] == ["name badge", "person", "tv"]


@pytest.mark.parametrize("metadata", [False, {"class_id_to_name": dict(enumerate(COCO_LABELS))}])
def test_unnamed_classes_must_be_listed_to_the_last_column(path, metadata):
    write_rfdetr_file(path, ["a", "b", "c"], metadata=metadata)
    with pytest.raises(ModelError, match=r"does not name them\. Write 4 lines in .*model\.classes\.txt"):
        labels_of(path)
    names_file(path).write_text("badge\nkey\nletter\n")
    with pytest.raises(ModelError, match="lists 3"):
        labels_of(path)
    names_file(path).write_text("-\nkey\nKey\nletter\n")
    assert labels_of(path) == ("key", "letter")
    assert [item.box.x0 > 0.4 for item in found_by(path) if item.label == "key"] == [True, True]


def test_unnamed_classes_never_pass_for_coco_when_the_file_does_not_count_them(path):
    write_rfdetr_file(path, ["a", "b", "c"], metadata=False, declares_outputs=False)
    with pytest.raises(ModelError, match="Write 4 lines"):
        RfDetrSegmenter(path)


def test_a_replaced_file_is_read_again(path):
    assert labels_of(write_rfdetr_file(path, ["badge"])) == ("badge",)
    assert labels_of(write_rfdetr_file(path, ["key", "letter"])) == ("key", "letter")


def unknown_operator(graph):
    last_node(graph, "dets").op_type = "Unheard"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "cannot be read"),
        (lambda path: path.write_bytes(b""), "should have the outputs dets and labels, and has none"),
        (lambda path: path.write_bytes(path.read_bytes()[:900]), "not a whole ONNX file"),
        (lambda path: path.write_text("version https://git-lfs"), "not a whole ONNX file"),
        (write_room_file, "and has chances"),
        (lambda path: write_rfdetr_file(path, shape=(1, 192, 192, 3)), "batch × 3 × height × width"),
        (lambda path: write_rfdetr_file(path, metadata={"stds": [1, 0, 1]}), r"rfdetr_inference\.stds"),
        (lambda path: write_rfdetr_file(path, ["person"], masks=None), "finds only people"),
        (lambda path: edit(path, unknown_operator), "cannot be loaded"),
    ],
)
def test_any_other_file_is_refused_with_the_cause(path, spoil, cause):
    spoil(write_rfdetr_file(path))
    with pytest.raises(ModelError, match=rf"model\.onnx .*{cause}"):
        RfDetrSegmenter(path)


def test_boxes_in_pixels_are_refused(path):
    multiply(write_rfdetr_file(path), "dets", 192)
    with pytest.raises(ModelError, match="shares of the picture"):
        found_by(path)


@pytest.mark.parametrize("output", ["dets", "labels", "masks"])
def test_an_answer_that_is_no_number_is_an_error(path, output):
    multiply(write_rfdetr_file(path), output, np.nan)
    with pytest.raises(ModelOutputError):
        found_by(path)

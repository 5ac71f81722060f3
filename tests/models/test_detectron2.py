"""Prove the segmenter against Detectron2's own predictor: install Detectron2, and run this file with -s."""

import hashlib
import pickle
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

pytest.importorskip("detectron2", reason="Detectron2 is not installed")

import torch
from detectron2.config import get_cfg
from detectron2.engine import DefaultPredictor, SimpleTrainer
from detectron2.solver import build_lr_scheduler, build_optimizer

from shroudcam.filters.findings import CORE, FRINGE
from shroudcam.filters.grid import likelihood
from shroudcam.filters.rules import SCREEN_LABELS
from shroudcam.models import downloads
from shroudcam.models.class_names import names_file
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.detectron2_model import ZOO_CONFIG, zoo_config
from shroudcam.models.detectron2_segmenter import Detectron2Segmenter
from shroudcam.models.errors import ModelError, ModelOutputError, ModelUnavailableError
from shroudcam.models.store import ModelStore
from shroudcam.values import size_of
from tests.models.coloured_things import BLUE, GREEN, RED, covered, painted, place_of
from tests.models.detectron2_file import write_checkpoint
from tests.models.test_detectron2_checkpoint import Touch

pytestmark = pytest.mark.filterwarnings("ignore:torch.meshgrid")

SMALL = painted(320, 180)
SMALL_PIXELS = 320 * 180


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return write_checkpoint(tmp_path_factory.mktemp("coco") / "model_final.pth")


@pytest.fixture(scope="module")
def weights(checkpoint):
    return torch.load(checkpoint)["model"]


@pytest.fixture(scope="module")
def segmenter(checkpoint, store):
    return Detectron2Segmenter(checkpoint, store)


@pytest.fixture(scope="module")
def expected(segmenter):
    return summary(segmenter)


@pytest.fixture
def path(tmp_path):
    yield tmp_path / "model.pth"
    for large in tmp_path.glob("*.p[kt][lh]"):
        large.unlink()


def summary(segmenter):
    found = segmenter.segment(SMALL, pixels=SMALL_PIXELS, masks_for=())
    assert found
    return [(item.label, pytest.approx((item.score, *item.box), abs=1e-3)) for item in found]


def assert_finds(segmenter, expected):
    found = segmenter.segment(SMALL, pixels=SMALL_PIXELS, masks_for=())
    assert [(item.label, (item.score, *item.box)) for item in found] == expected


def test_agrees_with_the_default_predictor(checkpoint, segmenter):
    image, config = painted(1280, 720), get_cfg()
    config.merge_from_file(str(files("detectron2") / "model_zoo" / "configs" / ZOO_CONFIG))
    config.MODEL.DEVICE, config.TEST.DETECTIONS_PER_IMAGE = "cpu", -1
    config.MODEL.WEIGHTS, config.INPUT.MIN_SIZE_TEST = str(checkpoint), 360
    theirs = DefaultPredictor(config)(image)["instances"]
    ours = segmenter.segment(image, pixels=640 * 360)

    assert len(ours) > 20
    assert [item.label for item in ours] == [COCO_LABELS[kind] for kind in theirs.pred_classes]
    scores = np.abs([item.score for item in ours] - theirs.scores.numpy()).max()
    corners = np.multiply([item.box for item in ours], size_of(image) * 2)
    boxes = np.abs(corners - theirs.pred_boxes.tensor.numpy()).max()
    overlaps, uncovered = [], 0
    for item, mask in zip(ours, theirs.pred_masks.numpy(), strict=True):
        odds = likelihood(item, size_of(image))
        uncovered += np.sum(mask & (odds <= FRINGE))
        if item.mask.size > 1:
            overlaps.append(np.sum(mask & (odds > CORE)) / np.sum(mask | (odds > CORE)))
    print(f"\n{len(ours)} detections: scores {scores:.1e}, boxes {boxes:.1e} px, {uncovered} px uncovered")
    print(f"{len(overlaps)} masks: IoU mean {np.mean(overlaps):.3f}, least {min(overlaps):.3f}")
    assert scores < 1e-4
    assert boxes < 0.01
    assert min(overlaps) > 0.9
    assert not uncovered


def test_covers_each_thing_and_adds_up_the_kinds_of_screen(segmenter):
    image = painted()
    found = segmenter.segment(image, pixels=640 * 352)
    for colour, labels in ((RED, ["cup"]), (GREEN, ["person"]), (BLUE, SCREEN_LABELS)):
        thing, cover = place_of(colour, image), covered(found, labels, image)
        assert cover[thing].mean() > 0.98
        assert cover.sum() < 1.6 * thing.sum()
    screen = max(found, key=lambda item: item.score_as(SCREEN_LABELS))
    assert screen.score < 0.7 < screen.score_as(SCREEN_LABELS)
    assert min(item.score for item in found) < 0.1


def test_the_zoo_comes_through_the_store(weights, expected, path, monkeypatch):
    arrays = {name: tensor.numpy() for name, tensor in weights.items()}
    arrays["proposal_generator.anchor_generator.cell_anchors.0"] = np.zeros((3, 4))  # as old files have
    content = pickle.dumps({"model": arrays, "__author__": "Detectron2 Model Zoo"})
    zoo = replace(
        downloads.MASK_RCNN_WEIGHTS, size_bytes=len(content), sha256=hashlib.sha256(content).hexdigest()
    )
    monkeypatch.setattr(downloads, "MASK_RCNN_WEIGHTS", zoo)
    monkeypatch.setenv("SHROUDCAM_CACHE", str(path.parent / "cache"))
    offline = ModelStore(path.parent)
    with pytest.raises(ModelUnavailableError, match="is missing in"):
        Detectron2Segmenter(None, offline)
    path.with_name(zoo.filename).write_bytes(content)
    assert_finds(Detectron2Segmenter(None, offline), expected)


@pytest.mark.filterwarnings("ignore:pkg_resources")
def test_the_pinned_address_is_the_zoos():
    zoo = pytest.importorskip("detectron2.model_zoo", reason="it needs pkg_resources")
    assert downloads.MASK_RCNN_WEIGHTS.source.url == zoo.get_checkpoint_url(ZOO_CONFIG)


def test_a_training_run_is_read_with_its_own_settings(weights, expected, path, store):
    config, layer = zoo_config(len(COCO_LABELS)), torch.nn.Linear(1, 1)
    config.INPUT.FORMAT, config.MODEL.PIXEL_MEAN = "RGB", config.MODEL.PIXEL_MEAN[::-1]
    path.with_name("config.yaml").write_text(config.dump())
    optimiser = build_optimizer(config, layer)
    state = {"trainer": SimpleTrainer(layer, [], optimiser).state_dict(), "iteration": 9}
    state["scheduler"] = build_lr_scheduler(config, optimiser).state_dict()
    first = "backbone.bottom_up.stem.conv1.weight"
    torch.save({"model": weights | {first: weights[first].flip(1)}, **state}, path)
    assert_finds(Detectron2Segmenter(path, store), expected)


def test_own_classes_must_be_named(path, store):
    write_checkpoint(path, ("a", "b", "c"))
    with pytest.raises(ModelError, match=r"has 3 classes.*model\.classes\.txt"):
        Detectron2Segmenter(path, store)
    names_file(path).write_text("Name Badge\n-\nKey\n")
    segmenter, image = Detectron2Segmenter(path, store), painted()
    found = segmenter.segment(image, pixels=480 * 270)
    assert segmenter.labels == ("name badge", "key")
    assert {item.label for item in found} == {"name badge", "key"}
    assert covered(found, ["key"], image)[place_of(BLUE, image)].mean() > 0.9
    assert not covered(found, segmenter.labels, image)[place_of(GREEN, image)].any()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda w: {name: w[name] for name in w if "mask_head" not in name}, r"lacks roi_heads\.mask_head"),
        (lambda w: {name: w[name] for name in w if "stem" in name}, r"lacks roi_heads\.box_predictor"),
        (lambda w: w | {"backbone.bottom_up.res4.22.conv1.weight": torch.ones(1)}, r"also has .*res4\.22"),
        (lambda w: w | {"backbone.fpn_output2.bias": torch.ones(9)}, r"shape \(9,\), not \(256,\)"),
    ],
    ids=["no masks", "a backbone", "deeper", "wider"],
)
def test_a_checkpoint_that_does_not_fit_is_refused(weights, path, store, spoil, cause):
    torch.save({"model": spoil(weights)}, path)
    with pytest.raises(ModelError, match=f"not a Mask R-CNN R50-FPN.*{cause}"):
        Detectron2Segmenter(path, store)


def test_nothing_in_a_checkpoint_or_its_settings_is_run(checkpoint, path, store):
    touched = path.with_name("touched")
    torch.save({"model": {}, "extra": Touch(touched)}, path)
    with pytest.raises(ModelError, match="could run code"):
        Detectron2Segmenter(path, store)
    path.write_bytes(checkpoint.read_bytes())
    path.with_name("config.yaml").write_text(f"MODEL: !!python/object/apply:os.mkdir ['{touched}']")
    with pytest.raises(ModelError, match=r"config\.yaml cannot be used"):
        Detectron2Segmenter(path, store)
    assert not touched.exists()


@pytest.mark.parametrize("layer", ["stem.conv1", "rpn_head.conv", "box_head.fc1", "mask_head.mask_fcn1"])
def test_an_overflow_is_an_error_not_an_empty_room(weights, path, store, layer):
    name = next(name for name in weights if name.endswith(f"{layer}.weight"))
    torch.save(weights | {name: weights[name].sign() * 3e38}, path)
    with pytest.raises(ModelOutputError):
        Detectron2Segmenter(path, store).segment(SMALL, pixels=SMALL_PIXELS)


@pytest.mark.skipif(torch.cuda.is_available(), reason="it stands in for CUDA")
def test_a_gpu_that_fails_hands_the_same_picture_to_the_cpu(checkpoint, expected, store, monkeypatch):
    on_gpu = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.nn.Module, "cuda", lambda model: on_gpu.append(model) or model)
    monkeypatch.delenv("SHROUDCAM_GPU", raising=False)
    segmenter = Detectron2Segmenter(checkpoint, store)
    assert_finds(segmenter, expected)
    assert segmenter.device == "CUDA"
    on_gpu[0].backbone = None
    assert_finds(segmenter, expected)
    assert segmenter.device == "CPU"

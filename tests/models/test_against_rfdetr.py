"""Prove the RF-DETR reader against the package that writes its files: install rfdetr, and run this with -s.

The model is RF-DETR-Seg Nano with random weights, so nothing is downloaded.
"""

import cv2
import numpy as np
import PIL.Image
import pytest

pytest.importorskip("rfdetr", reason="the comparison with RF-DETR's own code needs rfdetr")

import rfdetr
import torch
from rfdetr.export._runtime.preprocess import preprocess_to_nchw

from shroudcam.filters.findings import CORE, FRINGE
from shroudcam.filters.grid import likelihood
from shroudcam.models.class_names import plain_name
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.rfdetr import RfDetrSegmenter, labels_of, network_input
from shroudcam.models.rfdetr_export import read_export
from shroudcam.values import size_of

pytestmark = pytest.mark.filterwarnings("ignore")  # the exporter's own

SIDE = 312
OWN_CLASSES = ["Name_Badge", "Key", "Person"]
LEAST_SCORE = 0.05


@pytest.fixture(scope="module", params=[None, OWN_CLASSES], ids=["coco", "own classes"])
def classes(request):
    return request.param


@pytest.fixture(scope="module")
def reference(classes):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    options = {"num_classes": len(classes)} if classes else {}
    reference = rfdetr.RFDETRSegNano(pretrain_weights=None, device="cpu", **options)
    reference.model.class_names = classes
    network = reference.model.model
    with torch.no_grad():  # as it starts out, it finds nothing and never moves a box
        network.class_embed.bias += 3
        network.bbox_embed.layers[-1].weight.normal_(std=0.1)
    return reference


@pytest.fixture(scope="module")
def path(reference, tmp_path_factory):
    return reference.export(output_dir=str(tmp_path_factory.mktemp("export")), verbose=False)


def in_rgb(image_bgr):
    return PIL.Image.fromarray(image_bgr[..., ::-1])


def test_names_the_classes(path, classes):
    assert labels_of(path) == (("name badge", "key", "person") if classes else COCO_LABELS)


@pytest.mark.parametrize("size", [(200, 301), (1280, 720), (3840, 2160)])
def test_prepares_the_same_input(path, photos, size):
    image = cv2.resize(photos["coffee"], size)
    ours, theirs = network_input(image, read_export(path), 1), preprocess_to_nchw(in_rgb(image), SIDE, SIDE)
    print(f"\ninput from {size}: {np.abs(ours - theirs).max():.1e}")
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("size", [(500, 400), (1280, 720)])
def test_finds_what_predict_finds(reference, path, photos, size):
    image = cv2.resize(photos["astronaut"], size)
    theirs = reference.predict(in_rgb(image), threshold=LEAST_SCORE)
    ours = RfDetrSegmenter(path).segment(image, pixels=640 * 352)
    corners = np.multiply([item.box for item in ours], size_of(image) * 2)

    rows = []
    for box, mask, score, name in zip(
        theirs.xyxy, theirs.mask, theirs.confidence, theirs["class_name"], strict=True
    ):
        if name in ("", "__background__"):  # the package also reports the columns that are no class
            continue
        distances = np.abs(corners - box).max(axis=1)
        item = ours[distances.argmin()]
        odds = likelihood(item, size_of(image))
        overlap = (
            np.sum(mask & (odds > CORE)) / np.sum(mask | (odds > CORE)) if item.mask.size > 1 else np.nan
        )
        missed = np.sum(mask & (odds <= FRINGE)) / max(mask.sum(), 1)
        rows.append((abs(item.scores[plain_name(name)] - score), distances.min(), overlap, missed))
    scores, boxes, overlaps, missed = np.transpose(rows)
    print(f"\n{len(rows)} detections at {size}: scores {scores.max():.1e}, boxes {boxes.max():.1e} px")
    print(f"mask IoU {np.nanmean(overlaps):.3f}, least {np.nanmin(overlaps):.3f}, missed {missed.max():.1e}")
    assert len(rows) > 20
    assert 0.05 < theirs.mask.mean() < 0.95
    assert scores.max() < 1e-3
    assert boxes.max() < 0.1
    assert np.nanmin(overlaps) > 0.9
    assert missed.max() < 1e-3

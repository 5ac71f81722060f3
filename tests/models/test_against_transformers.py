"""Prove the graphs against their reference, and print how far they differ.

Install torch, torchvision, transformers and timm, and run this file with `pytest -s`.
"""

import cv2
import numpy as np
import pytest
from skimage import data

from shroudcam.models import dino_graph, downloads, owl_graph, recipes, siglip_graph
from shroudcam.models.detr_graph import DetrGraph
from shroudcam.models.detr_input import detr_inputs
from shroudcam.models.owl import proposals_of
from shroudcam.models.owl_text import Tokenizer, embed
from shroudcam.models.patches import patch_inputs
from shroudcam.models.runtime import Network
from shroudcam.models.siglip import TextEmbedder
from shroudcam.values import Box, Size

WHY = "the comparison with the reference models needs torch, torchvision, transformers and timm"
torch, _, transformers, _ = (
    pytest.importorskip(name, reason=WHY) for name in ("torch", "torchvision", "transformers", "timm")
)

pytestmark = pytest.mark.filterwarnings("ignore")  # the reference's own deprecations

PHOTOS_RGB = (data.coffee(), data.astronaut(), data.chelsea(), data.stereo_motorcycle()[0])
GRID = Size(16, 12)  # not the one they were trained at, so positions must be interpolated


@pytest.fixture(autouse=True)
def _inference():
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with torch.no_grad():
        yield


@pytest.fixture
def reference(store, tmp_path):
    """The model with its makers' settings, and their preparation of a picture that has the right size."""

    def load(kind, weights):
        config = published(transformers.AutoConfig, weights)
        processor = published(transformers.AutoImageProcessor, weights)
        (tmp_path / "model.safetensors").symlink_to(store.downloaded(weights))  # spares a second download
        model, loading = kind.from_pretrained(tmp_path, config=config, output_loading_info=True)
        assert not loading["missing_keys"]

        def values(photo_rgb):
            keep_size = {"do_resize": False, "do_center_crop": False}
            return processor(photo_rgb, **keep_size, return_tensors="pt").pixel_values

        return model.eval(), values

    return load


def published(kind, download):
    return kind.from_pretrained(download.source.repo, revision=download.source.revision)


def photos_at(width, height):
    return [cv2.resize(photo, (width, height), interpolation=cv2.INTER_AREA) for photo in PHOTOS_RGB]


def bgr(photo_rgb):
    return cv2.cvtColor(photo_rgb, cv2.COLOR_RGB2BGR)


def unit(vectors):
    return torch.nn.functional.normalize(vectors, dim=-1).numpy()


def corners(boxes_cxcywh):
    centres, sizes = np.hsplit(np.asarray(boxes_cxcywh), 2)
    return np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)


def differ_at_most(limit, what, ours, theirs):
    assert np.shape(ours) == np.shape(theirs)
    difference = np.abs(np.subtract(ours, theirs)).max()
    print(f"\n{what}: largest difference {difference:.1e}", end="")
    assert difference <= limit


def agree_at_least(limit, what, agreements):
    mean, least = np.mean(agreements), np.min(agreements)
    print(f"\n{what}: mean {mean:.3f}, least {least:.3f}, of {np.size(agreements)}", end="")
    assert mean >= limit


def test_detr(store, reference):
    model, values = reference(transformers.DetrForObjectDetection, downloads.DETR_WEIGHTS)
    inputs = [detr_inputs(bgr(photo), 640 * 352) for photo in PHOTOS_RGB]
    expected = [model(values(one["image_rgb"][0])) for one in inputs]
    logits, boxes = (np.vstack([one[name] for one in expected]) for name in ("logits", "pred_boxes"))

    def run(graph):
        outputs = list(map(Network(graph).run, inputs))
        return (np.vstack([one[name] for one in outputs]) for name in ("logits", "boxes"))

    detr = DetrGraph(store.downloaded(downloads.DETR_WEIGHTS), None)
    our_logits, our_boxes = run(detr.graph.finish(detr.detections))
    differ_at_most(5e-3, "DETR fp32 logits", our_logits, logits)
    differ_at_most(5e-4, "DETR fp32 boxes", our_boxes, boxes)

    # Rounding can hand an object to another query, so detections are paired by label and place.
    ours = confident(*run(store.prepared(recipes.DETR)), 0.3)
    overlaps = [
        max((box.overlap(other) for other_key, other in ours if other_key == key), default=0)
        for key, box in confident(logits, boxes, 0.7)
    ]
    agree_at_least(0.85, "DETR int8 box IoU", overlaps)


def confident(logits, boxes, score):
    """Each detection as its photo and label, and its box."""
    chances = torch.tensor(logits).softmax(-1)[..., :-1].numpy()
    return [
        ((photo, label), Box(*corners(boxes[photo])[query]))
        for photo, query, label in np.argwhere(chances >= score).tolist()
    ]


def test_siglip_image_tower(store, reference):
    model, values = reference(transformers.SiglipModel, downloads.SIGLIP_WEIGHTS)
    photos = photos_at(224, 224)
    expected = np.vstack([unit(model.vision_model(values(photo)).pooler_output) for photo in photos])

    def run(graph):
        network = Network(graph)
        return np.array([network.run({"image_rgb": photo})["embedding"] for photo in photos])

    exact = siglip_graph.image_tower(store.downloaded(downloads.SIGLIP_WEIGHTS), int8=False)
    differ_at_most(1e-4, "SigLIP image fp32", run(exact), expected)
    cosines = np.vecdot(run(store.prepared(recipes.SIGLIP_IMAGE)), expected)
    agree_at_least(0.97, "SigLIP image int8 cosine", cosines)


def test_siglip_text_tower(store, reference):
    model, _ = reference(transformers.SiglipModel, downloads.SIGLIP_WEIGHTS)
    phrases = ["a photo of a bathroom", "A  Café, at night!", "word " * 100]
    tokenizer = transformers.SiglipTokenizer(str(store.downloaded(downloads.SIGLIP_VOCABULARY)))
    tokens = tokenizer(phrases, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
    ours = TextEmbedder.from_store(store)
    np.testing.assert_array_equal(np.vstack([ours.tokens(phrase) for phrase in phrases]), tokens.input_ids)
    expected = unit(model.text_model(tokens.input_ids).pooler_output)
    differ_at_most(1e-4, "SigLIP text fp32", ours(phrases), expected)


def test_dino(store, reference):
    model, values = reference(transformers.Dinov2Model, downloads.DINO_WEIGHTS)
    photos = photos_at(GRID.width * 14, GRID.height * 14)
    expected = np.vstack([unit(model(values(photo)).last_hidden_state) for photo in photos])

    def run(graph):
        network = Network(graph)
        return np.vstack([network.run(patch_inputs(bgr(photo), GRID, 14))["tokens"] for photo in photos])

    exact = dino_graph.dino(store.downloaded(downloads.DINO_WEIGHTS), int8=False)
    differ_at_most(1e-4, "DINOv2 fp32", run(exact), expected)
    agree_at_least(0.95, "DINOv2 int8 cosine", np.vecdot(run(store.prepared(recipes.DINO)), expected))


def test_owl(store, reference):
    weights, vocabulary, merges = map(store.downloaded, downloads.OWL_FILES)
    subjects = ["a coffee cup", "a human face", "a cat", "a motorcycle"]  # one in each photo
    # No "!", which the reference takes for its padding.
    phrases = [*subjects, "Grandma's 2 café-au-lait pillboxes?)", "卒業証書", "word " * 30]
    tokenizer = published(transformers.CLIPTokenizer, downloads.OWL_WEIGHTS)
    tokens = [tokenizer(phrase, max_length=16, truncation=True).input_ids for phrase in phrases]
    tokenize = Tokenizer(vocabulary, merges)
    assert list(map(tokenize, phrases)) == tokens

    model, values = reference(transformers.OwlViTForObjectDetection, downloads.OWL_WEIGHTS)
    photos = photos_at(GRID.width * 32, GRID.height * 32)
    expected = [
        model(torch.tensor([subject]), values(photo), interpolate_pos_encoding=True)
        for photo, subject in zip(photos, tokens, strict=False)
    ]
    logits = [one.logits[0, :, 0].numpy() for one in expected]
    boxes = [corners(one.pred_boxes[0]) for one in expected]
    vectors = embed(owl_graph.text_tower(weights), tokenize, subjects)

    def run(graph):
        network = Network(graph)
        found = [proposals_of(network.run(patch_inputs(bgr(photo), GRID, 32)), GRID) for photo in photos]
        our_logits = [one.logits(vector) for one, vector in zip(found, vectors, strict=True)]
        return our_logits, [one.corners for one in found]

    def best_boxes(logits, boxes):
        return [Box(*places[scores.argmax()]) for scores, places in zip(logits, boxes, strict=True)]

    our_logits, our_boxes = run(owl_graph.image_tower(weights, int8=False))
    differ_at_most(1e-2, "OWL-ViT fp32 logits", our_logits, logits)
    differ_at_most(1e-3, "OWL-ViT fp32 boxes", our_boxes, boxes)
    ours = best_boxes(*run(store.prepared(recipes.OWL_IMAGE)))
    agree_at_least(
        0.85,
        "OWL-ViT int8 best box IoU",
        list(map(Box.overlap, ours, best_boxes(logits, boxes), strict=True)),
    )

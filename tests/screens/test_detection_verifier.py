"""The verifier's thresholds, limit and cache with a stub classifier, and the real classifier on drawings."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from skimage import data

from shroudcam.app.lineup import Lineup
from shroudcam.app.model_choice import ModelChoice
from shroudcam.app.perception import Perception
from shroudcam.app.screens.detection_verifier import DetectionVerifier, VerifierSettings
from shroudcam.app.shared_models import SharedModels
from shroudcam.filters.checks import CheckRequest
from shroudcam.filters.rules import SCREEN_LABELS
from shroudcam.models.screen_classifier import ScreenClassifier
from shroudcam.values import Box, Frame, Instance, ShroudcamError
from tests.screens.test_content import CAT, source_code

IMAGE = np.full((360, 640, 3), 120, np.uint8)
BOX = Box(0.1, 0.1, 0.4, 0.5)
TV = Instance.boxed("tv", 0.9, BOX)
REJECTING_LOGIT = -20.0


def verify_once(instances, logit=REJECTING_LOGIT, labels=SCREEN_LABELS):
    return DetectionVerifier(lambda *_: logit).verify_instances(IMAGE, instances, labels)


def create_perception(instance):
    segmenter = SimpleNamespace(segment=lambda *_, **__: [instance])
    verifier = DetectionVerifier(lambda *_: REJECTING_LOGIT)
    return Perception(matte=Mock(), segmenter=lambda: segmenter, rooms=Mock(), verifier=verifier)


@pytest.fixture(scope="module")
def verifier(store):
    return DetectionVerifier(ScreenClassifier(SharedModels(store).dino).compute_logit)


@pytest.mark.parametrize(("logit", "expected"), [(REJECTING_LOGIT, []), (0.0, [TV]), (math.nan, [TV])])
def test_verifier_drops_screen_only_for_low_logit(logit, expected):
    assert verify_once([TV], logit) == expected


def test_verifier_needs_lower_logit_to_reject_higher_score():
    confident, doubtful = Instance.boxed("tv", 1.0, BOX), Instance.boxed("tv", 0.3, BOX)
    assert verify_once([confident, doubtful], VerifierSettings().rejection_logit - 0.1) == [confident]


def test_verifier_keeps_low_score_just_above_rejection_logit():
    entering = Instance.boxed("cell phone", 0.12, BOX)
    assert verify_once([entering], VerifierSettings().rejection_logit + 0.1) == [entering]


def test_verifier_keeps_other_labels_of_rejected_instance():
    [result] = verify_once([replace(TV, scores={"tv": 0.3, "laptop": 0.3, "book": 0.35})])
    assert (result.scores, result.box) == ({"book": 0.35}, BOX)


def test_verifier_keeps_person_score_of_rejected_instance():
    [result] = verify_once([replace(TV, scores={"cell phone": 0.6, "person": 0.35})])
    assert result.scores == {"person": 0.35}


def test_verifier_skips_classifier_when_no_screen_is_requested():
    compute_logit = Mock()
    assert DetectionVerifier(compute_logit).verify_instances(IMAGE, [TV], frozenset({"cup"})) == [TV]
    compute_logit.assert_not_called()


def test_verifier_keeps_lowest_scores_beyond_crop_limit_until_next_call():
    instances = [Instance.boxed("tv", score, Box(score, 0, score + 0.1, 1)) for score in (0.2, 0.8, 0.5)]
    verifier = DetectionVerifier(lambda *_: REJECTING_LOGIT, VerifierSettings(max_crop_count=2))
    assert verifier.verify_instances(IMAGE, instances, SCREEN_LABELS) == instances[:1]
    assert verifier.verify_instances(IMAGE, instances, SCREEN_LABELS) == []


def test_verifier_classifies_region_again_only_after_pixels_change():
    compute_logit = Mock(side_effect=[REJECTING_LOGIT, 5.0])
    verifier = DetectionVerifier(compute_logit)
    assert verifier.verify_instances(IMAGE, [TV], SCREEN_LABELS) == []
    assert verifier.verify_instances(IMAGE + 2, [TV], SCREEN_LABELS) == []
    changed = cv2.rectangle(IMAGE.copy(), (100, 60), (130, 110), (20, 20, 20), -1)
    assert verifier.verify_instances(changed, [TV], SCREEN_LABELS) == [TV]


def test_verifier_returns_each_threads_own_result():
    verifier = DetectionVerifier(lambda image, _: 5.0 if image[0, 0, 0] else REJECTING_LOGIT)
    with ThreadPoolExecutor(4) as pool:
        images = [IMAGE, np.zeros_like(IMAGE)] * 20
        results = pool.map(lambda image: verifier.verify_instances(image, [TV], SCREEN_LABELS), images)
        assert list(results) == [[TV], []] * 20


@pytest.mark.parametrize("labels", [SCREEN_LABELS, frozenset({"code screens"})])
@pytest.mark.parametrize("options", [{}, {"objects": False, "close_up": Box(0.5, 0.5, 1, 1)}])
def test_examine_removes_rejected_screen(labels, options):
    assert create_perception(TV).examine(CheckRequest(Frame(IMAGE, 0), labels, **options)).instances == []


def test_examine_reports_no_person_from_rejected_close_up():
    perception = create_perception(replace(TV, scores={"cell phone": 0.6, "person": 0.35}))
    request = CheckRequest(Frame(IMAGE, 0), SCREEN_LABELS, objects=False, close_up=Box(0.5, 0.5, 1, 1))
    assert perception.examine(request).instances == []


def test_examine_skips_verifier_for_chosen_segmenter(tmp_path):
    perception = create_perception(TV)
    perception.detectors.lineup = Lineup(ModelChoice(segmenter=str(tmp_path / "own.onnx")))
    perception.detectors.segmenter = Mock(return_value=Mock(segment=Mock(return_value=[TV])))
    assert perception.examine(CheckRequest(Frame(IMAGE, 0), SCREEN_LABELS)).instances == [TV]


def test_examine_reports_nan_score_of_rejected_screen():
    perception = create_perception(replace(TV, scores={"tv": 0.9, "cup": math.nan}))
    with pytest.raises(ShroudcamError, match="not a number"):
        perception.examine(CheckRequest(Frame(IMAGE, 0), SCREEN_LABELS))


# The classifier doubts a full-screen photo, and only DETR's score, 0.99 for this drawing, keeps it.
@pytest.mark.parametrize(
    ("content", "score"),
    [(source_code(), 0.12), (CAT, 0.99), (np.full_like(CAT, 12), 0.12)],
    ids=["code", "photo", "off"],
)
def test_real_classifier_keeps_drawn_monitor(verifier, content, score):
    image = np.full((720, 1280, 3), (190, 200, 205), np.uint8)
    image[560:] = (70, 110, 150)
    for corners in (((370, 106), (910, 500)), ((615, 500), (665, 570)), ((540, 565), (740, 585))):
        cv2.rectangle(image, *corners, (25, 25, 25), -1)
    image[120:480, 384:896] = content
    monitor = Instance.boxed("tv", score, Box(370 / 1280, 106 / 720, 910 / 1280, 500 / 720))
    assert verifier.verify_instances(image, [monitor], SCREEN_LABELS) == [monitor]


@pytest.mark.parametrize(
    ("load_photo", "box"),
    [(data.astronaut, Box(0.25, 0.65, 0.42, 0.84)), (data.coffee, Box(0.28, 0.04, 0.69, 0.76))],
    ids=["badge on clothing", "cup"],
)
def test_real_classifier_rejects_false_phone(verifier, load_photo, box):
    phone = Instance.boxed("cell phone", 0.7, box)
    assert verifier.verify_instances(load_photo()[..., ::-1], [phone], SCREEN_LABELS) == []

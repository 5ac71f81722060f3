"""Recall and false alarms without and with the crop verifier: python -m benchmarks.verifier DATA CACHE"""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.detector import SMALL, covering_score
from shroudcam.app.screens.detection_verifier import DetectionVerifier
from shroudcam.app.shared_models import SharedModels
from shroudcam.filters.rules import SCREEN_LABELS
from shroudcam.models.screen_classifier import ScreenClassifier
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Instance
from training.call_screens import get_screen_boxes, is_screen_free
from training.coco_data import photos
from training.detection_sets import DetectedImage, detect_objects, list_calls, read_call_frames
from training.files import read

THRESHOLDS = (0.12, 0.3, 0.7)
PHONE_PHOTO_COUNT = 40  # of each action


class Sample(NamedTuple):
    detected: DetectedImage
    screens: list[tuple[str, Box]]  # the ground truth, with each screen's label
    is_false_alarm: Callable[[Box], bool]


def is_outside(boxes: list[Box], box: Box) -> bool:
    """Return whether less than half of `box` lies on `boxes`."""
    return sum(map(box.shared_area, boxes)) < box.area / 2


def load_coco(annotations: Path, cache_directory: Path) -> Iterator[Sample]:
    images, annotated = zip(*photos(annotations), strict=True)
    named = ((f"{annotations.parent.name}-{index}", image) for index, image in enumerate(images))
    for detected, truths in zip(detect_objects(named, cache_directory), annotated, strict=True):
        screens = [truth for truth in truths if truth.label in SCREEN_LABELS]
        expected = [(truth.label, truth.box) for truth in screens if not truth.crowd]
        yield Sample(detected, expected, partial(is_outside, [truth.box for truth in screens]))


def load_calls(data_directory: Path, cache_directory: Path) -> Iterator[Sample]:
    frames = read_call_frames(list_calls(data_directory, is_test=True))
    for detected in detect_objects(frames, cache_directory):
        screens = [("screen", box) for box in get_screen_boxes(detected.name)]
        yield Sample(detected, screens, partial(is_screen_free, detected.name))


def load_phone_photos(data_directory: Path, cache_directory: Path) -> Iterator[Sample]:
    """These photos have no phone boxes, so DETR's best phone stands in for one if it scores 0.3."""
    for action in ("phoning", "texting_message"):
        paths = sorted((data_directory / "actions" / action).glob("*.jpg"))[:PHONE_PHOTO_COUNT]
        for detected in detect_objects(((path.stem, read(path)) for path in paths), cache_directory):
            phones = [(item.score_as(["cell phone"]), item.box) for item in detected.instances]
            if phones and max(phones)[0] >= 0.3:
                yield Sample(detected, [(action, max(phones)[1])], lambda _: False)


def compute_counts(samples: list[Sample], results: list[list[Instance]]) -> dict[str, list[int]]:
    """Return each row's count at each of `THRESHOLDS`."""
    scores: dict[str, list[float]] = {}
    for sample, instances in zip(samples, results, strict=True):
        scored = [(item.score_as(SCREEN_LABELS), item.box) for item in instances]
        for label, box in sample.screens:
            for group in ("all", label, *["small"] * (box.area < SMALL)):
                scores.setdefault(f"found: {group}", []).append(covering_score(box, scored))
        false_scores = [score for score, box in scored if sample.is_false_alarm(box)]
        scores.setdefault("images with a false alarm", []).append(max(false_scores, default=0))
        scores.setdefault("false alarms", []).extend(false_scores)
    return {
        row if row == "false alarms" else f"{row} (of {len(values)})": [
            int(np.sum(np.array(values) >= threshold)) for threshold in THRESHOLDS
        ]
        for row, values in sorted(scores.items())
    }


def report_set(name: str, sample_source: Iterable[Sample], classifier: ScreenClassifier) -> None:
    samples, verified, times_ms = list(sample_source), [], []
    for (_, image_bgr, instances), _, _ in samples:
        verifier, start_s = DetectionVerifier(classifier.compute_logit), time.process_time()
        verified.append(verifier.verify_instances(image_bgr, instances, SCREEN_LABELS))
        times_ms.append(1000 * (time.process_time() - start_s))
    print(
        f"\n{name}: CPU time per image, uncached: mean {np.mean(times_ms):.0f} ms, max {max(times_ms):.0f} ms"
    )
    before = compute_counts(samples, [sample.detected.instances for sample in samples])
    for row, counts in compute_counts(samples, verified).items():
        print(f"| {row} |", *(f"{old} → {new} |" for old, new in zip(before[row], counts, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains coco, calls and actions")
    parser.add_argument("cache", type=Path, help="a directory that keeps DETR's detections between runs")
    arguments = parser.parse_args()
    models = SharedModels(ModelStore())
    models.dino()
    classifier = ScreenClassifier(models.dino)
    print("Columns: scores of", *THRESHOLDS)
    for name in ("val/instances.json", "indoor/boxes.json"):
        report_set(f"coco/{name}", load_coco(arguments.data / "coco" / name, arguments.cache), classifier)
    report_set("calls", load_calls(arguments.data, arguments.cache), classifier)
    report_set("phones in use", load_phone_photos(arguments.data, arguments.cache), classifier)


if __name__ == "__main__":
    main()

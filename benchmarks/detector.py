"""What the detector misses and invents, by size and threshold: python -m benchmarks.detector DATA"""

import argparse
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.keeping import kept
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Instance
from training.coco_data import Truth, photos

SIZES = {"320x320": 320 * 320, "640x352": 640 * 352, "1066x600": 1066 * 600}
THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
PADDING = 0.1  # as far as a mask may reach past its box
SMALL = 0.01  # of the picture's area

type Result = tuple[list[Instance], list[Truth]]


@dataclass(frozen=True)
class Group:
    name: str
    kinds: list[Collection[str]]  # the scores of a kind's labels are summed
    counts: Callable[[Box], bool] = lambda box: True


SCREENS = ("tv", "laptop", "cell phone")
EACH_LABEL: list[Collection[str]] = [(label,) for label in COCO_LABELS]
GROUPS = (
    Group("people", [("person",)]),
    Group("people, not small", [("person",)], lambda box: box.area >= SMALL),
    Group("screens", [SCREENS]),
    Group("screens, not small", [SCREENS], lambda box: box.area >= SMALL),
    Group("small objects", EACH_LABEL, lambda box: box.area < SMALL),
    Group("all objects", EACH_LABEL),
)


def padded(box: Box) -> Box:
    """Past the frame too, unlike `Box.grown`."""
    across, down = box.width * PADDING, box.height * PADDING
    return Box(box.x0 - across, box.y0 - down, box.x1 + across, box.y1 + down)


def covering_score(truth: Box, scored: list[tuple[float, Box]]) -> float:
    """The highest threshold at which padded boxes still cover 90% of the true box."""
    xs, ys = np.meshgrid(np.linspace(truth.x0, truth.x1, 20), np.linspace(truth.y0, truth.y1, 20))
    best = np.zeros(xs.shape)
    for score, box in scored:
        x0, y0, x1, y1 = padded(box)
        best = np.maximum(best, score * ((xs >= x0) & (xs <= x1) & (ys >= y0) & (ys <= y1)))
    return float(np.quantile(best, 0.1, method="higher"))


def is_real(box: Box, truths: list[Truth]) -> bool:
    """A second box on a real thing hides nothing more, so it is no false alarm."""
    return sum(box.shared_area(truth.box) for truth in truths) >= box.area / 2


def report(group: Group, results: list[Result]) -> None:
    covering, alarms = [], []
    for photo, (found, truths) in enumerate(results):
        for kind in group.kinds:
            scored = [(score, item.box) for item in found if (score := item.score_as(kind)) >= THRESHOLDS[0]]
            real = [truth for truth in truths if truth.label in kind]
            covering += [covering_score(t.box, scored) for t in real if not t.crowd and group.counts(t.box)]
            alarms += [(score, is_real(box, real), photo) for score, box in scored if group.counts(box)]
    scores, right, where = np.array(alarms).reshape(-1, 3).T
    rows = {
        "recall": [np.mean(np.array(covering) >= cut) for cut in THRESHOLDS],
        "precision": [right[scores >= cut].mean() for cut in THRESHOLDS],
        "photos with a false alarm": [
            len(set(where[(scores >= cut) & (right == 0)])) / len(results) for cut in THRESHOLDS
        ],
    }
    for name, values in rows.items():
        print(f"| {group.name} ({len(covering)}) | {name} |", " | ".join(f"{v:.1%}" for v in values), "|")


def detect(annotations: Path, pixels: int) -> tuple[list[Result], float]:
    segmenter = DetrSegmenter(ModelStore())
    results, times_s = [], []
    for image, truths in photos(annotations):
        start_s = time.process_time()
        results.append((segmenter.segment(image, pixels=pixels, masks_for=()), truths))
        times_s.append(time.process_time() - start_s)
    return results, float(np.median(times_s))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/val and coco/indoor")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--sets", nargs="+", default=["val/instances.json", "indoor/boxes.json"])
    parser.add_argument("--cache", type=Path, help="a folder that keeps the detections between runs")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        results = []
        for name in arguments.sets:
            measure = partial(detect, arguments.data / "coco" / name, SIZES[size])
            found, time_s = kept(arguments.cache, f"{Path(name).parent}-{size}", measure)
            results += found
            print(f"\n{size}, {name}: {len(found)} photos, median {time_s * 1000:.0f} ms of CPU")
        print("\n| Group | Figure |", " | ".join(map(str, THRESHOLDS)), "|")
        print("|---" * (len(THRESHOLDS) + 2) + "|")
        for group in GROUPS:
            report(group, results)


if __name__ == "__main__":
    main()

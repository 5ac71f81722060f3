"""The paper's evaluation: room and object accuracy, without and with each buffer, and their product.

As in the paper, every frame is checked and counts, and the object counts as present in a blank one. The first
two only fill the room buffer. The last column is what `shroudcam filter` covers, with far fewer checks.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.paper_clips import FPS, SPOILED, Labelled, filmed, pasted
from shroudcam.app.files.clips import Clip, covers_of
from shroudcam.app.files.examiner import Examiner
from shroudcam.app.perception import Perception
from shroudcam.filters.buffers import MIN_LOOKS, InstanceBuffer, RoomBuffer
from shroudcam.filters.checks import CheckRequest
from shroudcam.filters.grid import above, blank, grid_for, share
from shroudcam.filters.rules import BASIC_SCORE, OPTIMAL_SCORE, Rules
from shroudcam.media.video_reader import Picture
from shroudcam.models.store import ModelStore
from shroudcam.values import size_of

COVERED_SHARE = 0.95
SETS = {"filmed": filmed, "pasted": pasted}
COLUMNS = ("room", "room, buffered", "object", "object, buffered", "covered by filter")


def judge(labelled: Labelled, examiner: Examiner) -> Iterator[tuple[str, list[bool]]]:
    """Each frame's condition, and whether each of `COLUMNS` got it right."""
    shots, label, size = labelled.shots, labelled.label, size_of(labelled.shots[0].truth)
    clip = Clip(
        lambda: (Picture(one.frame.time_s, 1 / FPS, *[one.frame.image_bgr.view] * 2) for one in shots),
        size,
        None,
    )
    covers = list(covers_of(clip, Rules(frozenset({label})), examiner, lambda _: None))
    rooms, objects = RoomBuffer(), InstanceBuffer()
    for shot, cover in zip(shots, covers, strict=True):
        result = examiner.examine(
            CheckRequest(shot.frame, frozenset({"person"}), room_behind=blank(grid_for(size)))
        )
        rooms.add(result.rooms, shot.frame.time_s)
        on_it = [item for item in result.instances if item.box.overlap(shot.box) > 0.5]
        score = max((item.score_as([label]) for item in on_it), default=0)
        objects.start_check(shot.frame.time_s)
        if any(item.score_as([label]) >= OPTIMAL_SCORE for item in result.instances):
            objects.saw_clearly(label)
        verdicts = [
            max(result.rooms, key=result.rooms.__getitem__) == labelled.room,
            rooms.best[0] == labelled.room,
            score >= OPTIMAL_SCORE,
            score >= (BASIC_SCORE if objects.remembers(label) else OPTIMAL_SCORE),
            share(shot.truth, inside=above(cv2.resize(cover.secret, size), 0)) >= COVERED_SHARE,
        ]
        yield shot.condition, verdicts


def show(name: str, verdicts: list[list[bool]]) -> None:
    means = np.mean(verdicts, axis=0)
    figures = (*means, means[0] * means[2], means[1] * means[3], means[1] * means[4])
    print(name, len(verdicts), *(f"{figure:.3f}" for figure in figures), sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with coco and rooms")
    parser.add_argument("--clips", choices=SETS, default="filmed")
    parser.add_argument("--seed", type=int, default=0, help="picks the photos and the spoiled frames")
    args = parser.parse_args()
    examiner, totals = Examiner(Perception.from_store(ModelStore())), defaultdict(list)
    print("frames", "count", *COLUMNS, "product", "product, buffered", "product, filter", sep=" | ")
    for labelled in SETS[args.clips](args.data, args.seed):
        results = list(judge(labelled, examiner))[MIN_LOOKS - 1 :]
        show(f"{labelled.name}, {labelled.room}, {labelled.label}", [verdicts for _, verdicts in results])
        for condition, verdicts in results:
            totals[condition].append(verdicts)
            totals["all"].append(verdicts)
    for name in dict.fromkeys(("clear", *SPOILED, "all")):
        show(name, totals[name])


if __name__ == "__main__":
    main()

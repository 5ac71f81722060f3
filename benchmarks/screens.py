"""Screens by presence, content and tag: python -m benchmarks.screens DATA CACHE"""

import argparse
import os
import tempfile
import time
from collections import Counter
from collections.abc import Collection
from functools import cache, partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from benchmarks import screens_tags
from benchmarks.detector import Result, covering_score, detect
from benchmarks.keeping import kept, remembering
from benchmarks.screens_views import HARMLESS, View, film, hosts, pages
from shroudcam.app.perception import QUICK_PIXELS
from shroudcam.app.screens.content import ANYTHING
from shroudcam.app.screens.judge import ScreenJudge
from shroudcam.app.screens.key import join, pairing_code
from shroudcam.app.screens.symbol import read_codes
from shroudcam.filters.rules import (
    BASIC_SCORE,
    OPTIMAL_SCORE,
    PERSON,
    SCREEN_CONTENTS,
    SCREEN_LABELS,
    TAGGED_SCREENS,
    UNVOUCHED_SCREENS,
)
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.siglip import ImageEmbedder
from shroudcam.models.store import ModelStore
from shroudcam.values import Instance

GLASS_PX = (160, 560)  # the range of the screens' widths in the 720p picture
_CUTS = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95)


class Bench:
    def __init__(self, data: Path, folder: Path, split: str) -> None:
        self.data, self.folder, self.split, self.store = data, folder, split, ModelStore()
        (folder / "pages").mkdir(parents=True, exist_ok=True)
        self.pages = cache(lambda: pages(data, split, folder / "pages"))
        self.hosts = list(hosts(data, split))
        self.detr = cache(lambda: DetrSegmenter(self.store))
        self.siglip = cache(lambda: ImageEmbedder(self.store))
        self.embed = remembering(lambda image: self.siglip()(image), folder / "embeddings")
        self._segment = remembering(
            lambda image: self.detr().segment(image, pixels=QUICK_PIXELS, masks_for={PERSON, *SCREEN_LABELS}),
            folder / "objects",
        )

    def found_in(self, view: View) -> list[Instance]:
        """Without the other screens in the photo, whose content has no label."""
        found = self._segment(view.image)
        return [i for i in found if i.label == PERSON or i.box.shared_area(view.glass) > view.glass.area / 4]

    def view(self, number: int) -> View:
        width_px = np.exp(np.random.default_rng([1, number]).uniform(*np.log(GLASS_PX)))
        page = cv2.imread(str(self.pages()[number].path))
        return film(page, *self.hosts[number % len(self.hosts)], width_px, number)


def is_detected(view: View, found: list[Instance]) -> bool:
    return covering_score(view.glass, [(i.score_as(SCREEN_LABELS), i.box) for i in found]) >= BASIC_SCORE


def is_hidden(view: View, judged: list[Instance], ticks: Collection[str]) -> bool:
    scored = [(max(item.scores.get(tick, 0) for tick in ticks), item.box) for item in judged]
    return covering_score(view.glass, scored) >= BASIC_SCORE


def is_shown(judged: list[Instance], ticks: Collection[str]) -> bool:
    return all(item.scores.get(tick, 0) < BASIC_SCORE for item in judged for tick in ticks)


def presence(bench: Bench) -> None:
    """Every other photo chooses the cut, and the rest test it."""
    results = []
    for name in ("val/instances.json", "indoor/boxes.json"):
        path = bench.data / "coco" / name
        results += kept(bench.folder, f"{path.parent.name}-640x352", partial(detect, path, QUICK_PIXELS))[0]
    tuning, tested = results[::2], results[bench.split != "tuning" :: 2]

    def mistakes(photos: list[Result], cuts: dict[frozenset[str], float]) -> tuple[int, int]:
        labels = frozenset().union(*cuts)
        said = [any(i.score_as(kind) >= cuts[kind] for i in found for kind in cuts) for found, _ in photos]
        truth = [any(one.label in labels for one in truths) for _, truths in photos]
        return int(np.greater(truth, said).sum()), int(np.greater(said, truth).sum())

    def best(*kinds: frozenset[str]) -> dict[frozenset[str], float]:
        options = (dict(zip(kinds, cuts, strict=True)) for cuts in product(_CUTS, repeat=len(kinds)))
        return min(options, key=lambda cuts: sum(mistakes(tuning, cuts)))

    large, phones = SCREEN_LABELS - {"cell phone"}, frozenset({"cell phone"})
    usual = [{kind: cut} for kind in (large, SCREEN_LABELS) for cut in (BASIC_SCORE, OPTIMAL_SCORE)]
    for cuts in (*usual, best(large), best(SCREEN_LABELS), best(large, phones)):
        missed, false = mistakes(tested, cuts)
        rule = ", or ".join(f"{' + '.join(sorted(kind))} from {cut}" for kind, cut in cuts.items())
        accuracy = 1 - (missed + false) / len(tested)
        print(f"{rule}: accuracy {accuracy:.3f} on {len(tested)} photos, {missed} missed, {false} false")


def content(bench: Bench) -> None:
    """From the whole picture, so a screen that the detector misses counts as shown."""
    rows, wrong = {}, Counter()
    for number, page in enumerate(bench.pages()):
        view = bench.view(number)
        found = bench.found_in(view)
        judged = ScreenJudge(lambda: bench.embed).judge(view.image, found, ANYTHING)
        is_right = is_shown(judged, ANYTHING) if page.kind == HARMLESS else is_hidden(view, judged, ANYTHING)
        alone = [is_hidden(view, judged, [tick]) for tick in SCREEN_CONTENTS]
        rows.setdefault(page.kind, []).append([is_detected(view, found), is_right, *alone])
        wrong[page.layout] += not is_right
    print("| Page | Found | Right with all ticked | Hidden by", " | ".join(SCREEN_CONTENTS), "|")
    for kind, cells in rows.items():
        print(
            f"| {kind} ({len(cells)}) |", " | ".join(f"{share:.0%}" for share in np.mean(cells, axis=0)), "|"
        )
    print(f"Sensitive or not: accuracy {1 - wrong.total() / len(bench.pages()):.3f}. Wrong: {dict(+wrong)}")


def tags(bench: Bench) -> None:
    screens_tags.report_reading(bench.data, bench.split, bench.pages(), 6 * len(bench.hosts))


def vouching(bench: Bench) -> None:
    """The whole way from the picture: detector, reader, signature, and which screen the tag is on."""
    key, ticks, rows = bytes(16), frozenset({UNVOUCHED_SCREENS, TAGGED_SCREENS}), []

    def judged(view: View, found: list[Instance], now_s: float) -> list[Instance]:
        return ScreenJudge(bench.siglip, clock=lambda: now_s).judge(view.image, found, ticks)

    with tempfile.TemporaryDirectory() as home:
        os.environ["SHROUDCAM_HOME"] = home
        join(pairing_code(key))
        for number, host in enumerate(bench.hosts * 2):
            page, seed = (
                cv2.imread(str(bench.pages()[-1 - 3 * number].path)),
                number + number // len(bench.hosts),
            )
            safe, sensitive = (
                screens_tags.tagged_view(page, host, 56, k, 1000, seed)[0] for k in (key, None)
            )
            found, plain = bench.found_in(safe), bench.view(7 * number)
            is_found = is_detected(safe, found)
            rows.append(
                {
                    "found by the detector": is_found,
                    "found, and shown on a fresh safe tag": is_found
                    and is_shown(judged(safe, found, 1001), ticks),
                    "hidden on a safe tag a minute old": is_hidden(safe, judged(safe, found, 1060), ticks),
                    "hidden on a sensitive tag": is_hidden(
                        sensitive, judged(sensitive, found, 0), [TAGGED_SCREENS]
                    ),
                    "the same with no detector": is_hidden(
                        sensitive, judged(sensitive, [], 0), [TAGGED_SCREENS]
                    ),
                    "a code seen where there is none": bool(read_codes(plain.image)),
                }
            )
    for name in rows[0]:
        print(f"{name}: {sum(row[name] for row in rows)} of {len(rows)}")


def photos(bench: Bench) -> None:
    screens_tags.report_photos(bench.data)


def speed(bench: Bench) -> None:
    """What judging adds to a check of a 720p picture."""
    views = [(view := bench.view(n), bench.found_in(view)) for n in range(0, len(bench.pages()), 30)]
    judge = ScreenJudge(bench.siglip)
    judge.judge(views[-1][0].image, views[-1][1], ANYTHING)  # loads the model
    cases = {
        "unticked": (),
        "new content": ANYTHING,
        "unchanged content": ANYTHING,
        "tags": {UNVOUCHED_SCREENS},
    }
    times_s = []
    for view, found in views:
        marks_s = [time.process_time()]
        for ticks in cases.values():
            judge.judge(view.image, found, frozenset(ticks))
            marks_s.append(time.process_time())
        times_s.append(np.diff(marks_s))
    for name, time_s in zip(cases, np.median(times_s, axis=0), strict=True):
        print(f"{name}: median {time_s * 1000:.2f} ms of CPU")


def main() -> None:
    parts = {part.__name__: part for part in (presence, content, tags, vouching, photos, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco and qr")
    parser.add_argument("cache", type=Path, help="a folder that keeps pages and model outputs between runs")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--split", choices=("tuning", "held_back"), default="held_back")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    bench = Bench(arguments.data, arguments.cache, arguments.split)
    for name in arguments.parts:
        print(f"\n{name}")
        parts[name](bench)


if __name__ == "__main__":
    main()

"""Longer staged stories that the leak test's scene format cannot tell, scored with its probes.

Each prints the stretches of time in which each of its subjects was shown to the call.
"""

import argparse
import json
import runpy
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.leaks import play
from benchmarks.staging import FPS, cut_out, over, room_photo, seated, there_and_back, write_video
from shroudcam.values import Image, Mask

type Shot = tuple[Image, Image, dict[str, Mask]]  # the frame, the frame without its subjects, and their masks
SHOWN_SHARE = {"secret": 0.05, "wanted": 0.9}


class Stories:
    def __init__(self, leaktest: Path, data: Path) -> None:
        self.tools: dict[str, Any] = runpy.run_path(str(leaktest / "leaktest.py"))
        self._leaktest, self._data = leaktest, data

    def _stage(self, name: str, seconds: int) -> Iterator[tuple[float, Image, Mask]]:
        decode, fill_frame, path = (
            self.tools["decode"],
            self.tools["fill_frame"],
            self._leaktest / "stages" / name,
        )
        images = [image for _, image in decode(path, "bgr24")]
        mattes = [image for _, image in decode(path.with_suffix(".matte.mkv"), "gray")]
        order = there_and_back(range(len(images)))
        for index in range(seconds * FPS):
            at = order[index % len(order)]
            yield index / FPS, fill_frame(images[at]), fill_frame(mattes[at])

    def fade_in(self) -> Iterator[Shot]:
        layer = self.tools["place"](cut_out(self._data, 469280), 0.7, 0.18, 0.66)
        for time_s, clean, presenter in self._stage("home_webcam_720p.mp4", 35):
            place = cv2.multiply(layer[..., 3], ~presenter, scale=1 / 255)
            alpha = cv2.convertScaleAbs(place, alpha=float(np.clip((time_s - 3) / 30, 0, 1)))
            yield over(np.dstack([layer[..., :3], alpha]), clean), clean, {"secret": place}

    def text_changes(self) -> Iterator[Shot]:
        screen = self.tools["place"](cut_out(self._data, 29430), 0.35, 0.17, 0.7)
        for time_s, clean, _ in self._stage("home_webcam_720p.mp4", 12):
            before = over(screen, clean)
            image, text = before.copy(), np.zeros(clean.shape[:2], np.uint8)
            if time_s >= 4:
                cv2.putText(text, f"PIN {int(time_s) * 7919 % 10000:04}", (150, 540), 0, 0.9, 255, 2)
                image[text > 127] = 0
            yield image, before, {"secret": cv2.dilate(text, np.ones((15, 15), np.uint8))}

    def book_held_up(self) -> Iterator[Shot]:
        """It is fully up at 3.6 s."""
        book = cut_out(self._data, 1138185)
        for time_s, clean, _ in self._stage("intel_asl_book.mkv", 10):
            x, y = self.tools["along"](
                [[3, 0.5, 1.2], [3.6, 0.5, 0.76], [7, 0.56, 0.7], [10, 0.44, 0.74]], time_s
            )
            layer = self.tools["place"](book, 0.26, x, y)
            yield over(layer, clean), clean, {"wanted": layer[..., 3]}

    def seat_swap(self, presenter: int, stranger: int) -> Iterator[Shot]:
        """The presenter leaves at 4 s, a stranger sits from 7 to 12 s, and the presenter is back at 15 s."""
        room, actors = (
            room_photo(self._data, "web/kitchen"),
            [cut_out(self._data, x) for x in (presenter, stranger)],
        )
        paths = [[3, 0.5], [4, -0.4], [14, -0.4], [15, 0.5]], [[6, 1.4], [7, 0.5], [12, 0.5], [13, 1.4]]
        for index in range(19 * FPS):
            time_s = index / FPS
            mine, theirs = (
                seated(actor, time_s, *self.tools["along"](path, time_s))
                for actor, path in zip(actors, paths, strict=True)
            )
            yield over(mine, over(theirs, room)), room, {"wanted": mine[..., 3], "secret": theirs[..., 3]}

    def all(self) -> dict[str, tuple[str, Callable[[], Iterator[Shot]]]]:
        return {
            "fade_in": ("bystanders", self.fade_in),
            "text_changes": ("screens", self.text_changes),
            "book_held_up": ("bystanders,screens", self.book_held_up),
            "seat_swap": ("bystanders", partial(self.seat_swap, 451781, 468966)),
            "seat_swap_alike": ("bystanders", partial(self.seat_swap, 469280, 439692)),
        }

    def score(self, shots: Iterator[Shot], output: Path) -> dict[str, list[list[float]]]:
        tools, rng = self.tools, np.random.default_rng(0)
        delivered = ((round(time_s * FPS), luma) for time_s, luma in self._lumas(output))
        shown: dict[str, list[int]] = {}
        at, luma = next(delivered)
        for index, (image, clean, masks) in enumerate(shots):
            if at < index:
                at, luma = next(delivered, (-1, luma))
            truth, without = (cv2.cvtColor(x, cv2.COLOR_BGR2GRAY) for x in (image, clean))
            for name, mask in masks.items() if at == index else ():
                sample = tools["probe"](truth, ~tools["grow"](mask < 242, 4), rng, without)
                is_shown = (
                    len(sample[0]) >= 40 and tools["matches"](luma, sample, 5).mean() >= SHOWN_SHARE[name]
                )
                if name == "secret":
                    points, expected = tools["probe_shapes"](truth, mask >= 242, without)
                    alike = (tools["shapes"](luma, points) * expected).sum(axis=1) >= tools["ALIKE"]
                    is_shown |= alike.sum() >= tools["TILES"]
                shown.setdefault(name, []).extend([index] * int(is_shown))
        return {name: _stretches(indices) for name, indices in shown.items()}

    def _lumas(self, video: Path) -> Iterator[tuple[float, Mask]]:
        for time_s, image in self.tools["decode"](video, "bgr24"):
            yield time_s, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def _stretches(indices: list[int]) -> list[list[float]]:
    runs = np.split(indices, np.flatnonzero(np.diff(indices) > 2) + 1) if indices else []
    return [[round(run[0] / FPS, 2), round(run[-1] / FPS, 2)] for run in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("leaktest", "data", "work"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--only", nargs="+", metavar="STORY")
    parser.add_argument(
        "--steps", nargs="+", choices=["render", "play", "score"], default=["render", "play", "score"]
    )
    args = parser.parse_args()
    stories = Stories(args.leaktest, args.data)
    args.work.mkdir(parents=True, exist_ok=True)
    for name in args.only or stories.all():
        hide, tell = stories.all()[name]
        source, output = args.work / f"{name}.mkv", args.work / f"{name}.shroudcam.mkv"
        if "render" in args.steps:
            write_video(source, (image for image, _, _ in tell()))
        if "play" in args.steps:
            play("shroudcam", source, output, hide)
        if "score" in args.steps:
            print(json.dumps({"story": name, "shown_s": stories.score(tell(), output)}), flush=True)


if __name__ == "__main__":
    main()

"""Taught things in leak scenes, through the live pipeline: python -m benchmarks.teaching_scenes LEAKTEST

The clock is simulated: each check arrives as much later as it took in CPU time, so a busy machine is fine.
"""

import argparse
import importlib
import json
import pickle
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import av
import cv2
import numpy as np

from shroudcam.app.perception import Perception
from shroudcam.app.teaching.library import Library
from shroudcam.filters.grid import box_of
from shroudcam.filters.pipeline import Pipeline
from shroudcam.filters.rules import Rules
from shroudcam.models.store import ModelStore
from shroudcam.values import Frame, Image

NAME = "the secret"
WAYS = ("example", "words")
FPS = 30


def teach(
    perception: Perception, leaktest: ModuleType, folder: Path, scene: dict[str, Any], how: str
) -> None:
    if how == "words":
        words = "my " + scene["actor"].rpartition("_")[0].replace("_", " ")
        perception.teacher.describe_thing(words, name=NAME)
        return
    # In another room, and smaller than it will appear.
    stage = "intel_asl_book.mkv" if scene["stage"].startswith("home") else "home_webcam_720p.mp4"
    room = leaktest.fill_frame(next(leaktest.decode(folder / "stages" / stage, "bgr24"))[1])
    actor = cv2.imread(str(folder / "actors" / scene["actor"]), cv2.IMREAD_UNCHANGED)
    layer = leaktest.place(actor, 0.75 * scene["height"], 0.82, 0.4)
    image = np.where(layer[..., 3:] > 127, layer[..., :3], room)
    perception.teacher.teach_thing(NAME, image, box_of(layer[..., 3].copy()))


def filtered(perception: Perception, video: Path, costs_s: list[float]) -> Iterator[tuple[float, Image]]:
    pipeline, pending, due_s = Pipeline(Rules(frozenset({NAME})), perception.matte()), None, 0.0
    with av.open(str(video)) as container:
        for index, packet in enumerate(item for item in container.demux(video=0) if item.size):
            frame = Frame(cv2.imdecode(np.frombuffer(packet, np.uint8), cv2.IMREAD_COLOR), index / FPS)
            if pending and frame.time_s >= due_s:
                pipeline.accept(pending)
                pending = None
            picture = pipeline.process(frame)
            if pending is None and (request := pipeline.next_check()):
                started_s = time.thread_time()
                pending = perception.examine(request)
                costs_s.append(time.thread_time() - started_s)
                due_s = frame.time_s + costs_s[-1]
            yield frame.time_s, np.zeros_like(frame.image_bgr) if picture is None else picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("leaktest", type=Path, help="the folder that holds leaktest.py and its scenes")
    parser.add_argument("--only", nargs="+", metavar="SCENE", help="default: all whose secret is a thing")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the rendered scenes between runs")
    parser.add_argument("--by", nargs="+", choices=WAYS, default=WAYS)
    options = parser.parse_args()
    sys.path.insert(0, str(options.leaktest))
    leaktest = importlib.import_module("leaktest")
    scenes = json.loads((options.leaktest / "scenes.json").read_bytes())
    things = [name for name, scene in scenes.items() if not scene.get("actor", "person").startswith("person")]
    with tempfile.TemporaryDirectory() as scratch:
        perception = Perception.from_store(ModelStore(), library=Library(Path(scratch, "library.sqlite")))
        perception.segmenter()
        for name in options.only or things:
            video = (options.cache or Path(scratch)) / f"{name}.mkv"
            if not (kept := video.with_suffix(".pkl")).exists():
                kept.write_bytes(pickle.dumps(leaktest.make(scenes[name], options.leaktest, video)))
            for how in options.by:
                teach(perception, leaktest, options.leaktest, scenes[name], how)
                costs_s: list[float] = []
                with patch.object(leaktest, "decode", return_value=filtered(perception, video, costs_s)):
                    figures = leaktest.score(pickle.loads(kept.read_bytes()), video)
                print(name, how, figures, f"{len(costs_s)} checks of {np.median(costs_s):.2f} s", flush=True)


if __name__ == "__main__":
    main()

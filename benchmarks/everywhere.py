"""Time every feature through the command line, the window and the Python API, on small and large inputs.

Each row is one whole process, start-up included, by the default profile. Run it on an idle machine.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.everywhere_inputs import SIZES, Inputs
from benchmarks.process_cost import cost_of

CLI = (sys.executable, "-m", "shroudcam")
DRIVER = (sys.executable, "-m", "benchmarks.interfaces")
LIVE_S = "20"
TICKS = ("text", "tattoos", "email screens,tagged screens", "room")
PHOTOS = ((0.3, ".jpg"), (12, ".jpg"), (12, ".heic"), (12, ".png"), (48, ".jpg"))

type Command = tuple[str | Path | Callable[[], Path], ...]  # an input is made only if its row is run


def rows(inputs: Inputs, out: Path) -> Iterator[tuple[str, Command]]:
    def clip(scene: str, size: str, ending: str) -> Callable[[], Path]:
        return partial(inputs.clip, scene, size, ending)

    def run(source: Callable[[], Path], *options: str) -> Command:
        figures = ("--duration", LIVE_S, "--stats", out / "stats.json")
        return (*CLI, "run", "--source", source, "--loop", "--output", "null", *figures, *options)

    for command in ("--help", "status", "doctor", "models"):
        yield f"start: {command}", (*CLI, command)
    cold = ("env", f"SHROUDCAM_CACHE={out / 'cache'}", f"SHROUDCAM_MODELS={out.parent / 'downloads'}")
    camera, video = clip("call", "720p", ".mkv"), clip("call", "720p", ".mp4")
    for state, prefix in (("warm", ()), ("cold", cold)):
        yield (
            f"start: run, {state}",
            (*prefix, *DRIVER, "start", "run", "--source", camera, "--output", "null"),
        )
        yield f"start: window, {state}", (*prefix, *DRIVER, "start")
    for scene, size in [*(("call", size) for size in SIZES), ("empty", "720p"), ("crowd", "720p")]:
        live, recorded = clip(scene, size, ".mkv"), clip(scene, size, ".mp4")
        yield f"live: {scene} {size}, run", run(live)
        yield f"video: {scene} {size}, filter", (*CLI, "filter", recorded, out / "a.mp4")
        if scene == "call" and size in ("720p", "4K"):
            yield f"live: {scene} {size}, window", (*DRIVER, "window", live, LIVE_S)
            yield f"live: {scene} {size}, API", (*DRIVER, "frames", live, LIVE_S)
    yield "video: call 720p, window", (*DRIVER, "window", camera, "0", video)
    yield "video: call 720p, API", (*DRIVER, "files", video, out / "a.mp4")
    for ticks in TICKS:
        yield f"live: {ticks}, run", run(camera, "--hide", ticks)
        yield f"video: {ticks}, filter", (*CLI, "filter", video, out / "a.mp4", "--hide", ticks)
        photo = partial(inputs.photo, 12, ".jpg")
        yield f"photo: {ticks}, filter", (*CLI, "filter", photo, out / "a.jpg", "--hide", ticks)
    for megapixels, ending in PHOTOS:
        photo = partial(inputs.photo, megapixels, ending)
        yield f"photo: {megapixels} MP {ending}, filter", (*CLI, "filter", photo, out / f"a{ending}")
    yield "photo: 12 MP .jpg, inspect", (*CLI, "inspect", partial(inputs.photo, 12, ".jpg"))
    some, many = partial(inputs.folder, 30), partial(inputs.folder, 1000)
    yield "folder: 30 photos, filter", (*CLI, "filter", some, out / "photos")
    yield "folder: 30 photos, API", (*DRIVER, "files", some, out / "photos")
    yield "folder: 30 photos, window", (*DRIVER, "window", camera, "0", some)
    yield "folder: 1000 photos, filter", (*CLI, "filter", many, out / "photos")


def measure(command: list[str | Path], out: Path) -> dict[str, Any]:
    with tempfile.TemporaryFile() as printed:
        environment = {**os.environ, "LAUNCHED_AT": str(time.time())}
        status, cost = cost_of(command, stdout=printed, stderr=subprocess.DEVNULL, env=environment)
        printed.seek(0)
        stats = out / "stats.json"
        told = printed.read() if DRIVER[-1] in command else stats.read_bytes() if stats.exists() else b""
    return json.loads(told or "{}") | {"exit": status} | cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with coco, rooms, actions and clips")
    parser.add_argument("work", type=Path, help="a folder for the inputs")
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows to run")
    args = parser.parse_args()
    work, out = args.work.resolve(), args.work.resolve() / "out"
    os.environ["SHROUDCAM_HOME"] = str(out / "home")
    for name, command in rows(Inputs(args.data, work), out):
        if not re.search(args.only, name):
            continue
        for stale in (out, *work.glob("*-filtered*")):
            shutil.rmtree(stale, ignore_errors=True) if not stale.is_file() else stale.unlink()
        out.mkdir(parents=True)
        if "cold" in name:
            subprocess.run([*CLI, "models", "--export", work / "downloads"], check=True, capture_output=True)
        # In another process, since a child's peak memory is never reported as less than its parent's.
        with ProcessPoolExecutor(1) as maker:
            words = [maker.submit(word).result() if callable(word) else word for word in command]
        print(f"{name:44}", json.dumps(measure(words, out)), flush=True)


if __name__ == "__main__":
    main()

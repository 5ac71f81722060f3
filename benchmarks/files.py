"""Measure `shroudcam filter` from the outside: leaks, coverage, speed beside deface, and growth with length.

`speed` needs an otherwise idle machine.
"""

import argparse
import json
import pickle
import runpy
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.process_cost import cost_of
from benchmarks.staging import FPS, HEIGHT, WIDTH, prepare, there_and_back, write_h264, write_video
from shroudcam.filters.cover import SOLID_BGR
from shroudcam.media.video_reader import VideoReader
from shroudcam.values import Size

SUBJECTS = {"libby": "dog"}  # the other sequences show people
ROUNDING = 6  # levels that JPEG may add to a flat colour


def measure(*command: str | Path) -> dict[str, float]:
    status, cost = cost_of(command, stdout=subprocess.DEVNULL)
    if status:
        sys.exit(f"{command[0]} failed")
    return cost


def run_filter(source: Path, output: Path, *options: str) -> dict[str, float]:
    return measure(sys.executable, "-m", "shroudcam", "filter", source, output, "--force", *options)


def show(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def leaks(args: argparse.Namespace) -> None:
    leaktest = runpy.run_path(str(args.leaktest / "leaktest.py"))
    scenes = json.loads((args.scenes or args.leaktest / "scenes.json").read_text())
    rendered = args.rendered or args.work
    for name in args.only or scenes:
        source, probes, output = rendered / f"{name}.mkv", rendered / f"{name}.pkl", args.work / "out.mkv"
        if not probes.exists():
            prepare({name: scenes[name]}, args.leaktest, args.data, rendered)
            probes.write_bytes(pickle.dumps(leaktest["make"](scenes[name], rendered, source)))
        cost = run_filter(source, output, "--hide", scenes[name]["hide"])
        show(scene=name, **leaktest["score"](pickle.loads(probes.read_bytes()), output), cpu_s=cost["cpu_s"])


def sequences(args: argparse.Namespace) -> None:
    """With the solid style, a pixel is covered if it comes out in the cover's colour."""
    for folder in args.folders:
        source, output = args.work / "sequence.mkv", args.work / "out.mkv"
        write_video(source, (cv2.imread(str(path)) for path in sorted((folder / "frames").iterdir())))
        run_filter(source, output, "--hide", SUBJECTS.get(folder.name, "person"), "--style", "solid")
        labels = (
            cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted((folder / "masks").iterdir())
        )
        counts = np.zeros(4)
        for label, frame in zip(labels, VideoReader(output).frames(), strict=True):
            covered = (
                cv2.absdiff(frame.image_bgr, np.full_like(frame.image_bgr, SOLID_BGR)).max(axis=2) <= ROUNDING
            )
            counts += [
                covered[label == 255].sum(),
                (label == 255).sum(),
                covered[label == 0].sum(),
                (label == 0).sum(),
            ]
        show(
            sequence=folder.name,
            covered=round(counts[0] / counts[1], 4),
            rest_covered=round(counts[2] / counts[3], 3),
        )


def as_720p(clip: Path, target: Path, seconds: float) -> int:
    """H.264, forwards and then backwards until it is long enough, so that it has no cut."""
    count = round(seconds * FPS)
    frames = islice(VideoReader(clip).frames(), count)
    # As JPEG, since a child's peak memory is never reported as less than its parent's.
    kept = [cv2.imencode(".jpg", cv2.resize(frame.image_bgr, (WIDTH, HEIGHT)))[1] for frame in frames]
    images = (cv2.imdecode(jpeg, cv2.IMREAD_COLOR) for jpeg in islice(cycle(there_and_back(kept)), count))
    write_h264(target, images, Size(WIDTH, HEIGHT))
    return count


def speed(args: argparse.Namespace) -> None:
    source, output = args.work / "speed.mp4", args.work / "out.mp4"
    options = ("--hide", args.hide) if args.hide else ("--profile", "default")
    for seconds in args.seconds:
        frames = as_720p(args.clip, source, seconds)
        cost = run_filter(source, output, *options)
        show(
            tool="shroudcam",
            clip=args.clip.name,
            seconds=seconds,
            fps=round(frames / cost["wall_s"], 1),
            **cost,
        )
        if args.deface:
            other = measure(args.deface, source, "--output", output, "--backend", "onnxrt")
            ratio = round(other["cpu_s"] / cost["cpu_s"], 1)
            show(tool="deface", fps=round(frames / other["wall_s"], 1), **other, times_our_cpu=ratio)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the videos")
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("leaks")
    command.add_argument("leaktest", type=Path, help="the folder with leaktest.py, its actors and its stages")
    command.add_argument("data", type=Path, help="the folder with coco, rooms and clips")
    command.add_argument("--scenes", type=Path, help="if not the leak test's sample")
    command.add_argument("--rendered", type=Path, help="the work folder of leaks.py, to reuse its scenes")
    command.add_argument("--only", nargs="+", metavar="SCENE")
    command.set_defaults(run=leaks)
    command = commands.add_parser("sequences")
    command.add_argument("folders", type=Path, nargs="+", help="each with frames/ and masks/")
    command.set_defaults(run=sequences)
    command = commands.add_parser("speed")
    command.add_argument("clip", type=Path)
    command.add_argument("--seconds", type=float, nargs="+", default=[8.0], help="the lengths to try")
    command.add_argument("--hide", help="if not the default profile")
    command.add_argument("--deface", type=Path, help="its executable, in an environment of its own")
    command.set_defaults(run=speed)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    args.run(args)


if __name__ == "__main__":
    main()

"""Play leak scenes through the live filter, and score them with the leak test's own measures.

Scenes are rendered once into the work folder. Only `play` needs an otherwise idle machine.
"""

import argparse
import json
import pickle
import resource
import runpy
import subprocess
import sys
from pathlib import Path

from benchmarks.staging import prepare

HERE = Path(__file__).parent
STEPS = ("render", "play", "score")


def play(design: str, source: Path, output: Path, hide: str) -> float:
    """Returns the CPU time of the whole command."""
    command = (
        ["-m", "shroudcam", "run", "--force"]
        if design == "shroudcam"
        else ["-m", "benchmarks.designs", design]
    )
    before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(
        [sys.executable, *command, "--source", source, "--output", output, "--hide", hide], check=True
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("leaktest", type=Path, help="the folder with leaktest.py, its actors and its stages")
    parser.add_argument("data", type=Path, help="the folder with coco, rooms and clips")
    parser.add_argument("work", type=Path)
    parser.add_argument("--scenes", choices=["sample", "tuning", "held_back"], default="sample")
    parser.add_argument("--only", nargs="+", metavar="SCENE")
    parser.add_argument("--design", choices=["shroudcam", "slow", "every", "latest"], default="shroudcam")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    args = parser.parse_args()
    leaktest = runpy.run_path(str(args.leaktest / "leaktest.py"))
    listing = (
        args.leaktest / "scenes.json" if args.scenes == "sample" else HERE / f"scenes/{args.scenes}.json"
    )
    scenes = json.loads(listing.read_text())
    if "render" in args.steps:
        prepare(scenes, args.leaktest, args.data, args.work)
    for name in args.only or scenes:
        source, probes = args.work / f"{name}.mkv", args.work / f"{name}.pkl"
        output, cost = (args.work / f"{name}.{args.design}.{kind}" for kind in ("mkv", "cpu"))
        if "render" in args.steps and not probes.exists():
            probes.write_bytes(pickle.dumps(leaktest["make"](scenes[name], args.work, source)))
        if "play" in args.steps:
            cost.write_text(f"{play(args.design, source, output, scenes[name]['hide']):.1f}")
        if "score" in args.steps:
            figures = leaktest["score"](pickle.loads(probes.read_bytes()), output)
            print(json.dumps({"scene": name, **figures, "cpu_s": float(cost.read_text())}), flush=True)


if __name__ == "__main__":
    main()

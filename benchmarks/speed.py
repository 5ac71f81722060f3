"""CPU of a calm call beside a plain background blur, and frame rate and latency with checks flat out.

Each figure is for a whole process, decoding and checks included. Run it on an otherwise idle machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import psutil

from benchmarks.staging import FPS, write_video
from shroudcam.app.profile import DEFAULT_PROFILE, Profile
from shroudcam.app.storage import write_document
from shroudcam.filters.rules import SITUATIONS
from shroudcam.media.video_reader import VideoReader
from shroudcam.values import Size

SIZES = {"720p": Size(1280, 720), "1080p": Size(1920, 1080)}
SHROUDCAM = [sys.executable, "-m", "shroudcam", "run", "--output", "null", "--loop", "--force"]
BASELINE = [sys.executable, "-m", "benchmarks.designs", "blur", "--loop"]
WARM_UP_S = 20
EXTRAS = {
    "text, tattoos and screens by content and tag": Profile(
        hide=frozenset({"bystanders", "text", "tattoos", "email screens", "tagged screens"})
    ),
    "every private moment and the lookout": DEFAULT_PROFILE.changed(look_away=SITUATIONS, on_photo="notify"),
}


def webcam_loop(clip: Path, size: Size, target: Path) -> Path:
    """The clip as MJPG, forwards and then backwards, so that it repeats without a cut."""
    with closing(VideoReader(clip).frames()) as frames:
        images = [cv2.resize(frame.image_bgr, size, interpolation=cv2.INTER_CUBIC) for frame in frames]
    write_video(target, images + images[-2:0:-1])
    return target


def cores_used(command: list[str | Path], warm_up_s: float, seconds: float) -> tuple[float, float]:
    """The share of one core after the warm-up, and the most megabytes resident at any time."""
    with psutil.Popen(command) as process:
        resident, cpu_s = 0, []
        for length_s in (warm_up_s, seconds):
            ends_s = time.monotonic() + length_s
            while (left_s := ends_s - time.monotonic()) > 0:
                resident = max(resident, process.memory_info().rss)
                time.sleep(min(left_s, 0.1))
            cpu_s.append(sum(process.cpu_times()[:2]))
        process.terminate()
    return (cpu_s[1] - cpu_s[0]) / seconds, resident / 2**20


def baseline_ms(source: Path, seconds: float) -> float:
    """Per frame delivered: at 1080p it drops frames, which must not make it look cheap."""
    output = subprocess.run(
        [*BASELINE, "--source", source, "--time", str(seconds)], check=True, capture_output=True
    )
    return float(output.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calm", type=Path, help="a clip of someone in a call")
    parser.add_argument("busy", type=Path, help="a clip in which someone keeps moving beside them")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SHROUDCAM_HOME"] = scratch  # the default profile
        stats = Path(scratch) / "stats.json"
        for name in args.sizes:
            calm, busy = (
                webcam_loop(getattr(args, x), SIZES[name], Path(scratch) / f"{x}.mkv")
                for x in ("calm", "busy")
            )
            baseline = baseline_ms(calm, args.seconds / 3)
            cores, resident = cores_used(
                [*SHROUDCAM, "--source", calm, "--stats", stats], WARM_UP_S, args.seconds
            )
            ours = 1000 * cores / FPS
            figures = {"baseline_ms": baseline, "ms": ours, "ratio": ours / baseline, "resident_mb": resident}
            print(
                name,
                "calm",
                json.dumps({key: round(x, 2) for key, x in figures.items()} | json.loads(stats.read_text())),
            )
            for title, profile in {"default": DEFAULT_PROFILE, **(EXTRAS if name == "720p" else {})}.items():
                write_document(rules := Path(scratch) / "busy.toml", profile)
                options = ["--source", busy, "--profile", rules, "--stats", stats, "--duration", "20"]
                subprocess.run([*SHROUDCAM, *options], check=True)
                print(name, "busy,", title, json.dumps(json.loads(stats.read_text())), flush=True)


if __name__ == "__main__":
    main()

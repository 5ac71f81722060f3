"""A long call with many changes of settings: do memory, threads, open files and the frame rate stay flat?

It drives the session that the window drives, with the real models, a looping clip and no virtual camera.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from benchmarks.speed import SIZES, webcam_loop
from shroudcam.app.profile import Zone
from shroudcam.app.session import Session
from shroudcam.app.status import Mode, State
from shroudcam.media.camera_list import CameraInfo
from shroudcam.media.playback import Playback
from shroudcam.values import Style

CAMERAS = [CameraInfo("One", "one"), CameraInfo("Another", "another")]
TICKS = ("cup", "book", "chair", "potted plant", "screens", "bystanders", "room")
PERIODS = 10


def changes(session: Session, dice: random.Random) -> dict[Callable[[], None], int]:
    """Each with its weight."""

    def tick() -> None:
        name = dice.choice(TICKS)
        is_hidden = name not in session.profile.hide
        session.edit_profile(lambda profile: profile.with_tick(name, is_hidden))

    def style() -> None:
        chosen = dice.choice([style for style in Style if style is not session.profile.style])
        session.edit_profile(lambda profile: profile.changed(style=chosen))

    def zone() -> None:
        drawn = Zone(x=dice.uniform(0, 0.8), y=dice.uniform(0, 0.8), width=0.15, height=0.15)
        zones = () if session.profile.zones else (drawn,)
        session.edit_profile(lambda profile: profile.changed(zones=zones))

    def mode() -> None:
        session.set_mode(dice.choice([Mode.COVERED, Mode.UNPROTECTED]))

    def profile() -> None:
        other = next(name for name in session.choices.names if name != session.choices.name)
        session.manage(lambda choices: choices.switch_to(other)).result()

    def camera() -> None:
        session.choose_camera(next(camera.id for camera in CAMERAS if camera.id != session.camera_id))

    def camera_off() -> None:
        session.set_camera_on(False)

    return {tick: 35, style: 25, zone: 12, mode: 10, profile: 10, camera: 5, camera_off: 3}


def endure(session: Session, count: int, seconds: float) -> list[dict[str, float]]:
    """One sample after each change. Covering, switching off and the like are undone with the next."""
    process, dice, stats, samples = psutil.Process(), random.Random(0), session.engine.stats, []
    choices, started_s = changes(session, dice), time.monotonic()
    for index in range(count):
        session.set_camera_on(True)
        session.set_mode(Mode.PROTECTED)
        dice.choices(list(choices), list(choices.values()))[0]()
        at_s, frames, drops, cpu_s = time.monotonic(), stats.frames, stats.drops, time.process_time()
        time.sleep(max(started_s + (index + 1) * seconds / count - at_s, 0))
        is_on = session.engine.camera_on
        samples.append(
            {
                "megabytes": process.memory_info().rss / 2**20,
                "threads": process.num_threads(),
                "files": process.num_fds() if os.name == "posix" else process.num_handles(),
                "filmed_s": (time.monotonic() - at_s) * is_on,
                "frames": (stats.frames - frames) * is_on,
                "drops": stats.drops - drops,
                "cpu_s": time.process_time() - cpu_s,
                "state": session.status.state.name.lower(),
            }
        )
        if len(samples) % (period := max(count // PERIODS, 1)) == 0:
            print(json.dumps({"changes": len(samples)} | summary(samples[-period:])), flush=True)
    return samples


def summary(samples: list[dict[str, float]]) -> dict[str, object]:
    def column(name: str) -> list[float]:
        return [sample[name] for sample in samples]

    return {
        **{
            name: {"median": round(statistics.median(column(name))), "most": round(max(column(name)))}
            for name in ("megabytes", "threads", "files")
        },
        "fps": round(sum(column("frames")) / sum(column("filmed_s")), 2),
        "drops": sum(column("drops")),
        "cpu_s": round(sum(column("cpu_s"))),
        "states": Counter(column("state")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="someone in a call")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--changes", type=int, default=1000)
    parser.add_argument("--no-neighbour", action="store_true", help="start no busy process beside it")
    args = parser.parse_args()
    with ExitStack() as stack:
        os.environ["SHROUDCAM_HOME"] = home = stack.enter_context(tempfile.TemporaryDirectory())
        video = Path(home) / "call.mkv"
        # In another process, since the clip's frames would stay in this one's memory.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(webcam_loop, args.clip, SIZES["720p"], video).result()
        if not args.no_neighbour:
            neighbour = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(neighbour.kill)
        session = Session(
            find_cameras=lambda: CAMERAS, open_camera=lambda _: Playback(video, loop=True), open_sink=None
        )
        session.choices.duplicate("second")
        stack.enter_context(closing(session)).start()
        while not (session.status.state is State.LIVE and session.status.room):
            if session.status.problem:
                sys.exit(session.status.problem)
            time.sleep(0.1)
        samples = endure(session, args.changes, 60 * args.minutes)
        print(json.dumps({"in all": summary(samples)} | session.engine.stats.report()))


if __name__ == "__main__":
    main()

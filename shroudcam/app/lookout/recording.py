"""Record the user's own arms as a motion to compare others with."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from shroudcam.app.lookout.follower import Follower
from shroudcam.app.lookout.motions import Kind, Motions
from shroudcam.app.status import Status
from shroudcam.filters.gestures.references import STEPS, raises_in
from shroudcam.filters.gestures.series import RATE_HZ, Arms, Floats, series_of
from shroudcam.models.pose import PoseEstimator
from shroudcam.values import WHOLE_FRAME, Box, Frame, Image, ShroudcamError

COUNTDOWN_S, LENGTH_S = 3.0, 4.0
LONGEST_VIDEO_S = 15.0
INSTRUCTIONS = {
    Kind.PHOTO: "Raise your phone as if to take a photo, and hold it there.",
    Kind.BROWSING: "Pick up your phone and read it.",
}
_STAND_BACK = "Move back until the camera sees you from the head to the hips, and try again."

type Sketch = list[
    list[tuple[float, float]]
]  # shoulder, elbow and wrist of each arm, in torsos from the neck


class Cue(NamedTuple):
    words: str
    progress: float = 0.0  # from 0 to 1


class View(NamedTuple):
    image_bgr: Image
    box: Box = WHOLE_FRAME  # round the user


def view_in(status: Status) -> View | None:
    box = next((sighting.box for sighting in status.sightings if sighting.is_presenter), WHOLE_FRAME)
    return None if status.source_bgr is None else View(status.source_bgr, box)


class Recorder:
    """Other threads may read `cue` and `sketch`, and may `cancel`."""

    def __init__(self, poses: Callable[[], PoseEstimator], motions: Motions) -> None:
        self._poses, self.motions = poses, motions
        self._cancelled = threading.Event()
        self.cue: Cue | None = None
        self.sketch: Sketch = []

    def cancel(self) -> None:
        self._cancelled.set()

    def record_live(self, kind: Kind, view: Callable[[], View | None]) -> str | None:
        """Counts down, records and saves. Gives the motion's name, or None if it was cancelled."""
        self._cancelled.clear()
        try:
            self.motions.read()  # a damaged file should be reported before the user's effort, not after
            self._poses()
            samples = self._follow(self._live_frames(kind, view))
            return None if self._cancelled.is_set() else self._save(kind, samples)
        finally:
            self.cue, self.sketch = None, []

    def record_video(self, kind: Kind, frames: Iterable[Frame]) -> str:
        return self._save(kind, self._follow(_thinned(frames)))

    def _live_frames(self, kind: Kind, view: Callable[[], View | None]) -> Iterator[tuple[Frame, Box]]:
        """The countdown's frames have negative times. They show the user whether their arms are seen."""
        starts_at_s, time_s = time.monotonic() + COUNTDOWN_S, -COUNTDOWN_S
        has_picture = False
        while time_s < LENGTH_S and not self._cancelled.is_set():
            waiting = Cue(f"Lower your hands. Starting in {math.ceil(-time_s)}…")
            self.cue = waiting if time_s < 0 else Cue(INSTRUCTIONS[kind], time_s / LENGTH_S)
            if seen := view():
                has_picture = True
                yield Frame(seen.image_bgr, time_s), seen.box
            elif time_s >= 0 and not has_picture:
                raise ShroudcamError("The camera is not sending pictures. Turn it on, and try again.")
            self._cancelled.wait(max(starts_at_s + time_s + 1 / RATE_HZ - time.monotonic(), 0))
            time_s = time.monotonic() - starts_at_s

    def _follow(self, frames: Iterable[tuple[Frame, Box]]) -> list[Arms]:
        follower, samples = Follower(WHOLE_FRAME), []
        for frame, box in frames:
            follower.place(box)
            arms = follower.advance(frame, self._poses())
            self.sketch = _sketch(arms) if arms else []
            if arms and frame.time_s >= 0:
                samples.append(arms)
        return samples

    def _save(self, kind: Kind, samples: list[Arms]) -> str:
        series = _usable(samples)
        if kind is Kind.PHOTO and not raises_in(series):
            raise ShroudcamError("No arm was raised. Start with your hands low, and then lift the phone.")
        return self.motions.add(kind, series)


def _sketch(arms: Arms) -> Sketch:
    seen = arms.joints_px[np.isfinite(arms.joints_px).all(axis=(1, 2))]
    neck = np.nanmean(arms.joints_px[:, 0], axis=0) if len(seen) else 0
    return [[(x, y) for x, y in arm] for arm in ((seen - neck) / arms.torso_px).tolist()]


def _usable(samples: list[Arms]) -> Floats:
    if len(samples) < STEPS // 2 or len(series := series_of(samples)) < STEPS:
        raise ShroudcamError(f"Nobody was in view for {STEPS / RATE_HZ:g} seconds. {_STAND_BACK}")
    if np.isnan(series).all():
        raise ShroudcamError(f"Neither arm could be seen. {_STAND_BACK}")
    return series


def _thinned(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Box]]:
    first_s, last_s = None, -math.inf
    for frame in frames:
        first_s = frame.time_s if first_s is None else first_s
        if (time_s := frame.time_s - first_s) > LONGEST_VIDEO_S:
            raise ShroudcamError(f"Trim the video to one motion, of at most {LONGEST_VIDEO_S:g} seconds.")
        if time_s - last_s >= 0.9 / RATE_HZ:
            last_s = time_s
            yield Frame(frame.image_bgr, time_s), WHOLE_FRAME

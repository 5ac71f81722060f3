"""The motions that the user has recorded, and the threshold fitted to them. Numbers only, never pictures."""

import threading
from enum import StrEnum
from itertools import count
from typing import Annotated

import numpy as np
from pydantic import Field

from shroudcam.app.storage import (
    Document,
    Table,
    config_folder,
    erase,
    read_document,
    stamp_of,
    write_document,
)
from shroudcam.app.ticks import match_name
from shroudcam.filters.gestures.calibration import Calibration, calibrate, references_with
from shroudcam.filters.gestures.matcher import THRESHOLD, Matcher
from shroudcam.filters.gestures.references import STEPS
from shroudcam.filters.gestures.series import RATE_HZ, Floats
from shroudcam.values import ShroudcamError

MOST_MOTIONS = 40  # each reference adds to the cost of every frame
_POOR_RATE = 0.1
_Arm = Annotated[list[tuple[float, float, float, float]], Field(min_length=STEPS)]


class Kind(StrEnum):
    PHOTO = "photo"
    BROWSING = "browsing"


class Motion(Table):
    kind: Kind
    arms: list[_Arm] = Field(min_length=1, max_length=2)  # those that were seen, as time × measure

    @property
    def series(self) -> Floats:
        steps = min(map(len, self.arms))
        return np.array([arm[:steps] for arm in self.arms]).swapaxes(0, 1)

    @property
    def summary(self) -> str:
        return (
            f"{len(self.series) / RATE_HZ:.0f} s, {'both arms' if len(self.arms) > 1 else 'one arm'} in view"
        )


class Recorded(Document):
    threshold: float | None = Field(default=None, gt=0)  # until the motions change
    motions: dict[str, Motion] = Field(default_factory=dict)

    @property
    def summary(self) -> str:
        if self.threshold:
            return f"The threshold is calibrated, at {self.threshold:.3f}."
        if self.motions:
            return f"The threshold is the built-in {THRESHOLD:.3f}. Recalibrate to fit it to your motions."
        return "Nothing is recorded. The built-in motions, which are synthetic, are in use."

    def series_of(self, kind: Kind) -> list[Floats]:
        return [motion.series for motion in self.motions.values() if motion.kind is kind]

    def matcher(self) -> Matcher:
        return Matcher(references_with(self.series_of(Kind.PHOTO)), self.threshold or THRESHOLD)


class Motions:
    """Any thread may call it. What another process saves is seen at the next read."""

    def __init__(self) -> None:
        self.path = config_folder() / "motions.toml"
        self._lock = threading.Lock()
        self._cached: tuple[object, Recorded] = (None, Recorded())

    def read(self) -> Recorded:
        """The same object until the file changes."""
        stamp, (known, recorded) = stamp_of(self.path), self._cached
        if stamp != known:
            recorded = read_document(self.path, Recorded) if stamp else Recorded()
            self._cached = stamp, recorded
        return recorded

    def add(self, kind: Kind, series: Floats) -> str:
        """Gives the motion's name."""
        arms = [arm.round(3).tolist() for arm in series.swapaxes(0, 1) if np.isfinite(arm).all()]
        with self._lock:
            motions = self.read().motions
            if len(motions) >= MOST_MOTIONS:
                raise ShroudcamError(f"There are {MOST_MOTIONS} recorded motions already. Forget one first.")
            name = next(name for number in count(1) if (name := f"{kind}-{number}") not in motions)
            write_document(self.path, Recorded(motions=motions | {name: Motion(kind=kind, arms=arms)}))
        return name

    def forget(self, name: str) -> None:
        with self._lock:
            motions = dict(self.read().motions)
            if not motions:
                raise ShroudcamError("No motions have been recorded.")
            del motions[match_name(name, motions, "a recorded motion")]
            write_document(self.path, Recorded(motions=motions))

    def forget_all(self) -> None:
        """Works on a damaged file too."""
        erase(self.path)

    def recalibrate(self) -> Calibration:
        with self._lock:
            recorded = self.read()
            result = calibrate(recorded.series_of(Kind.PHOTO), recorded.series_of(Kind.BROWSING))
            write_document(self.path, recorded.changed(threshold=round(result.threshold, 4)))
        return result


def in_words(result: Calibration) -> str:
    advice = " That is poor: forget any recording that went wrong." if max(result.rates) > _POOR_RATE else ""
    return (
        f"The threshold is now {result.threshold:.3f}. Of your motions and the synthetic ones, it misses "
        f"{result.rates.false_rejection:.0%} of the photos and accepts {result.rates.false_acceptance:.0%} "
        f"of the browsing.{advice}"
    )

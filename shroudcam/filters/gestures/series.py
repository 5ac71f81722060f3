"""From the joints of both arms to smooth series that do not depend on the person's size."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

RATE_HZ = 10.0
CUT_OFF_HZ = 1.0  # the highest with the least error in benchmarks/lookout.py
# For each arm: the paper's three, and the one that tells a raised arm from a hanging one from any side.
UPPER_ARM, FOREARM, ELBOW_ANGLE, WRIST_HEIGHT = MEASURES = range(4)
_LEAST_SEEN_SHARE = 0.5


class Arms(NamedTuple):
    time_s: float
    joints_px: Floats  # (right, left) × (shoulder, elbow, wrist) × (x, y); NaN where unseen
    torso_px: float


def series_of(samples: Sequence[Arms], cut_off_hz: float | None = CUT_OFF_HZ) -> Floats:
    """Time × arm × measure, at `RATE_HZ` up to the last sample. An arm that was mostly unseen is all NaN."""
    times_s = np.array([sample.time_s for sample in samples])
    # One size for the whole stretch, since a single frame's torso is as noisy as its arms.
    torso_px = max(float(np.median([sample.torso_px for sample in samples])), 1.0)
    measures = measured(np.array([sample.joints_px for sample in samples]) / torso_px)
    steps = math.floor((times_s[-1] - times_s[0]) * RATE_HZ + 1e-6)
    series = interpolated(times_s, measures, times_s[-1] + np.arange(-steps, 1) / RATE_HZ)
    return low_passed(series, cut_off_hz) if cut_off_hz else series


def measured(joints: Floats) -> Floats:
    """… × (shoulder, elbow, wrist) × (x, y) to … × measure. The angle is in radians."""
    shoulder, elbow, wrist = np.moveaxis(joints, -2, 0)
    upper, fore = shoulder - elbow, wrist - elbow
    cross = upper[..., 0] * fore[..., 1] - upper[..., 1] * fore[..., 0]
    angle = np.arctan2(np.abs(cross), (upper * fore).sum(axis=-1))  # the paper's arc cosine, defined at 0
    lengths = np.linalg.norm([upper, fore], axis=-1)
    return np.stack([*lengths, angle, shoulder[..., 1] - wrist[..., 1]], axis=-1)


def interpolated(times_s: Floats, measures: Floats, wanted_s: Floats) -> Floats:
    """Bridges gaps and uneven frame times alike."""
    series = np.full((len(wanted_s), *measures.shape[1:]), np.nan)
    for arm in range(measures.shape[1]):
        is_seen = np.isfinite(measures[:, arm].sum(axis=-1))
        if is_seen.mean() >= _LEAST_SEEN_SHARE:
            for measure in MEASURES:
                known = measures[is_seen, arm, measure]
                series[:, arm, measure] = np.interp(wanted_s, times_s[is_seen], known)
    return series


def low_passed(series: Floats, cut_off_hz: float) -> Floats:
    """A second-order Butterworth filter, run forwards and then backwards so that nothing lags.

    Written out, since importing SciPy's would take most of a second of a call's processor.
    """
    if not 0 < cut_off_hz < RATE_HZ / 2:
        raise ValueError(f"at {RATE_HZ:g} samples a second, a cut-off must be under {RATE_HZ / 2:g} Hz")
    warped = math.tan(math.pi * cut_off_hz / RATE_HZ)
    scale = 1 + math.sqrt(2) * warped + warped**2
    gain, back_1 = warped**2 / scale, 2 * (warped**2 - 1) / scale
    back_2 = 4 * gain - 1 - back_1  # so that a constant passes unchanged
    for _ in range(2):
        padded = np.concatenate([series[:1], series[:1], series])
        result = padded.copy()
        result[2:] = gain * (padded[2:] + 2 * padded[1:-1] + padded[:-2])
        for step in range(2, len(result)):
            result[step] -= back_1 * result[step - 1] + back_2 * result[step - 2]
        series = result[:1:-1]
    return series

"""A two-jointed figure that acts out motions, seen from any side. Everything it gives is synthetic.

Places are those of a wrist from its own shoulder, in torso lengths: inwards, up and forwards.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shroudcam.filters.gestures.series import RATE_HZ, Arms, Floats

type Place = tuple[float, float, float]
type Script = Sequence[tuple[float, Place]]  # when the wrist is where

HANGING, ON_DESK, BROWSING = (0.0, -1.05, 0.1), (0.1, -0.55, 0.6), (0.25, -0.4, 0.5)
AT_EYE, HELD_UP, HELD_OUT = (0.2, 0.2, 0.35), (0.2, 0.1, 0.7), (0.15, 0.2, 1.0)
AT_EAR, AT_MOUTH, WAVING = (0.05, 0.15, 0.15), (0.28, 0.1, 0.3), (-0.45, 0.4, 0.25)
AIMING = (AT_EYE, HELD_UP, HELD_OUT)

_TORSO_PX = 100.0
_HALF_SHOULDERS = 0.36


@dataclass(frozen=True)
class Puppet:
    turn_rad: float = 0.0  # from facing the camera
    upper_arm: float = 0.58
    forearm: float = 0.52
    elbows_out: float = 0.3  # 0 keeps them down

    def act(self, right: Script, left: Script) -> list[Arms]:
        times_s = np.arange(round(max(right[-1][0], left[-1][0]) * RATE_HZ) + 1) / RATE_HZ
        arms = [self._seen(_path(script, times_s), side) for script, side in ((right, 1), (left, -1))]
        joints_px = np.stack(arms, axis=1) * _TORSO_PX
        return [Arms(float(at_s), joints, _TORSO_PX) for at_s, joints in zip(times_s, joints_px, strict=True)]

    def _seen(self, wrists: Floats, side: int) -> Floats:
        distance = np.linalg.norm(wrists, axis=1, keepdims=True)
        towards, reach = wrists / distance, np.minimum(distance, 0.99 * (self.upper_arm + self.forearm))
        along = (self.upper_arm**2 - self.forearm**2 + reach**2) / (2 * reach)
        # An elbow sinks under a raised wrist, and falls behind a hanging one.
        bend = np.cross((1.0, 0.0, 0.0), towards) - (self.elbows_out, 0.0, 0.0)
        bend -= (bend * towards).sum(axis=1, keepdims=True) * towards
        bend /= np.linalg.norm(bend, axis=1, keepdims=True)
        elbows = along * towards + np.sqrt(np.maximum(self.upper_arm**2 - along**2, 0)) * bend
        inwards, up, forwards = np.stack([0 * elbows, elbows, reach * towards]).T
        across = side * (inwards - _HALF_SHOULDERS)
        return np.stack([across * math.cos(self.turn_rad) + forwards * math.sin(self.turn_rad), -up], axis=-1)


def _path(script: Script, times_s: Floats) -> Floats:
    """People reach with the least jerk."""
    moments_s, places = np.array([at_s for at_s, _ in script]), np.array([place for _, place in script])
    progress = np.interp(times_s, moments_s, np.arange(len(script)))
    leg = np.minimum(progress.astype(int), len(script) - 2)
    share = (progress - leg)[:, None]
    path: Floats = places[leg] + (places[leg + 1] - places[leg]) * share**3 * (10 - 15 * share + 6 * share**2)
    return path

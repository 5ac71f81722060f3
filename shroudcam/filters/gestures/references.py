"""Motions to compare with: one arm each, from rest to a camera held still."""

import math
from functools import cache

import numpy as np

from shroudcam.filters.gestures import puppet
from shroudcam.filters.gestures.series import WRIST_HEIGHT, Floats, series_of

STEPS = 16  # every reference has this many, so that they are matched all at once
LEAST_RISE = 0.25  # of a wrist, in torso lengths
_STEPS_BEFORE, _STEPS_AFTER = 2, 6
_VIEWS = 6  # over half a turn: an arm measures the same from behind, and in a mirror


@cache
def built_in() -> Floats:
    """Reference × time × measure. They are synthetic."""
    scripts = [
        [(0.0, rest), (0.5, rest), (1.5, aim), (2.5, aim)]
        for rest in (puppet.HANGING, puppet.BROWSING)
        for aim in puppet.AIMING
    ]
    figures = [puppet.Puppet(turn_rad=math.pi * view / _VIEWS) for view in range(_VIEWS)]
    motions = (series_of(figure.act(script, script)) for figure in figures for script in scripts)
    return np.array([raises_in(motion)[0] for motion in motions])


def rise_of(arm: Floats) -> Floats:
    """At each step, how far the wrist is above its lowest so far."""
    return arm[:, WRIST_HEIGHT] - np.minimum.accumulate(arm[:, WRIST_HEIGHT])


def raises_in(series: Floats) -> list[Floats]:
    """A reference for each arm that rises, without the wait before it and whatever comes after."""
    references = []
    for arm in series.transpose(1, 0, 2):
        rise = rise_of(arm)
        if not rise.max() >= LEAST_RISE:
            continue
        top = int(np.argmax(rise >= 0.9 * rise.max()))
        foot = int(np.flatnonzero(rise[:top] <= 0.1 * rise.max())[-1])
        steps = np.linspace(foot - _STEPS_BEFORE, top + _STEPS_AFTER, STEPS)
        references.append(np.column_stack([np.interp(steps, range(len(arm)), column) for column in arm.T]))
    return references

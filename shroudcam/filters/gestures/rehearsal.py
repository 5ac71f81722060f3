"""Synthetic people of many builds, tempos and angles, seen through a pose model's errors."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shroudcam.filters.gestures import puppet
from shroudcam.filters.gestures.puppet import Place, Puppet, Script
from shroudcam.filters.gestures.series import Arms

PHOTO = "taking a photo"
OTHER_ACTS = ("browsing", "phoning", "drinking", "waving")
JITTER = 0.03  # of a joint from frame to frame, in torso lengths
_MISSED_SHARE, _MISPLACED_SHARE, _MISPLACED_BY = 0.08, 0.03, 0.3
_LENGTH_S = 4.0


def performances(act: str, count: int, seed: int) -> Iterator[list[Arms]]:
    random = np.random.default_rng([seed, (PHOTO, *OTHER_ACTS).index(act)])
    for _ in range(count):
        figure = Puppet(turn_rad=random.uniform(-math.pi, math.pi), elbows_out=random.uniform(0, 0.8))
        figure = replace(figure, upper_arm=random.normal(0.58, 0.04), forearm=random.normal(0.52, 0.04))
        active = _script(act, random)
        uses_both = act in (PHOTO, "browsing") and random.random() < 0.5
        scripts = (active, active if uses_both else [active[0], (_LENGTH_S, active[0][1])])
        right, left = scripts if random.random() < 0.5 else scripts[::-1]
        yield _with_errors(figure.act(right, left), random)


def _script(act: str, random: np.random.Generator) -> Script:
    def near(*places: Place) -> Place:
        inwards, up, forwards = random.normal(places[random.integers(len(places))], 0.07)
        return inwards, up, forwards

    rest = near(puppet.HANGING, puppet.ON_DESK, puppet.BROWSING)
    start_s = random.uniform(0.5, 1.2)
    there_s = start_s + random.uniform(0.5, 1.6)
    lead = [(0.0, rest), (start_s, rest)]
    if act == "drinking":
        sip = near(puppet.AT_MOUTH)
        return [*lead, (there_s, sip), (there_s + 0.4, sip), (_LENGTH_S, rest)]
    if act == "waving":
        return [*lead, *((at_s, near(puppet.WAVING)) for at_s in np.linspace(there_s, _LENGTH_S, 6))]
    goal = near(*{PHOTO: puppet.AIMING, "browsing": (puppet.BROWSING,), "phoning": (puppet.AT_EAR,)}[act])
    return [*lead, (there_s, goal), (_LENGTH_S, goal)]


def _with_errors(samples: list[Arms], random: np.random.Generator) -> list[Arms]:
    torso_px = samples[0].torso_px
    joints = np.array([sample.joints_px for sample in samples])
    spread = np.where(random.random((*joints.shape[:-1], 1)) < _MISPLACED_SHARE, _MISPLACED_BY, JITTER)
    joints += random.normal(size=joints.shape) * spread * torso_px
    joints[random.random(joints.shape[:2]) < _MISSED_SHARE] = np.nan
    guessed_px = torso_px * random.uniform(0.85, 1.15)  # hips are often out of sight
    return [Arms(sample.time_s, seen, guessed_px) for sample, seen in zip(samples, joints, strict=True)]

"""Stand-ins for the models, driven by puppets. Each person has a third of the frame."""

from types import SimpleNamespace

import numpy as np

from shroudcam.app.lookout.follower import ARM_JOINTS
from shroudcam.filters.gestures import puppet
from shroudcam.models.pose import Joint, Pose
from shroudcam.values import Box, Frame, Size

SIZE = Size(900, 300)
LEFT, MIDDLE, RIGHT = (Box(third / 3 + 0.08, 0.1, third / 3 + 0.25, 0.95) for third in range(3))
LENGTH_S = 30.0


def holding(place):
    return [(0.0, place), (LENGTH_S, place)]


def raising(place, at_s=3.0, until_s=7.0):
    low = puppet.HANGING
    return [(0.0, low), (at_s, low), (at_s + 1, place), (until_s, place), (until_s + 1, low), (LENGTH_S, low)]


class Cast:
    """`verdict` is the judge's, from the time and whether the person's hand is up."""

    def __init__(self, scripts, verdict=lambda time_s, is_up: 0.95 if is_up else 0.02):
        rest = holding(puppet.HANGING)
        self._acts = {_third(box): puppet.Puppet(0.4).act(script, rest) for box, script in scripts.items()}
        self._verdict, self._step = verdict, 0
        self.has_poses, self.looks_s, self.pose_runs = True, [], 0
        self.models = SimpleNamespace(poses=lambda: self, judge=lambda: self)

    def frame(self, step, *, is_still=False):
        self._step = step
        level = 0 if is_still else (step * 50 + step // 10 * 37) % 251
        return Frame(np.full((SIZE.height, SIZE.width, 3), level, np.uint8), step / 10)

    def estimate(self, image_bgr, box):
        self.pose_runs += 1
        return self._pose(_third(box)) if self.has_poses else None

    def follow(self, image_bgr, earlier):
        return self.estimate(image_bgr, Box(*earlier.neck, *earlier.neck))

    def chance(self, image_bgr, box, pose, things):
        self.looks_s.append(self._step / 10)
        return self._verdict(self._step / 10, self._pose(_third(box)).wrist_heights.max() > 0)

    def _pose(self, third):
        pixels = np.zeros((33, 2))
        pixels[ARM_JOINTS] = self._acts[third][self._step].joints_px
        pixels[[Joint.LEFT_HIP, Joint.RIGHT_HIP], 1] = 100
        return Pose(
            (pixels + np.array([150 + 300 * third, 100])) / SIZE, np.ones(33), 1.0, SIZE, np.zeros((2, 2))
        )


def _third(box):
    return int((box.x0 + box.x1) / 2 * 3)

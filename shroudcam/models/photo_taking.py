"""Judge from one picture whether each person in it is taking a photo."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from shroudcam.models.errors import require_finite
from shroudcam.models.pose import Floats, Joint, Pose, PoseEstimator
from shroudcam.models.prompts import SHARPNESS, load_prompts
from shroudcam.values import Box, Image, Instance

type Embed = Callable[[Image], Floats]

LIKELY = 0.5  # from here on, one picture counts as showing it
LEAST_PERSON_SCORE = 0.7
MOST_PEOPLE = 6  # each costs a run of SigLIP
RAISED_HEIGHT = -0.3  # of a wrist over its shoulder, in torso lengths; texting is mostly lower
_SHORTEST_PERSON_PX = 64
_DEVICES = ("cell phone", "remote")  # the detector knows no cameras, and calls small ones by these names
_HAND_REACH, _DEVICE_UNDER_SHOULDERS = 0.4, 0.1  # in torso lengths
# A logistic regression on the tuning half of benchmarks/lookout.py, with the bias raised towards warning.
_BIAS, _LOOK_WEIGHT, _HANDS_WEIGHT, _DEVICE_WEIGHT = 1.3, 1.2, 0.6, 0.6


class PhotoTakingJudge:
    """Any thread may call it. `embed` is SigLIP's image tower."""

    def __init__(self, embed: Embed, poses: PoseEstimator) -> None:
        self._embed, self._poses = embed, poses
        self._prompts = load_prompts("photo taking")

    def judge(self, image_bgr: Image, instances: Sequence[Instance]) -> list[tuple[Instance, float]]:
        """The probability for each person who is `worth_judging`, nearest first."""
        people = {item.box: item for item in instances if item.score_as(["person"]) >= LEAST_PERSON_SCORE}
        return [
            (people[box], self.chance(image_bgr, box, self._poses.estimate(image_bgr, box), instances))
            for box in worth_judging(people, image_bgr)
        ]

    def chance(self, image_bgr: Image, box: Box, pose: Pose | None, things: Sequence[Instance]) -> float:
        """For one person. Without a pose, as when a camera hides the face, their look decides alone."""
        embedding = self._embed(_upper_body(image_bgr, box))
        require_finite(embedding, "embedding")
        pro, contra = (
            np.logaddexp.reduce(SHARPNESS * (self._prompts[side] @ embedding)) for side in ("for", "against")
        )
        log_odds = _BIAS + _LOOK_WEIGHT * float(pro - contra)
        if pose:
            log_odds += _HANDS_WEIGHT * _raised_hand(pose) + _DEVICE_WEIGHT * _raised_device(pose, things)
        return float(1 + np.tanh(log_odds / 2)) / 2


def worth_judging(people: Iterable[Box], image_bgr: Image) -> list[Box]:
    """The largest few, and nobody too small for their hands to show."""
    tall = (box for box in people if box.height * image_bgr.shape[0] >= _SHORTEST_PERSON_PX)
    return sorted(tall, key=lambda box: -box.area)[:MOST_PEOPLE]


def _upper_body(image_bgr: Image, box: Box) -> Image:
    """Nearly square, so that the hands get as many of SigLIP's pixels as they can."""
    left, top, right, bottom = np.multiply(box, image_bgr.shape[1::-1] * 2)
    width = right - left
    height = min(bottom - top, max(1.2 * width, 0.55 * (bottom - top)))
    margin = max(0.1 * width, (0.8 * height - width) / 2)
    rows = slice(int(max(top - 0.08 * height, 0)), int(top + height))
    return image_bgr[rows, int(max(left - margin, 0)) : int(right + margin)]


def _raised_hand(pose: Pose) -> float:
    """From -1 for plainly low to 1 for plainly raised."""
    higher = int(pose.wrist_heights.argmax())
    lift = np.clip(1 - pose.wrist_heights[higher] / RAISED_HEIGHT, -1, 1)
    return float(lift * pose.visibility[Joint.LEFT_WRIST + higher])


def _raised_device(pose: Pose, things: Sequence[Instance]) -> float:
    hands = pose.pixels[[Joint.LEFT_INDEX, Joint.RIGHT_INDEX]]
    lowest = pose.neck[1] * pose.frame_size.height + _DEVICE_UNDER_SHOULDERS * pose.torso_px
    scores = [0.0]
    for thing in things:
        centre = np.reshape(thing.box, (2, 2)).mean(axis=0) * pose.frame_size
        if centre[1] < lowest and np.linalg.norm(hands - centre, axis=1).min() < _HAND_REACH * pose.torso_px:
            scores.append(thing.score_as(_DEVICES))
    return max(scores)

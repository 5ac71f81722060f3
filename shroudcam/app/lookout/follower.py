"""Keep up with one person between checks, by their pose."""

import math
from enum import Enum, auto

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.filters.gestures.series import Arms, Floats
from shroudcam.models.photo_taking import RAISED_HEIGHT
from shroudcam.models.pictures import resized
from shroudcam.models.pose import Joint, Pose, PoseEstimator
from shroudcam.values import Box, Frame, Image, Size

ARM_JOINTS = np.array(
    [
        (Joint.RIGHT_SHOULDER, Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST),
        (Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST),
    ]
)
_LEAST_VISIBILITY = 0.3
_FOLLOW_WITHIN_S = 0.7  # an older pose no longer says where to look
_SEARCH_EVERY_S = 0.5  # for someone whose pose was lost
_HAND_SIZE = 0.3  # with what it holds, in torso lengths
_GLANCE, _STILL_LEVELS = Size(24, 24), 20


class Hands(Enum):
    RAISED = auto()
    UNSEEN = auto()
    LOW = auto()


class Follower:
    def __init__(self, box: Box) -> None:
        self.pose: Pose | None = None
        self._box = box
        self._seen_at_s = self._searched_at_s = -math.inf
        self._glance: Image | None = None

    @property
    def box(self) -> Box:
        """Takes in hands that were raised after the detector last saw them."""
        box = self._box.clipped()
        if pose := self.pose:
            across, down = (_HAND_SIZE * pose.torso_px / side for side in pose.frame_size)
            for wrist in ARM_JOINTS[:, -1]:
                if pose.visibility[wrist] >= _LEAST_VISIBILITY:
                    x, y = pose.points[wrist].tolist()
                    box = box.joined(Box(x, y, x, y).padded(across, down))
        return box

    @property
    def hands(self) -> Hands:
        if self.pose is None:
            return Hands.UNSEEN
        is_seen = _seen(self.pose)[[Joint.LEFT_WRIST, Joint.RIGHT_WRIST]]
        is_high = self.pose.wrist_heights >= RAISED_HEIGHT
        if (is_seen & is_high).any():
            return Hands.RAISED
        return Hands.LOW if is_seen.any() and not is_high.any() else Hands.UNSEEN

    def place(self, box: Box) -> None:
        """The detector has the last word, in case the pose has strayed to a neighbour."""
        self._box = box
        if self.pose and not _fits(self.pose, box):
            self.pose, self._glance, self._searched_at_s = None, None, -math.inf

    def advance(self, frame: Frame, poses: PoseEstimator) -> Arms | None:
        glance = self._glance_at(frame)
        # Most people in a café sit still, and the same pixels would give the same pose.
        if self._glance is None or cv2.norm(glance, self._glance, cv2.NORM_INF) > _STILL_LEVELS:
            self._find(frame, poses)
        self._seen_at_s = frame.time_s
        return _arms(self.pose, frame.time_s) if self.pose else None

    def _find(self, frame: Frame, poses: PoseEstimator) -> None:
        earlier = self.pose if frame.time_s - self._seen_at_s <= _FOLLOW_WITHIN_S else None
        self.pose = earlier and poses.follow(frame.image_bgr, earlier)
        if earlier and self.pose:
            self._box = _shifted(self._box, self.pose.neck - earlier.neck)
        elif frame.time_s - self._searched_at_s >= _SEARCH_EVERY_S:
            self.pose, self._searched_at_s = poses.estimate(frame.image_bgr, self._box), frame.time_s
        else:
            return
        if self.pose and not _fits(self.pose, self._box):
            self.pose = None
        self._glance = self._glance_at(frame)

    def _glance_at(self, frame: Frame) -> Image:
        return resized(self._box.grown(0.15).cut_from(frame.image_bgr), _GLANCE).copy()


def _seen(pose: Pose) -> NDArray[np.bool]:
    """A joint under the frame's edge is only guessed, but it is certainly low, and a raise starts there."""
    return (pose.visibility >= _LEAST_VISIBILITY) | (pose.points[:, 1] > 1)


def _arms(pose: Pose, time_s: float) -> Arms:
    return Arms(time_s, np.where(_seen(pose)[:, None], pose.pixels, np.nan)[ARM_JOINTS], pose.torso_px)


def _fits(pose: Pose, box: Box) -> bool:
    """The presenter's shoulders are too wide for the box of someone behind them."""
    (x, y), place = pose.neck, box.grown(0.1)
    span = np.ptp(pose.points[ARM_JOINTS[:, 0], 0])
    return bool(place.x0 <= x <= place.x1 and place.y0 <= y <= place.y1 + 0.2 and span <= 1.5 * box.width)


def _shifted(box: Box, by: Floats) -> Box:
    """Its centre stays in the frame, and so does a part of it."""
    corners = np.reshape(box, (2, 2))
    centre = corners.mean(axis=0)
    return Box(*(corners + np.clip(centre + by, 0, 1) - centre).ravel().tolist())

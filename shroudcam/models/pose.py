"""Find the joints of one person with MediaPipe's pose models."""

import threading
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.models.detections import sigmoid
from shroudcam.models.errors import require_finite
from shroudcam.models.mediapipe import load_interpreter
from shroudcam.models.pictures import resized
from shroudcam.models.recipes import POSE_FINDER, POSE_LANDMARKS
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Image, Size, size_of

type Floats = NDArray[np.float64]

_JOINTS = 33  # two more follow, which frame the body for the next look
_MARGIN = 1.25  # the models were trained with this much room round the body
_SMALLEST_RADIUS_PX = 12
_LEAST_PRESENCE = 0.5
_FINDER_ANCHORS = np.array(
    [
        ((column + 0.5) / cells, (row + 0.5) / cells)
        for cells, per_cell in ((28, 2), (14, 2), (7, 6))
        for row in range(cells)
        for column in range(cells)
        for _ in range(per_cell)
    ]
)


class Joint(IntEnum):
    """Rows of `Pose.points`. Left and right are the person's own."""

    NOSE = 0
    LEFT_EYE, RIGHT_EYE = 2, 5
    LEFT_EAR, RIGHT_EAR = 7, 8
    LEFT_SHOULDER, RIGHT_SHOULDER = 11, 12
    LEFT_ELBOW, RIGHT_ELBOW = 13, 14
    LEFT_WRIST, RIGHT_WRIST = 15, 16
    LEFT_INDEX, RIGHT_INDEX = 19, 20
    LEFT_HIP, RIGHT_HIP = 23, 24
    LEFT_KNEE, RIGHT_KNEE = 25, 26
    LEFT_ANKLE, RIGHT_ANKLE = 27, 28


@dataclass(frozen=True, eq=False)
class Pose:
    points: Floats  # 33 × (x, y) in shares of the frame; joints beyond its edge are guesses
    visibility: Floats  # for each joint, the chance that it is in the frame and not behind something
    presence: float  # the chance that this is a person at all
    frame_size: Size
    axis: Floats  # the middle of the hips and a point over the head, in shares

    @property
    def pixels(self) -> Floats:
        """For lengths and angles, which shares would stretch."""
        return self.points * np.array(self.frame_size, np.float64)

    @property
    def neck(self) -> Floats:
        """Between the shoulders, in shares."""
        return self._between(Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER)

    @property
    def torso_px(self) -> float:
        """From neck to hips: a measure of size that turning round does not change."""
        torso = self.neck - self._between(Joint.LEFT_HIP, Joint.RIGHT_HIP)
        return max(float(np.linalg.norm(torso * self.frame_size)), 1.0)

    @property
    def wrist_heights(self) -> Floats:
        """Left and right, over their shoulders, in torso lengths."""
        rows = self.pixels[:, 1]
        shoulders = rows[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]]
        heights: Floats = (shoulders - rows[[Joint.LEFT_WRIST, Joint.RIGHT_WRIST]]) / self.torso_px
        return heights

    def _between(self, one: Joint, other: Joint) -> Floats:
        middle: Floats = self.points[[one, other]].mean(axis=0)
        return middle


class PoseEstimator:
    """Any thread may call it. Calls take turns."""

    def __init__(self, store: ModelStore) -> None:
        self._finder = _Model(store.prepared(POSE_FINDER), darkest=-1.0)
        self._landmarks = _Model(store.prepared(POSE_LANDMARKS), darkest=0.0)

    def estimate(self, image_bgr: Image, box: Box) -> Pose | None:
        """The pose of the person in that box, or None if the models see nobody there."""
        corners = np.reshape(box, (2, 2)) * image_bgr.shape[1::-1]
        centre, radius = corners.mean(axis=0), (corners[1] - corners[0]).max() / 2
        if not radius >= _SMALLEST_RADIUS_PX:
            return None
        upright = np.array([centre, centre - (0, radius)])
        # The landmarks want the hips in the middle, and a box often ends above them.
        axis = self._find_axis(image_bgr, upright, corners)
        if axis is not None and (pose := _if_present(self._look(image_bgr, axis))):
            return pose
        # The finder needs a face. Without one, a rough look frames a second.
        return self.follow(image_bgr, self._look(image_bgr, upright))

    def follow(self, image_bgr: Image, earlier: Pose) -> Pose | None:
        """The same person a moment later, at about half the cost of `estimate`."""
        axis = earlier.axis * image_bgr.shape[1::-1]
        if np.linalg.norm(axis[1] - axis[0]) < _SMALLEST_RADIUS_PX:
            return None
        return _if_present(self._look(image_bgr, axis))

    def _find_axis(self, image_bgr: Image, upright: Floats, corners: Floats) -> Floats | None:
        (offsets, logits), to_frame = self._finder.run(image_bgr, upright)
        # Each candidate is a face's box, and then the body's axis.
        points = offsets.reshape(-1, 6, 2)[:, [0, 2, 3]] + _FINDER_ANCHORS[:, None] * self._finder.side
        faces, axes = _moved(points[:, 0], to_frame), points[:, 1:]
        is_inside = ((corners[0] <= faces) & (faces <= corners[1])).all(axis=1)
        best = np.where(is_inside, logits[:, 0], -np.inf).argmax()
        return _moved(axes[best], to_frame) if is_inside[best] and logits[best, 0] > 0 else None

    def _look(self, image_bgr: Image, axis: Floats) -> Pose:
        (landmarks, presence), to_frame = self._landmarks.run(image_bgr, axis)
        rows, size = landmarks.reshape(-1, 5), size_of(image_bgr)
        points = _moved(rows[:, :2], to_frame) / size
        visibility = sigmoid(rows[:_JOINTS, 3])
        visibility[((points[:_JOINTS] < 0) | (points[:_JOINTS] > 1)).any(axis=1)] = 0
        return Pose(points[:_JOINTS], visibility, float(presence[0]), size, points[_JOINTS : _JOINTS + 2])


class _Model:
    def __init__(self, path: Path, *, darkest: float) -> None:
        self._interpreter, self._lock = load_interpreter(path), threading.Lock()
        self._darkest = np.float32(darkest)
        [self._input] = self._interpreter.get_input_details()
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()[:2]]
        self.side = int(self._input["shape"][1])

    def run(self, image_bgr: Image, axis: Floats) -> tuple[list[Floats], Floats]:
        """On the square that stands on `axis`. Also gives the map from its pixels to the frame's."""
        up = (axis[1] - axis[0]) * _MARGIN
        right = np.array([-up[1], up[0]])
        to_frame = np.column_stack([right * 2 / self.side, -up * 2 / self.side, axis[0] - right + up])
        # Warping samples points, so a large body is cut out at twice the size and then averaged.
        fineness = 2 if np.linalg.norm(up) > 0.75 * self.side else 1
        square = cv2.warpAffine(
            image_bgr,
            to_frame / (fineness, fineness, 1),
            (self.side * fineness,) * 2,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        square_rgb = cv2.cvtColor(resized(square, Size(self.side, self.side)), cv2.COLOR_BGR2RGB)
        levels = square_rgb[None] * ((1 - self._darkest) / 255) + self._darkest
        with self._lock:
            self._interpreter.set_tensor(self._input["index"], levels)
            self._interpreter.invoke()
            outputs = [self._interpreter.get_tensor(index)[0].astype(np.float64) for index in self._outputs]
        for output in outputs:
            require_finite(output, "pose")
        return outputs, to_frame


def _moved(points: Floats, affine: Floats) -> Floats:
    return np.asarray(points @ affine[:, :2].T + affine[:, 2])


def _if_present(pose: Pose) -> Pose | None:
    return pose if pose.presence >= _LEAST_PRESENCE else None

"""What a person's joints say about a private situation: their posture, and how much of them is bare."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shroudcam.models.pose import Floats, Joint, Pose
from shroudcam.values import Image

_SEEN = 0.5
_SHOULDERS = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]
_HIPS = [Joint.LEFT_HIP, Joint.RIGHT_HIP]
_KNEES = [Joint.LEFT_KNEE, Joint.RIGHT_KNEE]
_EYES = [Joint.LEFT_EYE, Joint.RIGHT_EYE]
_ELBOWS = [Joint.LEFT_ELBOW, Joint.RIGHT_ELBOW]
_LEAST_SAMPLES = 10
_SHADES = (0.35, 2.2)  # the brightness of skin, beside that of the face
_SATURATIONS = (0.55, 2.0)  # skin in shade is more saturated
_SAME_HUE = 0.1
_LEAST_TINT = 0.04
_DARK = 6.0  # added to each channel, so that noise in the shadows has no tint


@dataclass(frozen=True)
class Body:
    is_lying: bool = False
    is_seated: bool = False  # and seen down to the knees
    shows_hips: bool = False  # more than a call's head and shoulders
    has_arms_up: bool = False
    bare_torso: float | None = None  # None: it is out of view, or there is no colour to go by
    bare_thighs: float = 0.0


def read_body(image_bgr: Image, pose: Pose) -> Body:
    joints, seen = pose.pixels, pose.visibility >= _SEEN
    shoulders, hips, knees, eyes = (joints[pair] for pair in (_SHOULDERS, _HIPS, _KNEES, _EYES))
    shows_hips, shows_knees = bool(seen[_HIPS].any()), bool(seen[_KNEES].any())
    spine = hips.mean(axis=0) - shoulders.mean(axis=0)
    across, down = spine if shows_hips else shoulders.mean(axis=0) - eyes.mean(axis=0)
    cheeks = eyes + (joints[Joint.NOSE] - eyes.mean(axis=0))
    face = _colours(image_bgr, _between(cheeks[0], cheeks[1], 0, 1, 9))
    left, right = (_between(shoulders[side], hips[side], 0.1, 0.8, 12) for side in (0, 1))
    torso = _colours(image_bgr, _between(left, right, 0.1, 0.9, 7))
    thighs = _colours(image_bgr, _between(hips, knees, 0.15, 0.7, 8))
    return Body(
        is_lying=bool(abs(across) > down),
        is_seated=shows_knees and bool((knees - hips)[:, 1].mean() < 0.5 * np.hypot(*spine)),
        shows_hips=shows_hips,
        has_arms_up=bool((seen[_ELBOWS] & (joints[_ELBOWS, 1] < shoulders[:, 1])).any()),
        bare_torso=_share_like(face, torso),
        bare_thighs=(shows_knees and _share_like(face, thighs)) or 0.0,
    )


def _between(start: Floats, end: Floats, first: float, last: float, count: int) -> Floats:
    return np.linspace(start + first * (end - start), start + last * (end - start), count).reshape(-1, 2)


def _colours(image_bgr: Image, points: Floats) -> Floats:
    """Of the points in the picture, as logarithms, so that shade moves all three channels alike."""
    inside = ((points >= 0) & (points < image_bgr.shape[1::-1])).all(axis=1)
    x, y = points[inside].astype(int).T
    return np.asarray(np.log(image_bgr[y, x] + _DARK))


def _share_like(face: Floats, colours: Floats) -> float | None:
    """The person's own face is the measure of skin, whatever its tone and the light."""
    if not len(face) or len(colours) < _LEAST_SAMPLES:
        return None
    skin = np.median(face, axis=0)
    shade, tint = colours.mean(axis=1) - skin.mean(), skin - skin.mean()
    if np.linalg.norm(tint) < _LEAST_TINT:  # a picture without colour
        return None
    tints = colours - colours.mean(axis=1, keepdims=True)
    saturation = tints @ tint / (tint @ tint)
    off_hue = np.linalg.norm(tints - np.outer(saturation, tint), axis=1)
    is_alike = _is_within(np.exp(shade), _SHADES) & _is_within(saturation, _SATURATIONS)
    return float(np.mean(is_alike & (off_hue < _SAME_HUE)))


def _is_within(values: Floats, limits: tuple[float, float]) -> NDArray[np.bool_]:
    return (limits[0] < values) & (values < limits[1])

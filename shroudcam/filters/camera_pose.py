"""Where the camera points now, relative to where it pointed before."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.filters.grid import area, pare
from shroudcam.values import Image, Mask, Size, size_of

# 3×3, from places in an earlier picture to the same places in a later one, in cells of the grid.
type Pose = NDArray[Any]
UNMOVED: Pose = np.eye(3)

MIN_LANDMARKS = 6
STEADY_CELLS = 0.15
LEAST_MISS, WORST_MISS = 4, 32  # levels: noise weighs nothing, and a passer-by no more than an edge


def displacement(pose: Pose, grid: Size) -> float:
    """How far the corner that moves most has moved, in cells."""
    corners = np.array([[0, grid.width, 0, grid.width], [0, 0, grid.height, grid.height], [1, 1, 1, 1]])
    return float(np.abs(pose @ corners - corners).max())


def warp(image: Image, pose: Pose, grid: Size, *, is_mask: bool = False) -> Image:
    """Move a picture of any size. What comes into view is off in a mask, and a smear in a picture."""
    if pose is UNMOVED:
        return image
    size = size_of(image)
    x, y = size.width / grid.width, size.height / grid.height
    scale = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    move = (scale @ pose @ np.linalg.inv(scale))[:2]
    if is_mask:
        return cv2.warpAffine(image, move, size, flags=cv2.INTER_NEAREST)
    return cv2.warpAffine(image, move, size, borderMode=cv2.BORDER_REPLICATE)


def find_landmarks(grey: Mask, usable: Mask) -> NDArray[Any]:
    corners = cv2.goodFeaturesToTrack(grey, 48, 0.01, 10, mask=usable)
    return np.empty((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)


def measure_pose(then: Mask, now: Mask, landmarks: NDArray[Any], guess: Pose, *, levels: int) -> Pose | None:
    """`None` unless most landmarks agree on one movement."""
    if len(landmarks) < MIN_LANDMARKS:
        return None
    start = cv2.transform(landmarks[None], guess[:2])[0]
    found, tracked, _ = cv2.calcOpticalFlowPyrLK(
        then, now, landmarks, start, winSize=(11, 11), maxLevel=levels, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    kept = tracked.ravel() > 0
    if kept.sum() < MIN_LANDMARKS:
        return None
    move, agreeing = cv2.estimateAffinePartial2D(landmarks[kept], found[kept], ransacReprojThreshold=0.6)
    if move is None or agreeing.sum() < max(MIN_LANDMARKS, 0.4 * kept.sum()):
        return None
    return np.vstack([move, [0, 0, 1]])


def find_pose(
    then: Mask, now: Mask, seen: Mask, free: Mask, landmarks: NDArray[Any], current: Pose, *, far: bool
) -> Pose:
    """`current` itself, unless another pose fits clearly better: landmarks on a playing screen move too.

    `seen` is the usable part of `then`, and `free` of `now`.
    """
    grid = size_of(now)
    usable: Mask = pare(warp(seen, current, grid, is_mask=True), 2) & free

    def misfit(pose: Pose) -> float:
        compared = cv2.min(usable, pare(warp(seen, pose, grid, is_mask=True), 2))
        misses = cv2.absdiff(warp(then, pose, grid), now).clip(LEAST_MISS, WORST_MISS)
        return cv2.mean(misses, compared)[0] - LEAST_MISS if area(compared) else WORST_MISS

    x, y = (landmarks @ current[:2, :2].T + current[:2, 2]).astype(int).T
    in_view = free[y.clip(0, grid.height - 1), x.clip(0, grid.width - 1)] > 0
    guesses = [measure_pose(then, now, landmarks[in_view], current, levels=3 if far else 1)]
    if far:
        shift = measure_shift(warp(then, current, grid), now, usable) @ current
        in_both = cv2.min(pare(seen, 2), warp(free, np.linalg.inv(shift), grid, is_mask=True))
        guesses.append(refine(then, now, in_both, shift))
    moves = [
        pose
        for pose in guesses
        if pose is not None and displacement(pose @ np.linalg.inv(current), grid) >= STEADY_CELLS
    ]
    best = min(moves, key=misfit, default=None)
    if best is None:
        return current
    # A real move upsets every edge in the room, so undoing it must be a great improvement.
    is_jump = displacement(best @ np.linalg.inv(current), grid) > 2
    if misfit(best) >= (0.6 if is_jump else 0.85) * misfit(current):
        return current
    return UNMOVED if displacement(best, grid) < STEADY_CELLS else best


def measure_shift(then: Mask, now: Mask, usable: Mask) -> Pose:
    """Needs no corners, and reaches further than tracking does."""
    weight = (
        cv2.blur(usable, (9, 9)).astype(np.float32)
        * cv2.createHanningWindow(size_of(now), cv2.CV_32F) ** 0.25
    )
    edges = (cv2.Laplacian(cv2.GaussianBlur(grey, (5, 5), 0), cv2.CV_32F) * weight for grey in (then, now))
    (x, y), _ = cv2.phaseCorrelate(*edges)
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def refine(then: Mask, now: Mask, usable: Mask, pose: Pose) -> Pose:
    """Straight edges pin the view down too, which corner tracking cannot make use of."""
    back: Pose = np.linalg.inv(pose)[:2].astype(np.float32)
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 5, 1e-4)
    try:
        _, back = cv2.findTransformECC(now, then, back, cv2.MOTION_TRANSLATION, stop, usable, 3)
    except cv2.error:  # it did not converge
        return pose
    return np.linalg.inv(np.vstack([back, [0, 0, 1]]))

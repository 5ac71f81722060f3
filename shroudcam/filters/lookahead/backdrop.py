"""The still part of a shot, as far as two checks agree on it. It follows the camera."""

from collections.abc import Sequence

import cv2
import numpy as np

from shroudcam.filters.camera_pose import (
    STEADY_CELLS,
    UNMOVED,
    Pose,
    displacement,
    find_landmarks,
    measure_pose,
    warp,
)
from shroudcam.filters.difference import NOISE, beyond, differs, merely_shaded
from shroudcam.filters.grid import above, area, blank, blobs, close, dense, grow, pare, share
from shroudcam.filters.lookahead.anchors import NEARBY_CELLS, Anchor
from shroudcam.filters.lookahead.moments import Moment
from shroudcam.values import Image, Mask, size_of

RESTLESS_SHARE = 0.005  # of the room; with more of it changed, the camera may have moved
ADRIFT_SHARE = 0.3  # with this much changed, and no pose that explains it, it could point anywhere
LOST_SHARE = 0.6
BETTER = 0.9
FOGGY_CONTRAST = 1.4
PEOPLE_MARGIN = 3
CHANGED_SHARE, STANDING_SHARE = 0.3, 0.85


class Backdrop:
    def __init__(self, first: Moment) -> None:
        self._grid = size_of(first.grey)
        self._picture = self._ghosts = first.steady  # the room, and the ticked things that stand in it
        self._clean = self._haunted = blank(self._grid)  # haunted: a ticked thing stands here
        self._haunting: set[str] = set()  # their labels
        self.is_moving = False

    def compare(self, moments: Sequence[Moment], first: Anchor, last: Anchor) -> None:
        """Learn from the checks at both ends, mark every moment, and move on to the last one's view."""
        poses = self._poses(moments, _free(first))
        changes = len(set(map(id, poses))) - 1 + sum(pose is None for pose in poses)
        self.is_moving = changes > len(poses) / 2
        end = poses[-1]
        restless = blank(self._grid) if end is None else self._learn(first, last, end)
        aligned_to: Pose | None = None
        for moment, pose in zip(moments, poses, strict=True):
            if pose is None:
                aligned_to = None
                continue
            if aligned_to is not None:
                moment.move = UNMOVED if pose is aligned_to else pose @ cv2.invert(aligned_to)[1]
            if pose is not aligned_to:
                aligned_to, picture = pose, warp(self._picture, pose, self._grid)
                clean, haunted = self._moved(self._clean, pose), self._moved(self._haunted, pose)
            different = _different(moment.steady, picture, clean, is_exact=pose is UNMOVED)
            changed = close(dense(different, 1), 1)
            moment.haunted = haunted
            moment.labels |= self._haunting if area(haunted) else set()
            if share(clean, inside=changed) < LOST_SHARE:
                moment.same = clean & ~different & ~changed
                moment.changed = changed | restless if end is UNMOVED else changed
        if end is None:
            self._picture = last.moment.steady
            self._clean = self._haunted = blank(self._grid)
        else:
            self._picture, self._ghosts = (
                warp(one, end, self._grid) for one in (self._picture, self._ghosts)
            )
            self._clean, self._haunted = self._moved(self._clean, end), self._moved(self._haunted, end)

    def _learn(self, first: Anchor, last: Anchor, pose: Pose) -> Mask:
        """Returns where something moves that neither check named, before an unknown background."""
        back = pose if pose is UNMOVED else cv2.invert(pose)[1]
        later, in_view = warp(last.moment.steady, back, self._grid), self._moved(~blank(self._grid), back)
        free_later, sure_later = self._moved(_free(last), back), self._moved(last.sure, back)
        agreed = ~grow(dense(differs(later, first.moment.steady), 1, 0.3), 1) & in_view
        renewed = dense(differs(later, self._picture), 2, 0.3)
        # A detector that loses sight of a ticked thing has not seen it go.
        haunted, standing, arrived = (blank(self._grid) for _ in range(3))
        gone = dense(differs(later, self._ghosts), 2, 0.3)
        is_spoiled = share(self._clean & in_view, inside=renewed) > LOST_SHARE  # by fog, noise or a lamp
        for blob in blobs(self._haunted):
            if is_spoiled or share(blob & free_later, inside=gone) < CHANGED_SHARE:
                haunted |= blob
        for blob in blobs(first.sure | sure_later):
            if max(share(blob, inside=place) for place in (agreed, first.sure & sure_later)) > STANDING_SHARE:
                standing |= blob
            if share(blob, inside=renewed & self._clean) > CHANGED_SHARE:
                arrived |= blob
        # What came in with a secret is likely a part of it that the mask left out.
        came_along = grow(arrived, NEARBY_CELLS) & self._clean & grow(renewed, 1)
        free = _free(first) & free_later & ~haunted
        clean: Mask = agreed & free & ~came_along
        self._picture = cv2.copyTo(later, clean, self._picture.copy())
        self._ghosts = cv2.copyTo(later, standing, self._ghosts.copy())
        self._clean = self._clean | clean
        named = (*first.named, *((label, self._moved(place, back)) for label, place in last.named))
        self._haunting = self._haunting if area(haunted) else set()
        self._haunting |= {label for label, place in named if share(place, inside=standing) > 0.5}
        self._haunted = haunted | standing
        restless: Mask = free & ~self._clean
        return restless

    def _poses(self, moments: Sequence[Moment], free: Mask) -> list[Pose | None]:
        """From the first moment's view to each one's. An unchanged pose is the same object."""
        origin = moments[0].grey
        landmarks = find_landmarks(origin, pare(free, 3))
        poses: list[Pose | None] = []
        pose, expected, usable = UNMOVED, origin, free
        for moment in moments:
            grey = _in_the_tones_of(origin, moment.grey)
            unrest = share(usable, inside=above(cv2.absdiff(grey, expected), NOISE))
            measured = (
                measure_pose(origin, grey, landmarks, pose, levels=3) if unrest > RESTLESS_SHARE else pose
            )
            if (
                measured is not None
                and displacement(measured @ cv2.invert(pose)[1], self._grid) > STEADY_CELLS
            ):
                moved = warp(origin, measured, self._grid), self._moved(free, measured)
                # The landmarks may have gone along with someone who walked past.
                if share(moved[1], inside=above(cv2.absdiff(grey, moved[0]), NOISE)) < BETTER * unrest:
                    pose, (expected, usable) = measured, moved
            poses.append(None if measured is None and unrest > ADRIFT_SHARE else pose)
        return poses

    def _moved(self, mask: Mask, pose: Pose) -> Mask:
        return warp(mask, pose, self._grid, is_mask=True)


def _in_the_tones_of(origin: Mask, grey: Mask) -> Mask:
    """Fog and glare flatten the contrast, and landmarks are tracked by their brightness."""
    (mean, spread), (own_mean, own_spread) = (
        map(np.ndarray.item, cv2.meanStdDev(one)) for one in (origin, grey)
    )
    gain = (spread + 1) / (own_spread + 1)
    if 1 / FOGGY_CONTRAST < gain < FOGGY_CONTRAST:
        return grey
    return cv2.addWeighted(grey, gain, grey, 0, mean - gain * own_mean)


def _free(anchor: Anchor) -> Mask:
    return ~grow(anchor.people | anchor.welcome | anchor.secret, PEOPLE_MARGIN)


def _different(image: Image, picture: Image, where: Mask, *, is_exact: bool) -> Mask:
    different: Mask = differs(image, picture) & where
    if not area(dense(different, 1)):
        return different
    if not is_exact:  # one pose does not fit near and far things alike
        different &= above(beyond(image, picture, 2), NOISE)
    different &= ~merely_shaded(image, picture)
    return different

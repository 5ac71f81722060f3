"""Where the presenter and something foreign touch, work out which of them each place belongs to.

Optical flow smears across the edge between two things that move differently, and drags labels with it.
So each side offers its own movement as well, and a place goes to the side that predicts it better.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from shroudcam.filters.difference import beyond
from shroudcam.filters.grid import area, as_mask, blobs, grow, pare, strongest
from shroudcam.filters.motion import Field, Flow
from shroudcam.values import Image, Mask, size_of

UNEXPLAINED = 16  # levels: a worse prediction says no more than none at all
OWN_FLOW_DOUBT = 3
NEIGHBOUR_DOUBT = 6
BODY_BIAS, OUTSIDE_BIAS, CROWDED_BIAS = 3.0, -3.0, -16.0
COLOUR_WEIGHT = 14.0


@dataclass(frozen=True, eq=False)
class Side:
    image: Image
    where: Mask  # the places of `image` that show this side
    flow: Flow


def presenter_flow(flow: Flow, sure: Mask) -> Flow:
    """How the places that surely are the presenter move, continued smoothly past them."""
    grid, weight = size_of(sure), sure[::2, ::2]
    weighted = np.dstack([cv2.copyTo(flow.shift[::2, ::2], weight), weight / np.float32(255)])
    coarse = cv2.resize(weighted, (grid.width // 16, grid.height // 16), interpolation=cv2.INTER_AREA)
    coarse = cv2.GaussianBlur(coarse, (5, 5), 1.0)
    return Flow(cv2.resize(coarse[..., :2] / (coarse[..., 2:] + 1e-3), grid))


def rigid_flow(flow: Flow, foreign: Mask, near: Mask) -> Flow:
    """Each foreign thing that reaches into `near` moving as one piece, with some room around it."""
    shift = np.zeros_like(flow.shift)
    for blob in sorted((blob for blob in blobs(grow(foreign, 2), 40) if area(blob & near)), key=area):
        core = pare(blob & foreign, 2)
        cv2.copyTo(typical_flow(flow, core if area(core) > 10 else blob), grow(blob, 10), shift)
    return Flow(shift)


def typical_flow(flow: Flow, where: Mask) -> Field:
    """The median shift of these places, everywhere."""
    x, y = np.asarray(cv2.findNonZero(where), np.int32).reshape(-1, 2)[:: area(where) // 200 + 1].T
    middle = np.sort(flow.shift[y, x], axis=0)[len(x) // 2]
    return cv2.merge([np.full(where.shape, part, np.float32) for part in middle])


def contest(
    image: Image,
    flow: Flow,
    mine: Side,
    theirs: Side,
    *,
    was_trusted: Mask,
    body: Mask,
    is_crowded: bool,
    their_odds: Mask,
) -> Mask:
    """The places that go to the foreign side. `their_odds` is the vote of the colours, out of 255."""
    by_flow = _miss(image, flow.carry_smoothly(theirs.image))
    by_their_motion = _miss(image, theirs.flow.carry_smoothly(theirs.image))
    their_places = theirs.flow.carry(theirs.where)
    my_cost = cv2.min(
        _unless(_miss(image, mine.flow.carry_smoothly(mine.image)), grow(mine.flow.carry(mine.where), 1)),
        _unless(cv2.add(by_flow, OWN_FLOW_DOUBT), flow.carry(was_trusted)),
    )
    their_cost = cv2.min(
        _unless(by_their_motion, their_places),
        cv2.min(
            _unless(cv2.add(by_their_motion, NEIGHBOUR_DOUBT), grow(their_places, 2)),
            _unless(cv2.add(by_flow, OWN_FLOW_DOUBT), flow.carry(theirs.where) & ~pare(body, 2)),
        ),
    )
    # What neither side foresaw has just been uncovered: the presenter within their body, else not.
    lead = (
        their_cost.astype(np.float32)
        - my_cost
        + np.where(body, np.float32(BODY_BIAS), np.float32(CROWDED_BIAS if is_crowded else OUTSIDE_BIAS))
    )
    lead += (127.5 - their_odds.astype(np.float32)) * (COLOUR_WEIGHT / 127.5)
    return as_mask(cv2.blur(lead, (3, 3)) < 0)


def _miss(image: Image, predicted: Image) -> Mask:
    exact = strongest(cv2.absdiff(image, predicted))
    return cv2.min(cv2.addWeighted(exact, 0.4, beyond(image, predicted), 0.6, 0), UNEXPLAINED)


def _unless(cost: Mask, applies: Mask) -> Mask:
    return cv2.min(cv2.max(cost, ~applies), UNEXPLAINED)

"""Follow the secrets from one check to its neighbour, forwards or backwards."""

from itertools import pairwise

import cv2
import numpy as np

from shroudcam.filters import palette
from shroudcam.filters.grid import above, area, blobs, close, dense, grow, pare, share, spread
from shroudcam.filters.lookahead.anchors import NEARBY_CELLS, Anchor, steps
from shroudcam.filters.lookahead.evidence import body_of, gather
from shroudcam.filters.lookahead.legs import Leg
from shroudcam.filters.lookahead.wardrobe import Wardrobe, find_again
from shroudcam.filters.motion import Flow, Trail
from shroudcam.filters.rules import PERSON
from shroudcam.values import Mask, Matte, size_of

GROWTH_CELLS = 6  # in one frame
RIM_CELLS, SLIP_CELLS = 7, 2
THEIRS, SURELY_OURS = 127, 40  # the odds, out of 255, that a colour is the secret's
SLIVER_CELLS, CAMOUFLAGE_CELLS = 4, 8
NOTICEABLE = 8  # cells
ROOTED_SHARE = 0.7
INTACT_SHARE = 0.5
FOUND_AGAIN_SHARE = 0.5
TELLING_SHARE = 0.3
ONE_LEG = 1  # a life that ends at the next check


def sweep(leg: Leg, start: Anchor, wardrobe: Wardrobe, matte: Matte) -> bool:
    """Adds to every moment's secret. Returns whether the check at the far end missed any of it."""
    start.moment.secret = start.moment.secret | start.secret & (~start.moment.same | grow(start.core, 2))
    start.moment.labels |= start.labels
    if not area(start.secret) or len(leg.moments) == 1:
        return False
    if not leg.has_secret_on_the_move(start):
        left_out = (
            start.moment.changed & ~leg.stirred & grow(start.secret, NEARBY_CELLS) & ~grow(start.welcome, 2)
        )
        standing = (start.moment.secret & start.secret) | dense(left_out, 1, 0.7)
        for moment in leg.moments:
            moment.secret = moment.secret | standing
            moment.labels |= start.labels
        unmoved = Trail().flow(size_of(start.core))
        return _hand_over(leg, start, unmoved, start.secret, start.core, np.zeros_like(start.core))
    leg.need_fine_flow()
    theirs = palette.count(start.moment.colours, start.core)
    theirs *= wardrobe.counts.sum() / max(float(theirs.sum()), 1.0)
    odds_by_colour = theirs / (theirs + wardrobe.counts + 0.1)
    rooted = _rooted(start)
    is_behind = PERSON in start.labels and area(grow(start.core, GROWTH_CELLS) & start.welcome) > 0
    secret = start.secret
    for before, moment in pairwise(leg.moments_from(start)):
        echo, evidence = leg.echo(start, moment), gather(leg, moment)
        odds = palette.look_up(moment.colours, odds_by_colour, 255.0)
        strange, body = moment.strange(wardrobe), body_of(moment, evidence, matte)
        our_colours = dense(~above(odds, SURELY_OURS), 1, 0.7)
        safe = moment.same | ((evidence.recognised | (body & our_colours)) & ~strange)
        suspect = dense(above(odds, THEIRS), 1) | strange | ~body
        foreign = (moment.changed | ~evidence.explained) & suspect & ~safe
        # A part of it may show on the other side of whatever it is passing behind.
        peeping = foreign & moment.changed & ~body
        nearby = grow(echo.places(start).secret, NEARBY_CELLS)
        if is_behind:
            # Both masks and the matte take slivers of someone behind the presenter for the presenter.
            rim = (moment.changed & ~pare(body, RIM_CELLS)) | (
                ~evidence.explained & ~pare(body, RIM_CELLS // 2)
            )
            nearby = grow(nearby, NEARBY_CELLS // 2)
            contested = (
                rim & nearby & grow(body, RIM_CELLS) & ~(our_colours | moment.same | evidence.undisputed)
            )
            safe, foreign, peeping = safe & ~contested, foreign | contested, peeping | contested
        # What still looks like the secret is the secret, whatever the far check took it for.
        plausible = ~moment.same | echo.flow.carry(rooted) if area(rooted) else ~moment.same
        alike: Mask = echo.flow.carry(start.core) & echo.fits
        # A white dress before a white worktop passes for the room, but lies between parts that do not.
        proven = close(dense(alike & plausible, 1), CAMOUFLAGE_CELLS) & grow(alike, 1)
        secret = dense(leg.step(before, moment).carry(secret) & ~safe, 1) | proven
        secret |= dense(peeping, 1, 0.7) & (nearby if is_behind else grow(secret, NEARBY_CELLS))
        secret = spread(secret, foreign & nearby, GROWTH_CELLS)
        if area(secret):
            moment.secret = moment.secret | secret
            moment.labels |= start.labels
    if is_behind:  # the far check may have taken the two of them for one
        body &= grow(echo.places(start).welcome, SLIP_CELLS)
    telling = (moment.changed & ~body) | (strange & body)
    return _hand_over(leg, start, echo.flow, secret, proven, telling)


def _rooted(anchor: Anchor) -> Mask:
    """The secrets that the backdrop holds, because earlier checks missed them."""
    rooted = np.zeros_like(anchor.core)
    for blob in blobs(anchor.core):
        if share(blob, inside=anchor.moment.same) > ROOTED_SHARE:
            rooted |= blob
    return rooted


def _hand_over(leg: Leg, start: Anchor, flow: Flow, secret: Mask, proven: Mask, telling: Mask) -> bool:
    """Tell the far check what it missed. `telling` is where neither the room nor the presenter can be."""
    end = leg.last if start is leg.first else leg.first
    known = grow(end.secret, 1)
    life = np.zeros_like(secret)
    for thing in blobs(close(start.core, 2), NOTICEABLE // 2):
        left = int(cv2.minMaxLoc(start.life, thing)[1]) - steps(leg.length_s)
        carried = flow.carry(thing)
        remains: Mask = grow(carried, GROWTH_CELLS) & (proven | (secret & telling))
        if left > 0 and area(remains) < INTACT_SHARE * area(thing) and area(thing) > 4 * NOTICEABLE:
            # The flow loses a thing that a hand sweeps across.
            again = find_again(start.moment.steady, thing, end.moment.steady)
            remains = remains if again is None else again & ~end.moment.same
        if left <= 0 or area(remains & ~known) < NOTICEABLE:
            continue
        if not area(pare(remains & ~known, SLIVER_CELLS)) and _has_emerged(thing, remains, start, end):
            continue
        if share(remains, inside=known) > FOUND_AGAIN_SHARE:
            # The rest of what was carried is a trail, unless it is plainly something.
            remains, left = remains & telling, min(left, ONE_LEG)
        elif area(remains) < INTACT_SHARE * area(thing) and share(remains, inside=telling) < TELLING_SHARE:
            if not _touches_edge(remains):
                continue
            left = ONE_LEG
        life = cv2.max(life, cv2.min(remains, left))
    missed = dense(above(life, 0) & ~known, 1, 0.7)
    if area(missed) < NOTICEABLE:
        return False
    end.core = end.core | missed
    end.secret = end.secret | missed | (secret & grow(missed, GROWTH_CELLS))
    end.life = cv2.max(end.life, cv2.copyTo(life, missed))
    end.labels |= start.labels
    return True


def _has_emerged(thing: Mask, remains: Mask, start: Anchor, end: Anchor) -> bool:
    """Whether whoever went behind the presenter has been seen to come out elsewhere."""
    # If less of the visitors shows than before, a second one may have slipped in behind.
    expected = area(start.sure) if area(thing & start.sure) else area(start.sure) / 2
    is_elsewhere = not area(remains & grow(end.sure, NEARBY_CELLS // 2))
    return start.labels == {PERSON} and area(end.sure) > expected and is_elsewhere


def _touches_edge(mask: Mask) -> bool:
    return area(mask) > area(mask[1:-1, 1:-1])

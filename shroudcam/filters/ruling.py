"""What a check means for the presenter's outline and the foreign things around it."""

from dataclasses import dataclass

import numpy as np

from shroudcam.filters import palette
from shroudcam.filters.contest import typical_flow
from shroudcam.filters.findings import Findings
from shroudcam.filters.grid import above, area, blobs, dense, grow, head_of, hull, pare, share, solid
from shroudcam.filters.motion import Flow
from shroudcam.filters.outline import (
    CONVICTED_PERSON,
    CONVICTED_THING,
    NOTICEABLE,
    RELEASED,
    UNEXAMINED,
    Outline,
)
from shroudcam.values import Mask

LEFTOVER_CREDIT = 4
CONVICTING_SHARE, WHOLE_SHARE = 0.3, 0.85


@dataclass(frozen=True, eq=False)
class Ruling:
    """In the places of the examined frame."""

    convicted: Mask
    regained: Mask  # was not trusted, and now is
    worn: Mask  # shows the presenter's own colours
    silhouette: Mask  # the presenter with what they hold
    standing: Mask


def rule_on(
    then: Outline, found: Findings, mine: palette.Counts, theirs: palette.Counts | None, *, acquits: bool
) -> Ruling:
    """`theirs` is given while someone else is close."""
    convicted = _convicted(then, found, mine)
    standing = then.standing.copy()
    familiar = palette.familiar(then.colours, mine)
    silhouette = solid(found.welcome | found.held)
    released, suspect, alien = (np.zeros_like(standing) for _ in range(3))
    for blob in blobs(grow(then.foreign | convicted, 1)):
        places, thing = blob > 0, blob & then.foreign
        if share(blob, inside=convicted) > 0.1:
            sentence = (
                CONVICTED_THING
                if area(blob & found.likely)
                else UNEXAMINED - 1
                if area(blob & found.hidden)
                else CONVICTED_PERSON
            )
            # A badge that passes for a phone must not keep a book beside it covered for seconds.
            is_most_of_it = share(blob, inside=grow(convicted, 2)) > CONVICTING_SHARE
            guilty = places if is_most_of_it else places & (grow(convicted, 2) > 0)
            standing[places] = np.minimum(standing[places], UNEXAMINED - 1)
            standing[guilty] = np.minimum(standing[guilty], sentence)
            earlier = blob & then.convicted_thing
            if share(earlier, inside=grow(convicted, 2)) < WHOLE_SHARE:  # this look saw only a part of it
                suspect |= earlier & ~head_of(found.presenter)
            continue
        familiar_share = share(thing, inside=familiar)
        is_clean = share(blob, inside=found.ticked) < 0.1 and area(thing) and not area(blob & then.rising)
        if is_clean and acquits:
            standing[places] += 1
            if familiar_share > 0.95:  # likely a label that a thing left behind
                if area(found.held) > area(thing):
                    continue
                standing[places & (standing < UNEXAMINED - LEFTOVER_CREDIT)] += LEFTOVER_CREDIT
            if np.percentile(standing[thing > 0], 30) >= RELEASED and _is_held(thing, then, found):
                released |= thing
                continue
        if area(blob & then.in_front):  # the presenter's mask is no alibi: it takes in what they hold
            suspect |= blob
        elif familiar_share < 0.85:
            alien |= blob
    regained = silhouette & then.foreign & ~suspect & ~found.ticked
    if not area(then.trusted):
        regained = found.welcome & ~found.ticked | regained
    elif theirs is not None:
        # The presenter's mask may as well take in a hand or a cheek of the other.
        is_mine = dense(~above(palette.odds(then.colours, theirs, mine), 110), 1)
        regained &= pare(silhouette, 10) | ((pare(silhouette, 5) | is_mine) & ~alien)
    regained |= released
    worn = (then.trusted & grow(found.welcome, 3) & ~then.in_front & ~found.ticked) | regained
    return Ruling(convicted, regained, worn, silhouette, standing)


def carry_whole(earlier: Mask, since: Flow, foreign: Mask) -> Mask:
    """A thing that was being followed moves as one piece, with the parts that had been overlooked."""
    result = np.zeros_like(earlier)
    for blob in blobs(earlier):
        carried = since.carry(blob & earlier)
        if area(carried & foreign) > 0.3 * area(blob):
            carried = Flow(typical_flow(since, carried & foreign)).carry(blob & earlier)
        result |= carried
    return result


def _is_held(thing: Mask, then: Outline, found: Findings) -> bool:
    """Touching the presenter is not enough: so does a head that peers over their shoulder."""
    if not area(grow(thing, 2) & then.trusted):
        return False
    is_named = share(thing, inside=found.harmless) > 0.6
    return is_named or share(thing, inside=then.body) > 0.25


def _convicted(then: Outline, found: Findings, mine: palette.Counts) -> Mask:
    """The mask of someone standing behind tends to take in a shoulder of the presenter: leave that out."""
    people = found.intruding & ~found.hidden
    sure = pare(people & then.foreign, 1)
    doubtful = people & then.trusted & grow(hull(found.presenter), 2)
    if area(sure) < NOTICEABLE or not area(doubtful):
        return found.intruding
    theirs = dense(above(palette.odds(then.colours, palette.count(then.colours, sure), mine), 100), 2)
    return found.intruding & ~(doubtful & ~theirs)

"""Where between two checks a third would tell the most."""

from dataclasses import dataclass

from shroudcam.filters.grid import area, dense, grow
from shroudcam.filters.lookahead.evidence import gather
from shroudcam.filters.lookahead.legs import Leg
from shroudcam.filters.lookahead.marks_traced import unexamined_in
from shroudcam.filters.lookahead.moments import Moment
from shroudcam.filters.lookahead.screens import unjudged_in
from shroudcam.filters.lookahead.wardrobe import Wardrobe
from shroudcam.filters.motion import REACH
from shroudcam.values import Matte

NOTICEABLE = 40  # cells
GESTURE_S = 0.6  # something held up in the presenter's own colours is caught if it stays this long
FOREIGN_WEIGHT = 8
SHORT_LEG = 4  # frames


@dataclass(frozen=True, eq=False)
class Doubt:
    leg: Leg
    moment: Moment
    weight: float
    is_foreign: bool  # something new has come, and not just moved


def doubt_in(leg: Leg, wardrobe: Wardrobe, matte: Matte, *, hides_objects: bool) -> Doubt | None:
    best = None
    last = len(leg.moments) - 1
    if follows_marks := bool(leg.first.markings.ticked | leg.last.markings.ticked):
        leg.need_fine_flow()
    for at, moment in enumerate(leg.moments[1:-1], 1):
        evidence = gather(leg, moment)
        unknown = dense(~evidence.explained & ~moment.same, 2, 0.6)
        unjudged = area(unjudged_in(leg, moment, matte))
        unexamined = area(unexamined_in(leg, moment, evidence.explained)) if follows_marks else 0
        if max(area(unknown), unjudged, unexamined) < NOTICEABLE:
            continue
        near_secret = grow(evidence.secret, REACH)
        gesture = grow(evidence.carried, REACH) & ~moment.strange(wardrobe)
        # Next to a secret it is covered anyway, and a check only makes the cover tighter.
        cells = foreign = area(unknown & ~gesture & ~near_secret) + unjudged
        cells += unexamined
        if last > SHORT_LEG:
            cells += area(unknown & near_secret & ~moment.changed) // 2
        if leg.length_s > GESTURE_S:
            cells += area(unknown & (near_secret | gesture if hides_objects else near_secret)) // 2
        is_foreign = foreign >= NOTICEABLE
        weight = (cells + FOREIGN_WEIGHT * foreign) * min(at, last - at) ** 0.5
        if cells >= NOTICEABLE and (best is None or weight > best.weight):
            best = Doubt(leg, moment, weight, is_foreign)
    return best

"""Follow text and tattoos from the checks at both ends of a leg."""

from collections.abc import Iterator
from itertools import pairwise

import cv2

from shroudcam.filters.findings import Findings
from shroudcam.filters.grid import above, area, blobs, close, dense, grow, pare, share, spread
from shroudcam.filters.lookahead.anchors import SURE_LIFE_S, Anchor, steps
from shroudcam.filters.lookahead.legs import Leg
from shroudcam.filters.lookahead.moments import Moment
from shroudcam.filters.lookahead.wardrobe import find_again
from shroudcam.filters.marks import Marked, Marks
from shroudcam.filters.motion import REACH, Trail
from shroudcam.filters.rules import Policy
from shroudcam.values import Mask, Matte, size_of

FOUND_AGAIN_SHARE, ROOTED_SHARE = 0.92, 0.5
SMALLEST_CELLS = 8
ASTRAY_CELLS = 6  # how far a cover grows into what the flow has lost


def hand_over_marks(leg: Leg, start: Anchor) -> bool:
    """Give the far check the marks that it missed, if they look the same. Returns whether there were any."""
    if len(leg.moments) == 1 or not area(start.markings.anywhere):
        return False
    leg.need_fine_flow()
    end = leg.last if start is leg.first else leg.first
    flow, has_missed = leg.echo(start, end.moment).flow, False
    for kind in start.markings.ticked & end.markings.ticked:
        for mark in blobs(start.markings.places[kind], SMALLEST_CELLS):
            age = int(cv2.minMaxLoc(start.marks_age, mark)[0]) + steps(leg.length_s)
            if age > steps(SURE_LIFE_S):
                continue
            # The flow alone would smear a mark over whatever it uncovers, further with every check.
            again, known = find_again(start.moment.steady, mark, end.moment.steady), end.markings.places[kind]
            if (
                again is not None
                and area(again & grow(flow.carry(mark), REACH))
                and share(again, inside=grow(known, 1)) < FOUND_AGAIN_SHARE
            ):
                missed: Mask = again & ~known
                end.markings.places[kind] = known | missed
                end.marks_age = cv2.max(end.marks_age, cv2.min(missed, age))
                has_missed = True
    return has_missed


def mark_moments(leg: Leg, matte: Matte) -> None:
    """A mark that either check saw is covered, and so is detail on people that neither saw."""
    ticked = leg.first.markings.ticked | leg.last.markings.ticked
    if not ticked:
        return
    leg.need_fine_flow()
    for moment in leg.moments:
        moment.wearers = _wearers(leg, moment, matte)
    is_rooted = _is_rooted(leg.first) or _is_rooted(leg.last)
    backwards = dict(_follow(leg, leg.last, ticked))
    for moment, one in _follow(leg, leg.first, ticked):
        other = backwards[moment]
        lost = ~(leg.echo(leg.first, moment).fits | leg.echo(leg.last, moment).fits | moment.same)
        room = moment.same & 0 if is_rooted else pare(close(moment.same, 1), 1) & moment.same
        text, tattoos = (
            spread(place & ~room, lost & moment.wearers, ASTRAY_CELLS)
            for place in (one.text | other.text, one.tattoos | other.tattoos)
        )
        moment.marked = Marked(
            text,
            tattoos,
            new_detail=one.new_detail & other.new_detail,
            new_skin=one.new_skin & other.new_skin,
            clothes=one.clothes & other.clothes,
        )


def unexamined_in(leg: Leg, moment: Moment, explained: Mask) -> Mask:
    """Where a mark may be that neither check saw, or that the flow has lost. A face may pull any grimace."""
    near, heads = explained & 0, explained & 0
    for anchor in (leg.first, leg.last):
        flow, markings = leg.echo(anchor, moment).flow, anchor.markings
        near |= grow(flow.carry(markings.wearers | markings.anywhere), REACH)
        heads |= flow.carry(markings.heads & ~markings.anywhere)
    return dense(near & ~heads & ~explained & ~moment.same, 1, 0.6)


def _is_rooted(anchor: Anchor) -> bool:
    """Whether a mark has become part of the backdrop, because earlier checks missed it and its wearer."""
    return any(
        share(mark, inside=anchor.moment.same) > ROOTED_SHARE for mark in blobs(anchor.markings.anywhere)
    )


def _wearers(leg: Leg, moment: Moment, matte: Matte) -> Mask:
    people, marks = moment.same & 0, moment.same & 0
    for anchor in (leg.first, leg.last):
        flow = leg.echo(anchor, moment).flow
        people |= flow.carry(anchor.markings.wearers)
        marks |= flow.carry(anchor.markings.anywhere)
    body: Mask = (above(moment.matte(matte), 127) | moment.changed) & grow(people | marks, REACH)
    # No cover may be trimmed because an outline left out an arm or a card.
    return body | pare(people, 1) | grow(marks, 2)


def _follow(leg: Leg, start: Anchor, ticked: frozenset[str]) -> Iterator[tuple[Moment, Marked]]:
    """As the live filter would, were the film run from this check towards the other."""
    grid, first = size_of(start.secret), start.moment
    found, marks = Findings(grid, Policy()), Marks(grid)
    found.marks, found.heads = start.markings.places, start.markings.heads
    marks.learn(first.steady, found, Trail(), acquits=True)
    yield first, marks.follow(first.steady, Trail().flow(grid), first.wearers, ticked)
    for before, moment in pairwise(leg.moments_from(start)):
        yield moment, marks.follow(moment.steady, leg.step(before, moment), moment.wearers, ticked)

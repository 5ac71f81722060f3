"""What one check found, as places on the grid."""

import cv2

from shroudcam.filters.checks import Sighting
from shroudcam.filters.grid import above, blank, box_mask, grow, hull, share
from shroudcam.filters.rules import MARKS, PERSON, Policy
from shroudcam.values import Instance, Mask, Size, size_of

CORE, FRINGE = 127, 20  # a mask's likelihood, out of 255: cut low, it takes in nearly all of the object
COMPANIONS = frozenset({PERSON, "cat", "dog", "bird"})  # followed and shown live, unless ticked
SOLID_SHARE = 0.6  # of its box: a mask that spans less is not relied on
WORN_SHARE = 0.3  # of a mark: with less of it on someone, it is on the wall behind them
NEWCOMER_FACTOR = 0.4  # a thing that has just been brought in is blurred or half in view, and scores low


class Findings:
    def __init__(self, grid: Size, policy: Policy) -> None:
        self.presenter = blank(grid)
        self.welcome = blank(grid)  # the presenter, and unticked people and pets that are on the move
        self.people = blank(grid)  # none of this is scenery
        self.ticked = blank(grid)  # may be a ticked thing: not to be cleared
        self.admitted = blank(grid)  # the ticked things and people in the room that the buffer accepts
        self.held = blank(grid)  # those in front of the presenter
        self.hidden = blank(grid)  # the objects among both, which get the user's style
        self.likely = blank(grid)  # the part of that which reaches the basic score
        self.intruding = blank(grid)  # surely one of either, and not the presenter in front of it
        self.harmless = blank(grid)  # a newcomer that is surely something unticked
        self.marks = {kind: blank(grid) for kind in MARKS}  # on people: these get covers that move with them
        self.heads = blank(grid)  # of the welcome people
        self.fit_screens = blank(grid)  # judged by what they show, and not ticked for it
        self.others: list[Instance] = []  # all but the presenter
        self.sightings: list[Sighting] = []
        self.scores = dict.fromkeys(policy.kinds, 0.0)  # the best for each tick

    def add_held(self, odds: Mask) -> None:
        fringe = above(odds, FRINGE)
        self.ticked |= fringe
        self.intruding |= above(odds, (CORE + FRINGE) // 2)
        self.hidden |= fringe
        self.held |= fringe

    def add_standing(
        self, item: Instance, odds: Mask, presenter_odds: Mask, *, is_admitted: bool, is_sure: bool
    ) -> None:
        core, fringe = above(odds, CORE), above(odds, FRINGE)
        # A mask may skip a white shirt between two arms, or trace only the rim of a screen.
        whole, box = hull(fringe), box_mask(item.box, size_of(odds))
        if item.label != PERSON:
            fringe = whole = whole if share(box, inside=whole) > SOLID_SHARE else whole | box
        self.ticked |= grow(whole, 1) & (cv2.compare(odds, presenter_odds, cv2.CMP_GT) | ~self.presenter)
        if is_admitted:
            # With someone about, any chair passes for a person at a low score: that wipes nothing cleared.
            if item.label != PERSON or is_sure:
                self.admitted |= fringe & ~self.presenter
            self.intruding |= core & above(cv2.subtract(odds, presenter_odds), 64)
            if item.label == PERSON:
                self.people |= core
            else:
                self.hidden |= fringe & ~self.presenter

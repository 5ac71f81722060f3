"""Text and tattoos on people. They get tight covers that move with them, and the person stays."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from shroudcam.filters.findings import CORE, FRINGE, WORN_SHARE
from shroudcam.filters.grid import above, blank, grow, head_of, likelihood, share, solid, union
from shroudcam.filters.identity import SURE_SCORE
from shroudcam.filters.rules import MARKS, PERSON, TATTOOS, Policy
from shroudcam.values import Instance, Mask, size_of

SHOULDERS_WIDER, LONGEST_HEAD = 1.3, 2  # than the crown, and than it is high


@dataclass(eq=False)
class Markings:
    """What one check found."""

    ticked: frozenset[str]
    places: dict[str, Mask]  # by kind
    wearers: Mask
    heads: Mask

    @property
    def anywhere(self) -> Mask:
        return union(self.places.values(), size_of(self.wearers))


def split_markings(
    instances: Sequence[Instance], policy: Policy, followed: Mask
) -> tuple[Markings, Sequence[Instance]]:
    """The marks on people, and everything else. Text that is only partly on someone is in both."""
    grid, ticked = size_of(followed), policy.labels & MARKS
    places = {kind: blank(grid) for kind in MARKS}
    if not ticked:
        return Markings(ticked, places, blank(grid), blank(grid)), instances
    people = [
        solid(above(likelihood(item, grid), CORE))
        for item in instances
        if item.label == PERSON and item.score >= SURE_SCORE
    ]
    wearers = union(people, grid)
    near, rest = grow(wearers | followed, 2), []
    for item in instances:
        worn = 0.0
        if item.label in ticked:
            place = above(likelihood(item, grid), FRINGE)
            # A tattoo is on skin, even if the detector has missed whose.
            worn = 1.0 if item.label == TATTOOS else share(place, inside=near)
            if worn > WORN_SHARE and item.score >= policy.basic_score:
                places[item.label] |= place
        if worn <= 1 - WORN_SHARE:
            rest.append(item)
    return Markings(ticked, places, wearers, union(map(_down_to_shoulders, people), grid)), rest


def _down_to_shoulders(person: Mask) -> Mask:
    """In a close-up, `head_of` ends at the eyes."""
    _, top, width, height = cv2.boundingRect(head_of(person))
    head = person.copy()
    head[top + LONGEST_HEAD * height :] = 0
    widths = np.count_nonzero(head[top + height :], axis=1)
    if len(shoulders := np.flatnonzero(widths > SHOULDERS_WIDER * width)):
        head[top + height + shoulders[0] :] = 0
    return head

"""Work out which screen each tag speaks for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shroudcam.app.screens.payload import Edges, SafeTag, SensitiveTag, parse_tag
from shroudcam.app.screens.symbol import read_codes
from shroudcam.filters.findings import CORE
from shroudcam.filters.grid import above, grid_for, hull, likelihood
from shroudcam.filters.rules import OPTIMAL_SCORE, SCREEN_LABELS
from shroudcam.values import Box, Image, Instance, size_of

_LOOSE = 0.08  # a detector's box may fall this far short of the screen's edge
_WIDEST = 1.7  # times the width that the tag states, for the bezel, perspective and rounding
_ALIKE = 0.7


class Sighted(NamedTuple):
    tag: SafeTag | SensitiveTag | None  # None: a code that could not be read
    box: Box
    width: float  # of the code's own top and bottom edges, in shares of the frame's width
    screen: Box | None  # where a sensitive tag says that its screen is


def sight_tags(image_bgr: Image) -> list[Sighted]:
    size, sighted = size_of(image_bgr), []
    for text, corners in read_codes(image_bgr):
        tag = None if text is None else parse_tag(text)
        if tag or text is None:
            places = corners / size
            edge = np.linalg.norm(corners[[0, 3]] - corners[[1, 2]], axis=1).mean()
            screen = _screen_around(places, tag.edges) if isinstance(tag, SensitiveTag) else None
            sighted.append(Sighted(tag, _bounds(places), float(edge) / size.width, screen))
    return sighted


def missed_screens(sighted: Sequence[Sighted], screens: Sequence[Instance]) -> list[Instance]:
    """A sensitive tag is proof of a screen, even where the detector is in doubt."""
    sure = [screen for screen in screens if screen.score_as(SCREEN_LABELS) >= OPTIMAL_SCORE]
    return [
        Instance.boxed("tv", 1.0, one.screen)
        for one in sighted
        if one.screen and not any(is_warned(screen, [one]) for screen in sure)
    ]


def is_warned(screen: Instance, sighted: Sequence[Sighted]) -> bool:
    """Generous: a sensitive or unreadable tag counts for every screen that it might be on."""
    reach = screen.box.grown(_LOOSE)
    return any(not isinstance(one.tag, SafeTag) and _share(one.box, reach) >= 0.5 for one in sighted)


def vouched_for(one: Sighted, screens: Sequence[Instance], image_bgr: Image) -> list[Instance]:
    """Strict: the one screen that a safe tag is on, which may have been detected several times over."""
    under = [screen for screen in screens if _share(one.box, screen.box) >= 0.5]
    if not under or not isinstance(one.tag, SafeTag):
        return []
    front = min(under, key=lambda screen: screen.box.area)
    if any(_share(front.box, screen.box) < _ALIKE for screen in under):
        return []  # two screens overlap here, and either might be in front
    # A hull, since a mask may leave out whoever is pictured on the screen.
    outlines = {
        screen: hull(above(likelihood(screen, grid_for(size_of(image_bgr))), CORE)) for screen in under
    }
    # Level with the tag, since a laptop seen from the side is much wider at its keyboard.
    band = Box(0, one.box.y0, 1, one.box.y1)
    widths = {screen: band.cut_from(outline).mean() / 255 for screen, outline in outlines.items()}
    return [
        screen
        for screen in under
        if abs(screen.box.y0 - front.box.y0) <= 0.15 * front.box.height
        and widths[screen] <= min(widths[front] / _ALIKE, _WIDEST * one.tag.reach * one.width)
        and one.box.cut_from(outlines[screen]).mean() > _ALIKE * 255
    ]


def _screen_around(corners: NDArray[Any], edges: Edges) -> Box:
    across = (corners[[1, 2]] - corners[[0, 3]]).mean(axis=0)
    down = (corners[[3, 2]] - corners[[0, 1]]).mean(axis=0)
    steps = [x * across + y * down for x in (-edges.left, edges.right) for y in (-edges.top, edges.bottom)]
    return _bounds((corners.mean(axis=0) + steps).clip(0, 1)).grown(_LOOSE)


def _bounds(points: NDArray[Any]) -> Box:
    return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def _share(box: Box, inside: Box) -> float:
    return box.shared_area(inside) / max(box.area, 1e-9)

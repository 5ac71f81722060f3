"""A screen that is shown for its content may be shown only while it has the content that was judged."""

from shroudcam.filters.grid import area, blank, pare, share
from shroudcam.filters.lookahead.anchors import Anchor, FitScreen
from shroudcam.filters.lookahead.evidence import body_of, gather
from shroudcam.filters.lookahead.legs import Leg
from shroudcam.filters.lookahead.moments import Moment
from shroudcam.values import Mask, Matte, size_of

UNJUDGED = "unjudged screens"
CHANGED_CELLS, CHANGED_SHARE = 8, 0.01  # less than both is noise, or a pointer
SAME_SCREEN_SHARE = 0.5


def unjudged_in(leg: Leg, moment: Moment, matte: Matte) -> Mask:
    """The screens whose content neither check has passed."""
    unjudged = blank(size_of(moment.grey))
    if not leg.first.fit_screens and not leg.last.fit_screens:
        return unjudged
    body = body_of(moment, gather(leg, moment), matte)
    passed, changed = unjudged.copy(), []

    def weigh(anchor: Anchor, screen: FitScreen) -> None:
        nonlocal passed
        echo = leg.echo(anchor, moment)
        glass = echo.flow.carry(screen.place)
        in_front = unjudged if screen.is_held else body  # the matte takes in what someone holds
        new = pare(glass & ~in_front, 2) & ~echo.fits
        if area(new) < max(CHANGED_CELLS, CHANGED_SHARE * area(glass)):
            passed |= glass
        else:
            # New content throws the flow off, so a screen that is not held may be where it was.
            changed.append((glass if screen.is_held else glass | screen.place) & ~pare(in_front, 1))

    for anchor in (leg.first, leg.last):
        for screen in anchor.fit_screens:
            weigh(anchor, screen)
    for glass in changed:
        if share(glass, inside=passed) < SAME_SCREEN_SHARE:
            unjudged |= glass
    return unjudged

"""What speaks for a place being harmless, in a frame that no check has seen."""

from dataclasses import dataclass

from shroudcam.filters.grid import above, area, grow
from shroudcam.filters.lookahead.legs import Leg
from shroudcam.filters.lookahead.moments import Moment
from shroudcam.filters.motion import REACH
from shroudcam.values import Mask, Matte


@dataclass(frozen=True, eq=False)
class Evidence:
    explained: Mask  # looks like something that a check saw, ticked or not
    recognised: Mask  # looks like someone welcome whom a check saw
    undisputed: Mask  # both checks say so
    carried: Mask  # where the flow puts the welcome
    secret: Mask  # where the flow puts the secrets


def gather(leg: Leg, moment: Moment) -> Evidence:
    one, other = (leg.echo(anchor, moment) for anchor in (leg.first, leg.last))
    ours, theirs = one.places(leg.first), other.places(leg.last)
    return Evidence(
        explained=one.fits | other.fits,
        recognised=ours.recognised | theirs.recognised,
        undisputed=ours.vouched & theirs.vouched,
        carried=ours.welcome | theirs.welcome,
        secret=ours.secret | theirs.secret,
    )


def body_of(moment: Moment, evidence: Evidence, matte: Matte) -> Mask:
    """Where the welcome may be, generously. It takes in what they hold and whoever touches them."""
    if not area(evidence.carried):
        return evidence.carried
    return evidence.recognised | (above(moment.matte(matte), 127) & grow(evidence.carried, REACH))

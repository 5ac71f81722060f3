"""What can be pointed at in the preview."""

from dataclasses import dataclass

from shroudcam.app.catalogue import PERSON
from shroudcam.app.pointing import Area, areas
from shroudcam.app.session import Session
from shroudcam.app.status import Sighting
from shroudcam.ui.theme import Tone
from shroudcam.ui.wording import title_of
from shroudcam.values import Box


@dataclass(frozen=True, eq=False)
class Target:
    subject: Sighting | Area
    title: str
    tone: Tone
    is_hidden: bool

    @property
    def box(self) -> Box:
        return self.subject.box

    def distance_to(self, other: Target) -> float:
        return sum(abs(own - theirs) for own, theirs in zip(self.box, other.box, strict=True))


def targets(session: Session) -> list[Target]:
    """From left to right, which is the order that the arrow keys go in."""
    found = [*map(_of_sighting, session.status.sightings), *map(_of_area, areas(session))]
    return sorted(
        found, key=lambda target: target.box.x0 + target.box.x1, reverse=session.settings.mirror_preview
    )


def target_at(found: list[Target], x: float, y: float) -> Target | None:
    """The smallest, so that a cup on a table can be reached."""
    under = [one for one in found if one.box.x0 <= x <= one.box.x1 and one.box.y0 <= y <= one.box.y1]
    return min(under, key=lambda one: one.box.area, default=None)


def _of_sighting(seen: Sighting) -> Target:
    name = "You" if seen.is_presenter else "Someone" if seen.label == PERSON else title_of(seen.label)
    if seen.hidden:
        return Target(seen, f"{name}: hidden", "good", True)
    return Target(seen, name, "calm" if seen.is_presenter else "neutral", False)


def _of_area(area: Area) -> Target:
    if area.is_live:
        return Target(area, "Always live", "warning", False)
    return Target(area, "Always hidden", "good", True)

"""What pointing at the picture does: zones, single things, and people."""

from dataclasses import dataclass, replace

from shroudcam.app.profile import Profile, Zone
from shroudcam.app.session import Session
from shroudcam.app.status import Sighting
from shroudcam.filters.rules import GROUPS, PERSON, Spot
from shroudcam.values import Box

_SAME_PLACE, _UNMOVED = 0.5, 0.95


@dataclass(frozen=True)
class Area:
    """A zone, where it is now."""

    box: Box
    is_live: bool
    zone: Zone | None = None  # as stored


def areas(session: Session) -> list[Area]:
    profile, insight, found = session.profile, session.engine.insight, []
    # Just after an edit, the engine still reports on the zones from before it.
    is_current = insight.drawn_zones == tuple(zone.box for zone in (*profile.zones, *profile.live_zones))
    for is_live, zones, boxes in (
        (False, profile.zones, insight.zones),
        (True, profile.live_zones, insight.live_zones),
    ):
        places = boxes if is_current and len(boxes) == len(zones) else [zone.box for zone in zones]
        found += [Area(box, is_live, zone) for zone, box in zip(zones, places, strict=True)]
    return found


def add_area(session: Session, box: Box, *, is_live: bool) -> None:
    _store(session, [*areas(session), Area(box, is_live)])


def remove_area(session: Session, area: Area) -> None:
    _store(
        session, [kept for kept in areas(session) if (kept.zone, kept.is_live) != (area.zone, area.is_live)]
    )


def confirm_areas(session: Session) -> None:
    _store(session, areas(session))
    session.engine.order(lambda pipeline: pipeline.confirm_zones())


def store_moved_areas(session: Session) -> None:
    """The next start takes the zones to be where they were stored."""
    found = areas(session)
    if not session.is_demo and any(
        area.zone and area.box.overlap(area.zone.box) < _UNMOVED for area in found
    ):
        _store(session, found)


def _store(session: Session, kept: list[Area]) -> None:
    """Any edit pins every zone to the present view, so all are stored where they are now."""
    # One that has left the view cannot be stored there. Its old place hides too much, never too little.
    placed = [(Zone.around(area.box) or (None if area.is_live else area.zone), area.is_live) for area in kept]
    hidden, live = (
        tuple(dict.fromkeys(zone for zone, is_live in placed if zone and is_live == wanted))
        for wanted in (False, True)
    )
    session.edit_profile(lambda profile: profile.changed(zones=hidden, live_zones=live))


def is_let_through(session: Session, sighting: Sighting) -> bool:
    return any(_is_at(spot, sighting) for spot in session.passes.spots)


def let_through(session: Session, sighting: Sighting, shown: bool) -> None:
    """An exception for this one thing, for as long as it stays where it is."""
    others = tuple(spot for spot in session.passes.spots if not _is_at(spot, sighting))
    spots = (*others, Spot(sighting.label, sighting.box)) if shown else others
    session.edit_passes(lambda passes: replace(passes, spots=spots))


def ticks_behind(profile: Profile, label: str, room: str | None) -> list[tuple[str, str | None]]:
    """Each tick that hides this kind of object here, with the room that it is for."""
    ticks = [label, *(group for group, members in GROUPS.items() if label in members)]
    places = dict.fromkeys((None, room))
    return [(tick, place) for place in places for tick in ticks if tick in profile.ticks(place)]


def appoint(session: Session, person: Sighting) -> None:
    session.engine.order(lambda pipeline: pipeline.appoint(person.box))


def largest_person(session: Session) -> Sighting | None:
    people = (sighting for sighting in session.status.sightings if sighting.label == PERSON)
    return max(people, key=lambda one: one.box.area, default=None)


def let_be_seen(session: Session, person: Sighting) -> None:
    session.engine.order(lambda pipeline: pipeline.let_be_seen(person.box))


def dismiss_guests(session: Session) -> None:
    session.engine.order(lambda pipeline: pipeline.dismiss_guests())


def _is_at(spot: Spot, sighting: Sighting) -> bool:
    return spot.label == sighting.label and spot.box.overlap(sighting.box) > _SAME_PLACE

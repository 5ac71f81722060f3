"""Add the user's own rooms to the built-in ones, in a way that errs towards more rules."""

from collections.abc import Collection, Mapping

from shroudcam.app.teaching.lessons import Beacon, Lessons, Room
from shroudcam.app.teaching.looks import Look
from shroudcam.filters.buffers import CANDIDATE_SCORE, MIN_LOOKS, candidates_of
from shroudcam.values import NO_ROOM

SURE = 1.0
POSSIBLE = min(MIN_LOOKS * CANDIDATE_SCORE + 0.03, 0.9)  # one such look makes a room a candidate
FAMILIAR = 0.6  # the likeness from which taught rooms that are far behind are ruled out
RECOGNISED = 0.66  # and from which the picture is taken to show one of them
LEAD = 0.05  # a rival that is less far behind stays a candidate
_NAMED_SURELY = 0.8
_BEHIND_OWN = 0.95  # so that the room is shown under the user's name for it


def room_chances(look: Look, lessons: Lessons, heard: Collection[Beacon]) -> dict[str, float]:
    """They do not add up to 1: a taught bedroom is a bedroom as well, and both sets of rules hold."""
    rooms = lessons.rooms
    own, is_recognised = _own_candidates(look, rooms)
    signalled = {room for beacon in heard for room in lessons.beacons.get(beacon, ())}
    chances = dict.fromkeys(rooms, 0.0) | dict(look.built_in)
    # A beacon reaches through walls, so only the picture itself may switch built-in rules off.
    if is_recognised and all(rooms[name].kinds_chosen for name in own):
        chances = dict.fromkeys(chances, 0.0)
    elif not candidates_of(chances):
        return chances  # it could be any room, and naming one would rule out the rest
    if signalled and NO_ROOM in chances:
        chances[NO_ROOM] = 0.0  # so that the beacon's room is the one that is reported
    is_settled = bool(own & signalled)
    if is_settled:
        own &= signalled
    for name in own | signalled:
        for room in (name, *(rooms[name].kinds if name in rooms else ())):
            chances[room] = max(chances.get(room, 0.0), POSSIBLE)
    if len(own) == 1 and (is_recognised or is_settled):
        return {room: SURE if room in own else min(chance, _BEHIND_OWN) for room, chance in chances.items()}
    return chances


def _own_candidates(look: Look, rooms: Mapping[str, Room]) -> tuple[frozenset[str], bool]:
    """The user's rooms that this may be, and whether it is surely one of them."""
    likeness = {name: value for name, value in look.likeness.items() if name in rooms}
    best = max(likeness.values(), default=0.0)
    named = candidates_of(look.named).intersection(rooms)
    if best >= FAMILIAR:
        return named | {name for name, value in likeness.items() if value >= best - LEAD}, best >= RECOGNISED
    # From a new angle a taught bedroom is just some bedroom, which must not cost it its own rules.
    kinds = candidates_of(look.built_in)
    alike = {
        name
        for name, value in likeness.items()
        if value >= FAMILIAR - LEAD or (rooms[name].kinds or {NO_ROOM}) & kinds
    }
    return named | alike, not alike and any(look.named[name] >= _NAMED_SURELY for name in named)

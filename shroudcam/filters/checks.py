"""What the pipeline asks of the detectors, and what they answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from shroudcam.values import Box, Frame, Instance, Mask


@dataclass(frozen=True, eq=False)
class CheckRequest:
    frame: Frame
    labels: frozenset[str]  # these need real masks; for the rest a box will do
    thorough: bool = False  # there is time for a high resolution
    close_up: Box | None = None  # something new is here: look at it closely as well
    objects: bool = True
    room_behind: Mask | None = None  # recognise the room too, with these people painted out
    situations: frozenset[str] = frozenset()  # say whether it is one of these private moments, too
    known_rooms: Mapping[str, float] | None = None  # which that may draw on


@dataclass(frozen=True, eq=False)
class CheckResult:
    request: CheckRequest
    instances: Sequence[Instance] = ()
    rooms: Mapping[str, float] | None = None
    # Found without being asked for. Any other kind has not examined the frame unless it was requested.
    unasked_labels: frozenset[str] = frozenset()
    situations: Mapping[str, float] | None = None
    faces: Sequence[Box] = ()  # looked for along with text or tattoos


@dataclass(frozen=True)
class Sighting:
    """Something that the last check saw, for the user's eyes only."""

    label: str
    score: float
    box: Box
    hidden: bool
    is_presenter: bool = False

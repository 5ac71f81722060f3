"""What the user wants hidden, and where."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from shroudcam.values import Box, Image, Style

PERSON = "person"
BYSTANDERS = "bystanders"
WHOLE_ROOM = "room"
SCREENS = "screens"
SCREEN_LABELS = frozenset({"tv", "laptop", "cell phone"})
GROUPS: Mapping[str, frozenset[str]] = {
    BYSTANDERS: frozenset({PERSON}),
    SCREENS: SCREEN_LABELS,
    WHOLE_ROOM: frozenset({PERSON}),
}

# Each of these ticks is also the label that its detector gives.
TEXT, TATTOOS = "text", "tattoos"
MARKS = frozenset({TEXT, TATTOOS})  # they may lie on someone who is shown
SCREEN_CONTENTS = (
    "email screens",
    "chat screens",
    "social media screens",
    "document screens",
    "code screens",
)
TAGGED_SCREENS, UNVOUCHED_SCREENS = "tagged screens", "screens without a safe tag"
SCREEN_RULES = (*SCREEN_CONTENTS, TAGGED_SCREENS, UNVOUCHED_SCREENS)

BASIC_SCORE, OPTIMAL_SCORE = 0.3, 0.7


SITUATIONS = ("shower", "toilet", "dressing", "sleeping", "empty")  # those that can stop the picture


class OnPhoto(StrEnum):
    """What to do when someone other than the presenter takes a photo."""

    OFF = "off"
    NOTIFY = "notify"
    COVER = "cover"


class Spot(NamedTuple):
    """One particular thing, for as long as it stays where it is."""

    label: str
    box: Box


@dataclass(frozen=True)
class Policy:
    """The rules that are in force just now, in the detector's terms."""

    kinds: Mapping[str, frozenset[str]] = field(default_factory=dict)  # each tick's labels
    zones: tuple[Box, ...] = ()
    erases: bool = False
    basic_score: float = BASIC_SCORE
    optimal_score: float = OPTIMAL_SCORE
    shown_things: frozenset[Spot] = frozenset()
    shows_held: bool = False
    watches_people: bool = False  # for what they do, even if nothing is ticked

    @property
    def labels(self) -> frozenset[str]:
        return frozenset().union(*self.kinds.values())

    @property
    def judges_screens(self) -> bool:
        """Whether some screens are shown, for what they show."""
        return not self.kinds.keys().isdisjoint(SCREEN_RULES)

    def labels_added_since(self, earlier: Policy) -> list[frozenset[str]]:
        is_stricter = (
            self.basic_score < earlier.basic_score
            or self.optimal_score < earlier.optimal_score
            or self.shows_held < earlier.shows_held
            or not self.shown_things >= earlier.shown_things
        )
        return [
            labels for labels in self.kinds.values() if is_stricter or labels not in earlier.kinds.values()
        ]


@dataclass(frozen=True, eq=False)
class Rules:
    """Ticks are the detectors' labels and the names in `GROUPS`."""

    everywhere: frozenset[str] = frozenset()
    by_room: Mapping[str, frozenset[str]] = field(default_factory=dict)  # if empty, rooms are not looked at
    style: Style = Style.BLUR
    zones: tuple[Box, ...] = ()
    backdrop_bgr: Image | None = None  # shown when the whole room is hidden
    basic_score: float = BASIC_SCORE
    optimal_score: float = OPTIMAL_SCORE
    live_zones: tuple[Box, ...] = ()  # changes show at once here, except people and ticked things
    shown_things: tuple[Spot, ...] = ()  # exceptions to the ticks
    shows_held: bool = False  # so is whatever the presenter holds
    situations: frozenset[str] = frozenset()  # on one of these, nothing at all is shown
    on_photo: OnPhoto = OnPhoto.OFF

    def ticks_in(self, rooms: Iterable[str] | None) -> frozenset[str]:
        """Everything that any of the rooms hides. `None` means that it could be any room."""
        names = self.by_room if rooms is None else rooms
        return self.everywhere.union(*(self.by_room.get(name, ()) for name in names))

    def policy_in(self, rooms: Iterable[str] | None) -> Policy:
        kinds = {tick: GROUPS.get(tick, frozenset({tick})) for tick in self.ticks_in(rooms)}
        return Policy(
            kinds,
            self.zones,
            self.style is Style.ERASE,
            self.basic_score,
            self.optimal_score,
            frozenset(self.shown_things),
            self.shows_held,
            bool(self.situations) or self.on_photo is not OnPhoto.OFF,
        )

"""Profiles to start from. Each hides at least what the default one does."""

from dataclasses import dataclass

from shroudcam.app.profile import DEFAULT_PROFILE, Profile
from shroudcam.filters.rules import WHOLE_ROOM, OnPhoto
from shroudcam.values import Style


@dataclass(frozen=True)
class Preset:
    name: str
    summary: str
    profile: Profile


def _hiding(*ticks: str, closed: tuple[str, ...] = (), style: Style = Style.BLUR) -> Profile:
    rooms = {**DEFAULT_PROFILE.rooms, **{room: {WHOLE_ROOM} for room in closed}}
    return DEFAULT_PROFILE.changed(hide=DEFAULT_PROFILE.hide | set(ticks), rooms=rooms, style=style)


PRESETS = (
    Preset("Home office", "Other people, screens, and the bed in a bedroom.", DEFAULT_PROFILE),
    Preset(
        "Shared flat",
        "Flatmates, screens, bottles, bags, and all of a bedroom.",
        _hiding("bottle", "wine glass", "backpack", "handbag", "suitcase", closed=("bedroom",)),
    ),
    Preset(
        "Teaching",
        "Pupils, screens, drinks and beds, erased where possible.",
        _hiding("bottle", "wine glass", "bed", style=Style.ERASE),
    ),
    Preset(
        "Café",
        "Everything but you. Warns when someone takes a photo.",
        _hiding(WHOLE_ROOM).changed(rooms={}, on_photo=OnPhoto.NOTIFY),
    ),
    Preset(
        "Streaming",
        "People, screens, keyboards, books and clocks, in solid colour.",
        _hiding("keyboard", "book", "clock", closed=("bedroom", "outdoors"), style=Style.SOLID),
    ),
)

"""How a profile reads as rows of the checklists."""

from collections.abc import Collection

from shroudcam.app.catalogue import (
    GROUPS,
    MARKS,
    PERSON,
    ROOM_NAMES,
    SCREEN_RULES,
    SCREENS,
    TICKS,
    WHOLE_ROOM,
)
from shroudcam.app.profile import Profile
from shroudcam.app.ticks import respelt
from shroudcam.ui.checklist import Row
from shroudcam.ui.wording import title_of


def tick_rows(
    profile: Profile, room: str | None, in_view: Collection[str], taught_things: Collection[str]
) -> dict[str, Row]:
    own = profile.ticks(room)
    implied = {
        member: f"with {title_of(group)}"
        for group in GROUPS.keys() & (own | profile.hide)
        for member in GROUPS[group] - {PERSON}  # hiding other people leaves the presenter in view
    }
    if SCREENS in own | profile.hide:
        implied |= dict.fromkeys(SCREEN_RULES, f"with {title_of(SCREENS)}")
    if room is not None:
        implied |= dict.fromkeys(profile.hide, "everywhere")
    # Ticks stay listed while the model that knows them is missing, so that they can be taken off.
    origins = dict.fromkeys(
        {*profile.model_choice.labels, *profile.all_ticks}.difference(TICKS), "your model"
    )
    origins |= dict.fromkeys(_as_ticked(taught_things, profile.model_choice.labels), "taught")
    return {
        tick: Row(
            ticked=tick in own or tick in implied,
            locked=tick in implied,
            present=tick in in_view,
            pinned=tick in {*GROUPS, *MARKS, *SCREEN_RULES} and tick not in implied,
            note="in view"
            if tick in in_view and tick not in implied
            else implied.get(tick, origins.get(tick, "")),
        )
        for tick in (*TICKS, *origins)
    }


def room_rows(profile: Profile, current: str | None, taught_rooms: Collection[str]) -> dict[str, Row]:
    chosen = profile.model_choice.room_names
    named = (*_as_ticked(taught_rooms, chosen), *chosen, *profile.rooms)
    own, rows = [room for room in named if room not in ROOM_NAMES], {}
    for room in (*own, *ROOM_NAMES):
        ticks, always = profile.ticks(room), WHOLE_ROOM in profile.hide
        whole = always or WHOLE_ROOM in ticks
        summary = "all hidden" if whole else f"{len(ticks)} hidden" if ticks else ""
        note = ", ".join(filter(None, ("you are here" if room == current else "", summary)))
        rows[room] = Row(ticked=whole, locked=always, present=room == current, pinned=room in own, note=note)
    return rows


def _as_ticked(taught: Collection[str], chosen: Collection[str]) -> list[str]:
    """A name that a chosen model has too gets one row, in the model's spelling."""
    spellings = respelt(taught, chosen)
    return [spellings.get(name, name) for name in taught]

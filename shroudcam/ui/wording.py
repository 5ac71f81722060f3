"""How states and choices are put to someone who has read no manual."""

from collections.abc import Iterable
from dataclasses import dataclass

from shroudcam.app.catalogue import BYSTANDERS, GROUPS, PERSON, WHOLE_ROOM
from shroudcam.app.passes import Pass
from shroudcam.app.profile import Profile
from shroudcam.app.session import Session
from shroudcam.app.settings import DEFAULT_PROFILE_NAME
from shroudcam.app.status import Sighting, State, Status
from shroudcam.ui.theme import Tone
from shroudcam.values import Style

_TITLES = {
    BYSTANDERS: "Other people",
    WHOLE_ROOM: "The whole room",
    PERSON: "Everyone, including me",
    "tv": "TV or monitor",
    "cell phone": "Phone",
    "mouse": "Computer mouse",
    "remote": "Remote control",
    "text": "Text and codes",
    "email screens": "Screens showing email",
    "chat screens": "Screens showing chat",
    "social media screens": "Screens showing social media",
    "document screens": "Screens showing documents",
    "code screens": "Screens showing code",
    "tagged screens": "Screens tagged as sensitive",
}

STYLES = {
    Style.BLUR: ("Blur", "A soft patch made from the surroundings. It cannot be undone."),
    Style.ERASE: ("Erase", "Shows what was there before, where that is known."),
    Style.SOLID: ("Solid colour", "A flat patch. It cannot be undone."),
    Style.GAUSSIAN: ("Classic blur (weaker)", "Made from the hidden picture, so it can be partly undone."),
    Style.PIXELATE: ("Pixelate (weaker)", "Made from the hidden picture, so colours and shapes show."),
}

MOMENTS = {
    "shower": "In the shower",
    "toilet": "On the toilet",
    "dressing": "Getting changed",
    "sleeping": "Asleep",
    "empty": "Out of the picture",
}

PASSES = {Pass.HELD: "Showing what you are holding", Pass.EVERYONE: "Showing everyone"}
UNSURE = "The person in view does not look like you, so they are treated as someone else."


@dataclass(frozen=True)
class Headline:
    title: str
    detail: str
    sign: str  # states differ in shape too, for those who cannot tell the colours apart
    tone: Tone


_STATES = {
    State.UNPROTECTED: Headline("Protection is off", "The call sees everything.", "eye", "danger"),
    State.COVERED: Headline("Covered", "The call sees only a pause sign.", "pause", "calm"),
    # The reason is left out, as this screen may be shared.
    State.LOOKING_AWAY: Headline(
        "Picture stopped", "The call sees a pause sign until you resume.", "eye-off", "calm"
    ),
    State.FAULT: Headline("Covered for now", "This clears when the problem is fixed.", "alert", "warning"),
    State.CAMERA_OFF: Headline(
        "Camera off", "Calls see a pause sign until you turn it on.", "video-off", "neutral"
    ),
    State.IDLE: Headline("Resting", "The camera is off until a call needs it.", "sleep", "neutral"),
    State.UNCHECKED: Headline(
        "Not checked yet", "The room is hidden, but not what is close to you.", "timer-sand", "warning"
    ),
    State.STARTING: Headline("Getting ready", "The call sees a pause sign.", "timer-sand", "neutral"),
}


def title_of(name: str) -> str:
    """For a tick or a room."""
    return _TITLES.get(name, name[:1].upper() + name[1:])


def profile_title(name: str) -> str:
    return "Default" if name == DEFAULT_PROFILE_NAME else name


def hidden_from_now(name: str) -> str:
    return f"“{name}” is hidden whenever it is recognised. Check the preview."


def clock(length_s: float) -> str:
    minutes, seconds = divmod(round(length_s), 60)
    return f"{minutes}:{seconds:02}"


def zones_warning(session: Session) -> str | None:
    if not session.status.insight.zones_lost:
        return None
    meanwhile = "The room stays hidden" if session.profile.zones else "They are not in use"
    return f"The view has changed, so your zones may be in the wrong place. {meanwhile} meanwhile."


def bypass_warning(session: Session) -> str | None:
    if not (programs := ", ".join(session.bypass.programs)):
        return None
    name = session.status.output_name or "Shroudcam"
    return f"{programs} is using your real webcam, and sees everything. Choose “{name}” as the camera there."


def tick_of(sighting: Sighting) -> str:
    return BYSTANDERS if sighting.label == PERSON and not sighting.is_presenter else sighting.label


def ticks_in_view(sightings: Iterable[Sighting]) -> set[str]:
    ticks = {tick_of(sighting) for sighting in sightings if not sighting.is_presenter}
    return ticks | {group for group, members in GROUPS.items() if members & ticks}


def headline(session: Session) -> Headline:
    """Tells what the call is getting, which for a moment can differ from what was asked for."""
    status = session.status
    if status.state is not State.LIVE:
        return _STATES[status.state]
    if session.profile_problem:
        return Headline("Room hidden", "Your choices could not be read.", "alert", "warning")
    if status.insight.zones_lost and session.profile.zones:
        return Headline("Room hidden", "Your zones may be in the wrong place.", "selection-off", "warning")
    if status.insight.covers_presenter:
        return Headline(
            "You are covered", "Checking that this is no private moment.", "timer-sand", "neutral"
        )
    for which in filter(session.passes.left_s, reversed(Pass)):
        return Headline(PASSES[which], "Everything else that you ticked stays hidden.", "eye", "warning")
    profile = session.profile
    if not (profile.hide or profile.rooms or profile.zones):
        return Headline(
            "Nothing is hidden", "Tick what the call should not see.", "shield-outline", "warning"
        )
    return Headline("Protection is on", _what_is_hidden(profile, status), "shield-check", "good")


def _what_is_hidden(profile: Profile, status: Status) -> str:
    if WHOLE_ROOM in profile.hide | profile.ticks(status.room):
        return "The whole room is hidden."
    if profile.rooms and status.room is None:
        return "Working out which room this is…"
    hidden = sorted({title_of(tick_of(sighting)) for sighting in status.sightings if sighting.hidden})
    names = ", ".join(hidden[:2]) + (f" and {len(hidden) - 2} more" if len(hidden) > 2 else "")
    return f"Hiding now: {names}" if hidden else "Watching for what you ticked."

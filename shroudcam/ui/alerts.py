"""Which private notices to raise while the meeting app is in front."""

import math
from collections.abc import Iterator

from shroudcam.app.catalogue import BYSTANDERS
from shroudcam.app.lookout.watcher import TITLE
from shroudcam.app.passes import LENGTHS_S, Pass
from shroudcam.app.session import Session
from shroudcam.app.status import State
from shroudcam.ui.wording import (
    PASSES,
    UNSURE,
    Headline,
    bypass_warning,
    clock,
    headline,
    tick_of,
    zones_warning,
)

# Someone pottering about behind the presenter is one piece of news, not one each time they pass.
QUIET_S = 60.0
_AT_ONCE_S = 0.0  # for what the user has just done with a hotkey
_HOW_TO_RESUME = "When you are ready, choose Resume in Shroudcam’s window or tray menu."


class Alerts:
    def __init__(self) -> None:
        self._held_at_s: dict[str, float] = {}
        self._asked_at_s = -math.inf

    def news(self, session: Session, now_s: float) -> Headline | None:
        """The most pressing of the things that have just become true."""
        fresh = []
        for alert, quiet_s in _holding(session):
            held_at_s = self._held_at_s.get(alert.title)
            if held_at_s is None or (held_at_s < self._asked_at_s and now_s - held_at_s > quiet_s):
                fresh.append(alert)
            self._held_at_s[alert.title] = now_s
        self._asked_at_s = now_s
        return next(iter(fresh), None)


def _holding(session: Session) -> Iterator[tuple[Headline, float]]:
    status = session.status
    if warning := bypass_warning(session):
        yield Headline("Your camera is not filtered", warning, "alert-octagon", "danger"), QUIET_S
    if status.state is State.FAULT and status.problem:
        yield Headline("The call sees a pause sign", status.problem, "alert", "warning"), QUIET_S
    if news := session.vigil.photo_news():
        yield Headline(TITLE, news, "camera", "danger"), _AT_ONCE_S
    if status.state is State.LOOKING_AWAY:
        yield headline(session), _AT_ONCE_S
        if session.vigil.needs_reminding:
            yield Headline("Your picture is still stopped", _HOW_TO_RESUME, "eye-off", "calm"), _AT_ONCE_S
    if status.state is State.COVERED or (status.state is State.CAMERA_OFF and session.is_watched):
        yield headline(session), _AT_ONCE_S
    if status.state is not State.LIVE:
        return
    for which in filter(session.passes.left_s, Pass):
        yield (
            Headline(PASSES[which], f"This ends in {clock(LENGTHS_S[which])}.", "eye", "warning"),
            _AT_ONCE_S,
        )
    if session.profile_problem:
        yield headline(session), QUIET_S
    if warning := zones_warning(session):
        yield Headline("Check your zones", warning, "selection-off", "warning"), QUIET_S
    if status.insight.presenter_unsure:
        yield Headline("Is that you?", UNSURE, "account-question", "warning"), QUIET_S
    if any(sighting.hidden and tick_of(sighting) == BYSTANDERS for sighting in status.sightings):
        yield (
            Headline("Someone is in view", "They are being hidden from the call.", "eye-off", "good"),
            QUIET_S,
        )

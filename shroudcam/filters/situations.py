"""Look away from private moments: when to check for one, and what follows from the answers."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from shroudcam.filters.bareness import Bareness, Shares, SkinMeter
from shroudcam.filters.gate import View
from shroudcam.filters.grid import area
from shroudcam.filters.outline import Outline
from shroudcam.values import Mask, size_of

ON_BY_DEFAULT = frozenset({"shower", "toilet", "dressing"})
UNDRESSED = frozenset({"shower", "toilet", "dressing"})  # any of these makes bare skin a sign
BATHROOM = "bathroom"

BARED_SHARE = 0.45  # of what was clothed, all across the torso: the fast sign
SMALL_TOP = 0.35  # that much more for each share already bare, since two hands can hide half of a small top
NEW_SKIN = 0.2  # of the torso, anywhere on it: worth a check
DRESSING_AGAIN_S = 4.0  # how slowly the accepted bareness follows a fall
SAME_POSTURE, SAME_SCENE = 0.65, 0.45  # overlap of two outlines

SOONEST_S, LATEST_S = 1.5, 24.0  # between checks for a change; it doubles while they find nothing
ROUTINE_S = 60.0
UNMONITORED_INTERVAL_S = 4.0  # between checks while a rise in bare torso would go unnoticed
GRACE_S, EXCUSED_S = 10.0, 300.0


def watched_in(situations: Mapping[str, float], watched: Collection[str]) -> str | None:
    """The likeliest situation, if it is a watched one."""
    if not situations or not all(map(math.isfinite, situations.values())):
        raise ValueError(f"expected the probability of each situation, not {situations}")
    likeliest = max(situations, key=situations.__getitem__)
    return likeliest if likeliest in watched else None


@dataclass(frozen=True, eq=False)
class _Glance:
    body: Mask
    bareness: Bareness | None

    def overlap(self, other: _Glance) -> float:
        if self.body.shape != other.body.shape:
            return 0.0
        either = area(self.body | other.body)
        return area(self.body & other.body) / either if either else 1.0


@dataclass
class _Excuse:
    """The user has said that this situation is fine as it is."""

    situation: str
    since_s: float | None = None  # from the first frame after they did
    glance: _Glance | None = None
    has_changed: bool = False

    def is_spent(self, time_s: float) -> bool:
        age_s = 0.0 if self.since_s is None else time_s - self.since_s
        return age_s >= (GRACE_S if self.has_changed else EXCUSED_S)


class Discretion:
    """Call `watch` on every frame, `start_check` on one to be examined, and `learn` with the answer."""

    def __init__(self, watched: Collection[str] = ON_BY_DEFAULT) -> None:
        self.watched = frozenset(watched)  # may be replaced at any time
        self.looking_away: str | None = None  # only `resume` ends it
        self._meter = SkinMeter()
        self._outline: Outline | None = None
        self._time_s = self._asked_s = -math.inf
        self._now: _Glance | None = None
        self._checked: _Glance | None = None
        self._asked: tuple[_Glance, bool] | None = None  # and whether the sign had been seen by then
        self._accepted: Shares | None = None  # the bareness that a check has passed
        self._has_sign = False
        self._first_hit: str | None = None
        self._excuse: _Excuse | None = None
        self._patience_s = SOONEST_S
        self._room: str | None = None
        self._is_new_place = False  # since the last check was asked for

    @property
    def covers_presenter(self) -> bool:
        return self._first_hit in self.watched or (self._has_sign and bool(self.watched & UNDRESSED))

    def watch(self, view: View) -> None:
        if view.time_s < self._time_s:
            self.cut()
        elapsed_s, self._time_s = view.time_s - self._time_s, view.time_s
        if not self.watched or self.looking_away:
            self._now = self._outline = None
            return
        if view.scene.is_lost:
            self._forget_scene()
        if view.outline is not self._outline:
            self._outline, self._now = view.outline, self._glance_at(view)
        self._weigh_skin(elapsed_s)
        if (excuse := self._excuse) and self._now:
            excuse.since_s = view.time_s if excuse.since_s is None else excuse.since_s
            # The presenter has no outline until the first check has answered.
            if excuse.glance is None and (area(self._now.body) or self._checked):
                excuse.glance = self._now
            excuse.has_changed |= self._now.overlap(excuse.glance or self._now) < SAME_SCENE

    def cut(self) -> None:
        """Another camera, or a gap. Every cover stays, and a check under way no longer counts."""
        self._forget_scene()
        self._now = self._outline = self._asked = self._checked = None
        if self._excuse and self._excuse.since_s is not None:  # resuming may itself wake the camera
            self._excuse = None
        self._time_s = self._asked_s = -math.inf

    def enter(self, room: str | None) -> None:
        """The likeliest room, as often as it is known. A laptop can be carried with its user unchanged."""
        if room == BATHROOM != self._room:
            self._is_new_place, self._patience_s = True, SOONEST_S
        self._room = room

    def wants_check(self, time_s: float, *, is_cheap: bool = False) -> bool:
        """`is_cheap` says that the objects in this frame are being examined anyway."""
        if self._now is None or not self.watched or self.looking_away:
            return False
        if self.covers_presenter or (is_cheap and self._asked):  # a failed check has used up its reason
            return True
        waited_s = time_s - self._asked_s
        if self._checked is None:
            return is_cheap or waited_s >= SOONEST_S
        if self._excuse and self._excuse.is_spent(time_s):
            return True
        if waited_s >= (ROUTINE_S / 2 if is_cheap else ROUTINE_S):
            return True
        if waited_s >= UNMONITORED_INTERVAL_S and self._is_skin_unmonitored(self._checked):
            return True
        has_come_or_gone = bool(area(self._now.body)) != bool(area(self._checked.body))
        if waited_s < (SOONEST_S if has_come_or_gone and "empty" in self.watched else self._patience_s):
            return False
        return self._is_new_place or self._has_new_skin() or self._now.overlap(self._checked) < SAME_POSTURE

    def start_check(self, time_s: float) -> None:
        """The frame just watched is about to be examined. It replaces any unanswered check."""
        is_restless = time_s - self._asked_s < self._patience_s + LATEST_S / 4
        if not self.covers_presenter:
            self._patience_s = min(2 * self._patience_s, LATEST_S) if is_restless else SOONEST_S
        self._asked, self._asked_s = (self._now, self._has_sign) if self._now else None, time_s
        self._is_new_place = False

    def learn(self, situations: Mapping[str, float], time_s: float) -> None:
        """The answer for the frame of that time. Any but the one last asked for is dropped."""
        hit = watched_in(situations, self.watched)
        if self._asked is None or time_s != self._asked_s or self.looking_away:
            return
        (self._checked, saw_sign), self._asked = self._asked, None
        if self._excuse and self._excuse.is_spent(time_s):
            self._excuse = None
        elif self._excuse and not hit:
            self._excuse.has_changed = True
        if hit and not (self._excuse and self._excuse.situation == hit):
            self.looking_away = hit if self._first_hit in self.watched else None
            self._first_hit = hit
            return
        self._first_hit = None
        if self._checked.bareness:
            self._accepted = self._checked.bareness.bare
        if saw_sign:
            self._has_sign = False
            self._weigh_skin(0.0)  # more may have come off since that frame

    def resume(self, *, excuses: bool = True) -> None:
        """The picture returns, and the same situation is let be until the scene changes."""
        if self.looking_away:
            self._excuse = _Excuse(self.looking_away) if excuses else None
            self.looking_away = self._first_hit = self._asked = self._accepted = self._checked = None
            self._has_sign = False

    def _forget_scene(self) -> None:
        self._is_new_place = True
        if self._excuse:
            self._excuse.has_changed = True

    def _glance_at(self, view: View) -> _Glance:
        width, height = size_of(view.small)
        image, body = (
            cv2.resize(picture, (width // 2, height // 2), interpolation=cv2.INTER_NEAREST)
            for picture in (view.small, view.outline.body)
        )
        return _Glance(body, self._meter.measure(image, body, view.exposure))

    def _weigh_skin(self, elapsed_s: float) -> None:
        if self._now is None or (now := self._now.bareness) is None:
            return
        accepted = now.bare if self._accepted is None else self._accepted
        needed = BARED_SHARE + SMALL_TOP * now.mean_of(accepted)
        if self._has_new_skin() and now.bared_throughout(accepted) >= needed:
            self._has_sign, self._excuse = True, None
        fading = min(elapsed_s / DRESSING_AGAIN_S, 1.0)
        self._accepted = accepted - fading * np.maximum(accepted - now.bare, 0) * (now.in_view > 0)

    def _is_skin_unmonitored(self, glance: _Glance) -> bool:
        """Return whether undressing could escape the skin meter, which reads the torso's color alone."""
        if not area(glance.body) or not self.watched & UNDRESSED:
            return False
        if (bareness := glance.bareness) is None:
            return not self._meter.has_face_color  # as in a picture without color
        are_legs_in_view = bool(bareness.in_view[-1].any())
        return are_legs_in_view or not bareness.has_clothing

    def _has_new_skin(self) -> bool:
        if self._now is None or (now := self._now.bareness) is None or self._accepted is None:
            return False
        return now.mean_of(now.bare - self._accepted) >= NEW_SKIN

"""All state over time, on one thread: frames and check results go in, covered frames come out."""

from collections.abc import Mapping
from dataclasses import replace

from shroudcam.filters.appearance import Appearance
from shroudcam.filters.buffers import RoomBuffer
from shroudcam.filters.checks import CheckRequest, CheckResult, Sighting
from shroudcam.filters.identity import Identity
from shroudcam.filters.light import is_dark
from shroudcam.filters.room_looks import RoomLooks
from shroudcam.filters.rules import GROUPS, WHOLE_ROOM, Policy, Rules
from shroudcam.filters.shot import Shot
from shroudcam.filters.situations import Discretion
from shroudcam.filters.zones import Zones
from shroudcam.values import Box, Frame, Image, Matte, size_of

LONGEST_GAP_S = 2.0  # after a longer one, the camera could be anywhere


class Pipeline:
    def __init__(self, rules: Rules, matte: Matte) -> None:
        self._rules, self._matte = rules, matte
        self._identity = Identity()
        self._rooms = RoomBuffer()
        self._room_looks = RoomLooks(self._rooms)
        self._discretion = Discretion(rules.situations)
        self._zones = Zones()
        self._zones.draw(rules.zones, rules.live_zones)
        self._shot: Shot | None = None

    @property
    def room(self) -> tuple[str | None, float]:
        return self._rooms.best

    @property
    def sightings(self) -> tuple[Sighting, ...]:
        return self._shot.sightings if self._shot else ()

    @property
    def scores(self) -> Mapping[str, float]:
        """The last check's best score for each tick."""
        return self._shot.scores if self._shot else {}

    @property
    def zones_in_view(self) -> tuple[Box, ...]:
        return self._zones.hidden

    @property
    def live_zones_in_view(self) -> tuple[Box, ...]:
        return self._zones.live

    @property
    def zones_lost(self) -> bool:
        return self._zones.are_lost

    @property
    def presenter_appearance(self) -> Appearance | None:
        return self._identity.appearance

    @property
    def presenter_unsure(self) -> bool:
        return self._identity.is_unsure

    @property
    def looking_away(self) -> str | None:
        """The private situation that stopped the picture, until `resume`."""
        return self._discretion.looking_away

    @property
    def covers_presenter(self) -> bool:
        """Something private may be going on, and the next check will tell."""
        return self._discretion.covers_presenter

    def resume(self, *, excuses: bool = True) -> None:
        """Only a user who can see the scene `excuses` it, so that it does not stop the picture again."""
        self._discretion.resume(excuses=excuses)

    def set_rules(self, rules: Rules) -> None:
        self._rules, self._discretion.watched = rules, rules.situations
        self._zones.draw(rules.zones, rules.live_zones)

    def cut(self) -> None:
        """Forget the scene, and any check under way. Who the presenter is stays known."""
        self._shot = None
        self._rooms.clear()
        self._zones.lose()
        self._discretion.cut()

    def confirm_zones(self) -> None:
        """The user says that the zones are right where they are."""
        self._zones.confirm()

    def appoint(self, box: Box) -> None:
        """The person in this box is the presenter, from the next check on."""
        self._identity.appoint(box)
        if self._shot:
            self._shot.recast(distrust=True)

    def let_be_seen(self, box: Box) -> None:
        self._identity.invite(box)
        if self._shot:
            self._shot.recast(distrust=False)

    @property
    def has_guests(self) -> bool:
        return self._identity.has_guests

    def dismiss_guests(self) -> None:
        had_guests = self.has_guests
        self._identity.dismiss_guests()
        if self._shot and had_guests:
            self._shot.recast(distrust=True)

    def recall_presenter(self, appearance: Appearance | None) -> None:
        """Only someone who looks like this gets the role; with `None`, the most prominent person does."""
        self._identity.recall(appearance)
        if self._shot:
            self._shot.recast(distrust=True)

    def process(self, frame: Frame) -> Image | None:
        """The frame for the call; `None` until the first checks, in the dark and while looking away."""
        is_guarded = self._rules.ticks_in(None) or self._rules.situations
        if self.looking_away or (is_guarded and is_dark(frame.image_bgr)):
            self.cut()  # nothing of a private moment is examined or kept
            return None
        if self._shot and not _continues(self._shot.frame, frame):
            self.cut()
        if self._shot is None:
            self._shot = Shot(frame, self._identity, self._matte)
        else:
            self._shot.see(frame)
        if self._shot.has_moved():
            self._rooms.clear()
        view = self._shot.view
        if view.scene.is_lost:
            self._zones.lose()
        self._zones.follow(
            view.small, view.outline.body | view.outline.foreign | self._shot.bars, view.scene.step
        )
        self._shot.enforce(self._policy())
        self._discretion.watch(self._shot.view)
        if self._shot.is_starting(awaits_room=bool(self._rules.by_room) and not self._rooms.scores):
            return None
        live_zones = () if self.zones_lost else self._zones.live
        return self._shot.draw(
            self._rules,
            live_zones,
            shows_people=not self.covers_presenter,
            is_private_room=self._is_private_room(),
        )

    def next_check(self, *, insist: bool = False, is_cheap: bool = False) -> CheckRequest | None:
        """A check of the frame just processed, if one is worth its cost. It replaces any unanswered one."""
        if self._shot is None:
            return None
        self._shot.schedule.is_eager = is_cheap
        time_s, discretion = self._shot.frame.time_s, self._discretion
        request = self._shot.next_check(
            insist=insist or discretion.wants_check(time_s),
            wants_room=bool(self._rules.by_room)
            and self._room_looks.is_due(self._shot.frame, self._shot.view.outline.body),
            situations=discretion.watched if discretion.wants_check(time_s, is_cheap=True) else frozenset(),
            known_rooms=self._rooms.scores,
        )
        if request and request.situations:
            discretion.start_check(time_s)
        return request

    def accept(self, result: CheckResult) -> None:
        if self._shot is None or not self._shot.awaits(result.request):
            return
        if result.rooms is not None and not self._shot.has_moved_since_request:
            image, people = self._shot.frame.image_bgr, self._shot.view.outline.body
            time_s = result.request.frame.time_s
            self._room_looks.add_result(result.rooms, time_s, image, people, self._rules.by_room)
            self._discretion.enter(self._rooms.best[0])
        if result.situations is not None:
            self._discretion.learn(result.situations, result.request.frame.time_s)
        self._shot.enforce(self._policy())
        self._shot.accept(result)

    def _is_private_room(self) -> bool:
        """Return whether a rule for one of the candidate rooms hides the whole room."""
        by_room = self._rules.by_room
        return any(WHOLE_ROOM in by_room.get(name, ()) for name in self._rooms.candidates or by_room)

    def _policy(self) -> Policy:
        policy = replace(self._rules.policy_in(self._rooms.candidates), zones=self._zones.hidden)
        if self.zones_lost and policy.zones:
            return replace(policy, kinds={**policy.kinds, WHOLE_ROOM: GROUPS[WHOLE_ROOM]})
        return policy


def _continues(earlier: Frame, frame: Frame) -> bool:
    is_next = 0 <= frame.time_s - earlier.time_s <= LONGEST_GAP_S
    return is_next and size_of(frame.image_bgr) == size_of(earlier.image_bgr)

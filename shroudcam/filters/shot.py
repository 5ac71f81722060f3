"""One unbroken stretch of one camera: its gate, its cleared picture and its checks."""

import math
from collections.abc import Mapping
from dataclasses import replace

from shroudcam.filters.checks import CheckRequest, CheckResult, Sighting
from shroudcam.filters.compose import Compositor, RoomMode
from shroudcam.filters.cover import SOURCE_DEPENDENT_STYLES, draw_cover
from shroudcam.filters.findings import COMPANIONS
from shroudcam.filters.gate import Gate, View
from shroudcam.filters.grid import above, grid_for, grow, shrink
from shroudcam.filters.identity import Identity
from shroudcam.filters.needs import Needs
from shroudcam.filters.outline import Outline
from shroudcam.filters.plate import Plate
from shroudcam.filters.rules import TEXT, WHOLE_ROOM, Policy, Rules
from shroudcam.filters.schedule import Need, Schedule
from shroudcam.filters.zones import mask_of
from shroudcam.values import Box, Frame, Image, Mask, Matte, size_of

MOVED_CELLS = 8.0  # a wobble of the desk leaves the camera in the same room
START_TIMEOUT_S = 3.0  # then the presenter is shown, even if the room is not ready
OPENING_CHECKS = 2  # it takes two to clear anything


class Shot:
    def __init__(self, frame: Frame, identity: Identity, matte: Matte) -> None:
        size = size_of(frame.image_bgr)
        self._gate = Gate(grid_for(size), identity, matte)
        self._plate = Plate(size, self._gate.grid)
        self._compositor = Compositor()
        self._needs, self.schedule = Needs(self._gate.grid), Schedule()
        self._policy = Policy()
        self._asked: tuple[CheckRequest, View] | None = None
        self._needed: tuple[Outline, Need] | None = None
        self._checks = 0
        self._rooms_answer = True  # not while that model is still downloading
        self._examined_for: frozenset[str] = frozenset()
        self._was_lost = self.has_moved_since_request = False
        self._was_room_replaced = True
        self.sightings: tuple[Sighting, ...] = ()
        self.scores: Mapping[str, float] = {}
        self._start_deadline_s = frame.time_s + START_TIMEOUT_S
        self.see(frame)

    def see(self, frame: Frame) -> None:
        self.frame = frame
        self.view = self._gate.see(shrink(frame.image_bgr, self._gate.grid), frame.time_s)
        if self.view.is_presenter_changed:
            self.schedule.hurry()
        if self.view.scene.is_lost:
            self.view = self._gate.forget_room(self.view)
            self._plate.invalidate(keep_blurred=not self._was_room_replaced)
            self._was_lost = True

    @property
    def bars(self) -> Mask:
        return self._gate.bars

    def is_starting(self, *, awaits_room: bool) -> bool:
        """Return whether the picture is still too unfinished to show. Once it is not, it never is again."""
        is_unfinished = self._checks < OPENING_CHECKS or (awaits_room and self._rooms_answer)
        if not (is_unfinished and self._policy.kinds):
            self._start_deadline_s = -math.inf
        return self.frame.time_s < self._start_deadline_s

    def has_moved(self) -> bool:
        """Whether the camera may show another room than when this was last true."""
        has_moved = self._was_lost or self._gate.scenery.travelled_cells > MOVED_CELLS
        if has_moved:
            self._was_lost, self._gate.scenery.travelled_cells = False, 0.0
            self.has_moved_since_request = True
        return has_moved

    def enforce(self, policy: Policy) -> None:
        if policy != self._policy:
            has_as_many_zones = len(policy.zones) == len(self._policy.zones)
            is_only_a_move = has_as_many_zones and replace(policy, zones=self._policy.zones) == self._policy
            self._policy = policy
            self.view = self._gate.enforce(policy, self.view, is_examined=policy.labels <= self._examined_for)
            self._plate.keep_only(self._gate.scenery.memory.shown(policy.erases))
            if not is_only_a_move:
                self.schedule.hurry()

    def draw(
        self, rules: Rules, live_zones: tuple[Box, ...], *, shows_people: bool, is_private_room: bool
    ) -> Image | None:
        """Return the output frame, or `None` before the first check.

        `is_private_room` says that a rule for this kind of room hides all of it.
        """
        image = self.frame.image_bgr
        # Someone who lies still may have been taken for part of the room, so it is hidden with the people.
        room_mode = self._select_room_mode(rules, is_private=is_private_room or not shows_people)
        self._was_room_replaced = room_mode is RoomMode.REPLACED
        if not self._policy.kinds and shows_people and (self._checks or not rules.situations):
            picture = image.copy()
        elif self._checks:
            stills = self._gate.screens
            if TEXT in self._policy.kinds or self._policy.judges_screens:
                stills = stills | ~self.view.scene.memory.seen
            picture = self._compositor.compose(
                image,
                self.view,
                self._plate,
                rules,
                room_mode=room_mode,
                # What shows at once cannot have been read for text.
                live_zones=mask_of(() if TEXT in self._policy.kinds else live_zones, self._gate.grid),
                stills=stills,
                shows_people=shows_people,
            )
        else:
            return None
        draw_cover(
            picture, self._gate.zones, rules.style, image if room_mode is RoomMode.VISIBLE else picture
        )
        return picture

    def _select_room_mode(self, rules: Rules, *, is_private: bool) -> RoomMode:
        if is_private:
            return RoomMode.REPLACED
        if WHOLE_ROOM not in self._policy.kinds:
            return RoomMode.VISIBLE
        may_blur = rules.style in SOURCE_DEPENDENT_STYLES and rules.backdrop_bgr is None
        return RoomMode.BLURRED if may_blur else RoomMode.REPLACED

    def next_check(
        self, *, insist: bool, wants_room: bool, situations: frozenset[str], known_rooms: Mapping[str, float]
    ) -> CheckRequest | None:
        """The situations are looked at only along with the objects."""
        view = self.view
        need = Need.URGENT if insist or self._checks < OPENING_CHECKS else self._need()
        # The whole room may be covered until it is known, so that comes before freshness.
        yields_to_room = need is not Need.URGENT and wants_room and self._rooms_answer
        objects = not yields_to_room and self.schedule.take(need, view.time_s)
        wants_room = wants_room and self._checks > 0
        if not objects and not wants_room:
            return None
        people = grow(view.outline.body | above(view.matte, 127), 2)
        request = CheckRequest(
            self.frame,
            labels=COMPANIONS | self._policy.labels,
            objects=objects,
            thorough=objects and need is Need.NONE and self.schedule.take_thorough(view.time_s),
            room_behind=people if wants_room else None,
            situations=situations if objects else frozenset(),
            known_rooms=known_rooms or None,
        )
        if objects:
            self._gate.start_check()
            self._needs.start_check(view)
        self._asked, self.has_moved_since_request = (request, view), False
        return request

    def _need(self) -> Need:
        if not (self._policy.kinds or self._policy.watches_people):
            return Need.NONE
        if self._needed is None or self._needed[0] is not self.view.outline:  # else the gate is resting
            ticked = self._gate.ticked_at(self.view.time_s)
            need = self._needs.of(self.view, ticked, has_arrival=self._gate.has_arrival)
            self._needed = self.view.outline, need
        return self._needed[1]

    def recast(self, *, distrust: bool) -> None:
        """The user has said who someone is. A check under way was asked before that, and is dropped."""
        self._asked = None
        self.schedule.hurry()
        if distrust:
            self._gate.distrust()

    def awaits(self, request: CheckRequest) -> bool:
        return self._asked is not None and self._asked[0] is request

    def accept(self, result: CheckResult) -> None:
        assert self._asked is not None
        (request, then), self._asked = self._asked, None
        if request.room_behind is not None:
            self._rooms_answer = result.rooms is not None
        if not request.objects:
            return
        self._examined_for = request.labels | result.unasked_labels
        if not self._policy.labels <= self._examined_for:
            self.schedule.hurry()
            return
        found, adopted = self._gate.learn(then, result, is_eager=self.schedule.is_eager)
        if adopted is not None:
            shown = self._gate.scenery.memory.shown(self._policy.erases)
            self._plate.take(request.frame.image_bgr, then.scene, adopted, keep=shown)
        self.sightings = tuple(found.sightings)
        self.scores = found.scores
        self._checks += 1

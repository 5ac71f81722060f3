"""Decide, for every place in every frame, whether it has been checked."""

import math
from collections import deque
from dataclasses import dataclass, replace
from functools import partial

import cv2

from shroudcam.filters.buffers import InstanceBuffer
from shroudcam.filters.camera_pose import UNMOVED
from shroudcam.filters.checks import CheckResult
from shroudcam.filters.continuity import is_discontinuous
from shroudcam.filters.difference import NOISE, beyond
from shroudcam.filters.figure import Figure
from shroudcam.filters.findings import Findings
from shroudcam.filters.grid import above, area, blank, box_mask, dense, grow, solid, union
from shroudcam.filters.identity import Identity
from shroudcam.filters.inventory import PADDING_CELLS, Inventory
from shroudcam.filters.light import brightness, content_of, exposure_change
from shroudcam.filters.marks import Marked, Marks
from shroudcam.filters.memory import Comparison
from shroudcam.filters.motion import Flow, FlowMeter, Trail
from shroudcam.filters.outline import NOTICEABLE, Outline
from shroudcam.filters.palette import colours_of
from shroudcam.filters.patience import Patience
from shroudcam.filters.reading import read_findings
from shroudcam.filters.rules import MARKS, PERSON, SCREEN_LABELS, SCREEN_RULES, WHOLE_ROOM, Policy
from shroudcam.filters.scenery import Scenery
from shroudcam.filters.zones import mask_of
from shroudcam.values import Image, Instance, Mask, Matte, Size

MATTE_FRAMES = 3
BRIGHTEST = 1.8
RESTING_FRAMES = 6


@dataclass(frozen=True, eq=False)
class View:
    """One frame as the gate understood it."""

    time_s: float
    small: Image
    matte: Mask
    exposure: float
    scene: Comparison
    outline: Outline
    marked: Marked | None = None
    is_presenter_changed: bool = False  # a cut may just have taken the presenter away, or brought them back

    @property
    def steady(self) -> Image:
        return _steadied(self.small, self.exposure)


def _steadied(small: Image, exposure: float) -> Image:
    return cv2.convertScaleAbs(small, alpha=1 / exposure)


class Gate:
    def __init__(self, grid: Size, identity: Identity, matte: Matte) -> None:
        self.grid, self._identity, self._matte = grid, identity, matte
        self._flow = FlowMeter()
        self._buffer = InstanceBuffer()
        self._patience = Patience(grid)
        self._figure, self._marks = Figure(grid), Marks(grid)
        self._policy = Policy()
        self._grey: Mask | None = None
        self._examined: View | None = None
        self._trail: Trail | None = None
        self._carried: deque[list[Instance]] = deque(maxlen=3)
        self._content = slice(None), slice(None)
        self.bars = self.zones = self._ticked = self.screens = self._last_matte = blank(grid)
        self._matte_age = self._rested_frames = 0
        self._resting: View | None = None
        self.scenery, self._inventory = Scenery(grid), Inventory(grid)
        self._lost_at_s = -math.inf
        self._is_after_cut = False  # stays set until a check finds the presenter
        self._is_result_before_cut = False  # the check in progress examines a frame from before a cut

    def forget_room(self, view: View) -> View:
        self.scenery, self._inventory = Scenery(self.grid), Inventory(self.grid)
        self._lost_at_s, self._resting = view.time_s, None
        return replace(
            view,
            scene=replace(self.scenery.compare(view.small, view.outline.body, view.exposure), is_lost=True),
        )

    def see(self, small: Image, time_s: float) -> View:
        if self._resting and self._is_as_before(small, self._resting):
            self._rested_frames += 1
            scene = replace(self._resting.scene, step=UNMOVED)
            return replace(self._resting, time_s=time_s, scene=scene, is_presenter_changed=False)
        view = self._analyse(small, time_s)
        self._resting, self._rested_frames = (view if self._may_rest else None), 0
        return view

    @property
    def _may_rest(self) -> bool:
        """With cleared scenery all round, the presenter's outline has some cells to spare."""
        return not self._figure.is_contested and WHOLE_ROOM not in self._policy.kinds

    def _is_as_before(self, small: Image, view: View) -> bool:
        """Whether nothing has appeared since that frame, and nothing has moved by more than a cell."""
        if self._rested_frames >= RESTING_FRAMES:
            return False
        return area(dense(above(beyond(small, view.small), NOISE), 1, 0.4)) < NOTICEABLE / 2

    def _analyse(self, small: Image, time_s: float) -> View:
        before = self._figure.outline
        exposure = self._exposure_of(small)
        steady, marks = _steadied(small, exposure), self._policy.labels & MARKS
        grey = cv2.cvtColor(steady, cv2.COLOR_BGR2GRAY)
        is_calm = area(before.trusted) > 0 and not self._figure.is_contested and not marks
        previous_grey, self._grey = grey if self._grey is None else self._grey, grey
        flow = self._flow.between(previous_grey, grey, fine=not is_calm)
        tracked = before.body if area(before.body) else above(self._last_matte, 127)
        has_jumped = is_discontinuous(previous_grey, grey, flow, tracked)
        may_reuse = area(before.trusted) > 0 and WHOLE_ROOM not in self._policy.kinds and not has_jumped
        matte = self._matte_for(small, flow, may_reuse=may_reuse)
        is_presenter_changed = has_jumped and self._verify_presenter(steady, matte)
        scene = self.scenery.compare(small, before.trusted | above(matte, 127) | self.bars, exposure)
        outline, flow = self._figure.follow(steady, matte, flow, scene)
        if self._trail:
            self._trail.extend(flow)
        marked = self._marks.follow(steady, flow, outline.trusted, marks) if marks else None
        return View(time_s, small, matte, exposure, scene, outline, marked, is_presenter_changed)

    def _verify_presenter(self, steady: Image, matte: Mask) -> bool:
        """Hide the person after a cut, unless they match. Return whether a check should follow."""
        was_visible = area(self._figure.outline.trusted) > 0
        is_match = self._identity.matches_after_cut(solid(above(matte, 127)), colours_of(steady))
        if not is_match:
            self._is_after_cut = self._is_result_before_cut = True
            self._figure.distrust()
        return is_match or was_visible

    def enforce(self, policy: Policy, view: View, *, is_examined: bool) -> View:
        """Take back whatever was let through that the policy hides, starting with this very frame.

        Unless the checks so far have examined for every ticked kind, that is everything.
        """
        newly_ticked = policy.labels_added_since(self._policy)
        if self._policy.labels_added_since(policy):
            self.scenery.pardon()
            self._figure.pardon()
            self._patience.pardon()
        self._policy, self._resting = policy, None
        self.zones = mask_of(policy.zones, self.grid)
        if not policy.judges_screens:
            self.screens = blank(self.grid)
        places = [self._inventory.places_of(labels, policy.basic_score) for labels in newly_ticked]
        places += [] if is_examined else [~blank(self.grid)]
        self.scenery.withdraw(union(places, self.grid), in_view=grow(self.zones, 1))
        carried = (item for items in self._carried for item in items)
        if (
            not is_examined
            or PERSON in policy.kinds
            or any(labels & MARKS for labels in newly_ticked)
            or any(item.score_as(labels) >= policy.basic_score for item in carried for labels in newly_ticked)
        ):
            self._figure.distrust()
        return replace(
            view,
            scene=replace(view.scene, memory=self.scenery.aligned),
            outline=replace(self._figure.outline),
        )

    @property
    def has_arrival(self) -> bool:
        return self._figure.arrivals.is_waiting

    def ticked_at(self, time_s: float) -> Mask:
        """What the checks have reason to keep covered."""
        return self._ticked | self._patience.doubted(time_s)

    def distrust(self) -> None:
        self._resting = None
        self._figure.distrust()

    def start_check(self) -> None:
        """The frame just seen is about to be examined."""
        self._trail, self._is_result_before_cut = Trail(), False
        self._figure.arrivals.start_check()
        if self._policy.labels & MARKS:
            self._marks.start_check()

    def learn(self, then: View, result: CheckResult, *, is_eager: bool) -> tuple[Findings, Mask | None]:
        """Returns the findings, and the places that they cleared unless the room was lost meanwhile."""
        assert self._trail is not None
        outline = then.outline
        followed = None if self._is_after_cut else outline.body
        choose = partial(self._identity.choose, colours=outline.colours, followed=followed)
        self._buffer.start_check(then.time_s)
        found = read_findings(
            result.instances,
            self._policy,
            self._buffer,
            body=outline.body,
            foreign=outline.foreign,
            choose_presenter=(lambda _: None) if PERSON in self._policy.kinds else choose,
            is_guest=lambda person: (
                PERSON not in self._policy.kinds and self._identity.is_guest(person, outline.colours)
            ),
            follows_marks=True,
            faces=result.faces,
        )
        acquits = not is_eager or self._patience.counts_misses(then.time_s)
        if self._policy.labels & MARKS:
            self._marks.learn(then.steady, found, self._trail, acquits=acquits)
        self._carried.append(
            [item for item in found.others if self._touches(item, outline.body | found.welcome)]
        )
        self._patience.learn(found.ticked, then.steady, then.time_s)
        self._ticked = found.ticked | grow(self.zones, 1)
        adopted = None
        in_matte = above(then.matte, 127)
        stirring = in_matte | then.scene.changed
        if then.time_s >= self._lost_at_s:
            self._inventory.add(found.others, then.scene.pose)
            if self._policy.judges_screens:
                self.screens = self._inventory.places_of(SCREEN_LABELS, self._policy.basic_score)
            still = ~grow(outline.body | found.people, 2)
            adopted = self.scenery.learn(
                then.small,
                then.scene,
                then.time_s,
                still=still,
                ticked=self.ticked_at(then.time_s) | (outline.convicted & stirring),
                admitted=found.admitted,
                hidden=found.hidden & still,
                acquitted=self._acquitted(found.fit_screens),
            )
        settled = ~(stirring | found.ticked | outline.body)
        settled = settled if adopted is None else settled | adopted
        since = self._trail.flow(self.grid)
        self._figure.learn(outline, found, since, settled=settled & outline.foreign, acquits=acquits)
        if self._is_result_before_cut:  # its presenter has been warped onto whoever is in view now
            self._figure.distrust()
        elif area(found.presenter):
            self._is_after_cut = False
        self._examined, self._trail, self._resting = then, None, None
        return found, adopted

    def _acquitted(self, fit_screens: Mask) -> Mask:
        """A cup in front of a screen stays hidden, whatever the screen turns to."""
        others = self._policy.labels - {PERSON, *SCREEN_RULES}
        if not area(fit_screens):
            return fit_screens
        return grow(fit_screens, PADDING_CELLS) & ~self._inventory.places_of(others, self._policy.basic_score)

    def _exposure_of(self, small: Image) -> float:
        if self._examined is None:
            self._content = content_of(small)
            self.bars = ~blank(self.grid)
            self.bars[self._content] = 0
            return brightness(small[self._content])
        change = exposure_change(small[self._content], self._examined.small[self._content])
        exposure = self._examined.exposure * change
        # Past this, colours would be dimmed until nothing looked new any more.
        return exposure if exposure < BRIGHTEST else brightness(small[self._content])

    def _matte_for(self, small: Image, flow: Flow, *, may_reuse: bool) -> Mask:
        """The model is the dearest step, and against known scenery the outline hardly needs it."""
        self._matte_age += 1
        if may_reuse and self._matte_age < MATTE_FRAMES and self._examined:
            self._last_matte = flow.carry_smoothly(self._last_matte)
        else:
            self._last_matte, self._matte_age = self._matte(small), 0
        return self._last_matte

    def _touches(self, item: Instance, live: Mask) -> bool:
        box = box_mask(item.box, self.grid)
        return area(box & live) > 0.25 * area(box) and area(box) < 2 * area(live)

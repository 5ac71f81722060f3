"""A drawn room with a detector that is told the truth, on a simulated clock.

It isolates the gate: whatever leaks here is not the models' fault. `test_real_models.py` has those.
"""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from shroudcam.filters.checks import CheckResult
from shroudcam.filters.grid import box_of
from shroudcam.filters.pipeline import Pipeline
from shroudcam.filters.rules import MARKS, Rules
from shroudcam.values import Box, Frame, Instance

WIDTH, HEIGHT, FPS = 512, 288, 30


def texture(seed, colour_bgr, contrast=40, grain=6):
    noise = np.random.default_rng(seed).normal(0, contrast, (HEIGHT // grain, WIDTH // grain, 1))
    small = (noise * np.array(colour_bgr) / 160 + colour_bgr).clip(0, 255).astype(np.uint8)
    return cv2.resize(small, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


@dataclass
class Actor:
    label: str
    colour_bgr: tuple
    x: int
    y: int
    width: int
    height: int
    opacity: float = 1.0
    score: float = 0.99
    seed: int = 1
    also: tuple = ()  # further labels, given only when a check asks for them

    @property
    def mask(self):
        mask = np.zeros((HEIGHT, WIDTH), np.uint8)
        return cv2.rectangle(mask, (self.x, self.y), (self.x + self.width, self.y + self.height), 255, -1)

    @property
    def box(self):
        return box_of(self.mask)

    def paint(self, image):
        skin = np.roll(texture(self.seed, self.colour_bgr, 25), (self.y, self.x), (0, 1))
        cv2.copyTo(cv2.addWeighted(skin, self.opacity, image, 1 - self.opacity, 0), self.mask, image)


def presenter():
    return Actor("person", (60, 130, 220), 190, 70, 130, 230)


def stranger(x):
    return Actor("person", (170, 70, 40), x, 90, 70, 210, seed=2)


def cup(x, y):
    return Actor("cup", (40, 200, 40), x, y, 50, 60, seed=3)


@dataclass
class Stage:
    rules: Rules
    actors: list  # back to front
    latency: int = 10
    rooms: dict = field(default_factory=lambda: {"office": 1.0})
    shift: int = 0
    gain: float = 1.0
    bars: int = 0
    situation: str = "ordinary"
    checks_are_cheap: bool = False
    one_person: bool = False  # the first actor's mask takes in all the others

    def __post_init__(self):
        self.room = texture(0, (150, 150, 150), grain=12)
        self.pipeline = Pipeline(self.rules, self._matte)
        self.index, self.checks, self._pending = 0, 0, None

    def set_rules(self, **changes):
        self.rules = replace(self.rules, **changes)
        self.pipeline.set_rules(self.rules)

    def visible(self, actor):
        mask = actor.mask
        for other in self.actors[[id(one) for one in self.actors].index(id(actor)) + 1 :]:
            if other.label not in MARKS:  # these are part of what they lie on
                mask &= ~other.mask
        return self._moved(mask)

    def play(self, frames=1):
        for _ in range(frames):
            image = self.room.copy()
            for actor in self.actors:
                actor.paint(image)
            self.source = cv2.convertScaleAbs(self._moved(image), alpha=self.gain)
            self.source[:, : self.bars] = self.source[:, WIDTH - self.bars :] = 0
            if self._pending and self.index >= self._pending[0]:
                self.pipeline.accept(self._pending[1])
                self._pending = None
            self.output = self.pipeline.process(Frame(self.source, self.index / FPS))
            if not self._pending and (request := self.pipeline.next_check(is_cheap=self.checks_are_cheap)):
                self._pending = self.index + self.latency, self._examine(request)
                self.checks += 1
            self.index += 1

    def shown(self, subject):
        """The share of an actor or a mask that came out as it went in."""
        mask = self.visible(subject) if isinstance(subject, Actor) else subject
        mask = cv2.erode(mask, np.ones((7, 7), np.uint8))
        if self.output is None or not mask.any():
            return 0.0
        difference = cv2.dilate(cv2.absdiff(self.output, self.source).max(axis=2), np.ones((7, 7), np.uint8))
        return float((difference[mask > 0] <= 8).mean())

    def _moved(self, image):
        move = np.float32([[1, 0, self.shift], [0, 1, 0]])
        return cv2.warpAffine(image, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)

    def _matte(self, small):
        """Like the real one, it takes in everybody."""
        people = np.zeros((HEIGHT, WIDTH), np.uint8)
        for actor in self.actors:
            if actor.label == "person" and actor.opacity > 0.7:
                people |= self._moved(actor.mask)
        return cv2.resize(people, small.shape[1::-1], interpolation=cv2.INTER_AREA)

    def _examine(self, request):
        masks = [(actor, self.visible(actor)) for actor in self.actors if actor.score and actor.opacity > 0.7]
        if self.one_person:
            whole = np.bitwise_or.reduce([actor.mask for actor in self.actors])
            masks = [(self.actors[0], whole), *(pair for pair in masks if pair[0].label != "person")]
        found = [
            Instance(
                dict.fromkeys([actor.label, *request.labels.intersection(actor.also)], actor.score),
                box_of(mask),
                mask,
                Box(0, 0, 1, 1),
            )
            for actor, mask in masks
            if request.objects and mask.any() and (actor.label not in MARKS or actor.label in request.labels)
        ]
        return CheckResult(
            request,
            found,
            None if request.room_behind is None else self.rooms,
            frozenset({"cup", "cat"}),
            {self.situation: 1.0} if request.situations else None,
        )


def settled(ticks, *behind, latency=10, **rules):
    me = presenter()
    stage = Stage(Rules(frozenset(ticks.split()), **rules), [*behind, me], latency)
    stage.play(6 * latency)
    return stage, me


def walk_past_unseen(stage, other, me):
    while other.x > -other.width:
        other.x -= 14
        stage.play()
        assert stage.shown(other) < 0.01
        assert stage.shown(me) > 0.8

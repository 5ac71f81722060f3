"""A call in which anything may go wrong, judged by what its other end receives.

The engine, the checker, the perception and the pipeline are the real ones, stepped instead of threaded.
"""

import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from shroudcam.app.checker import MOST_ABANDONED
from shroudcam.app.engine import Engine
from shroudcam.app.perception import Perception
from shroudcam.app.slate import slate
from shroudcam.app.status import Mode, State
from shroudcam.filters.rules import Rules
from shroudcam.values import Style
from tests.faults import scene
from tests.faults.world import FAULTS, World

PROFILES = {
    "usual": Rules(frozenset({"bystanders", "cup"}), {"bathroom": frozenset({"room"})}),
    "cups": Rules(frozenset({"cup"})),
    "people": Rules(frozenset({"bystanders"})),
    "by room": Rules(by_room={"bathroom": frozenset({"room"}), "office": frozenset({"cup"})}),
    "room": Rules(frozenset({"room"})),
    "nothing": Rules(),
}
SETTINGS = {
    "profile": tuple(PROFILES),
    "tick": ("cup", "bystanders", "room"),
    "style": tuple(Style),
    "camera": ("laptop", "bathroom"),
    "mode": tuple(Mode),
    "camera on": (True, False),
    "idle": (False, True),
}
RUNNING = {"mode": Mode.PROTECTED, "camera on": True, "idle": False}
AFTERMATH = (3, 0.3)
BACK_WITHIN_S = 20.0  # a failed load is tried again after 10 s
HANG_COSTS_S = 45.0

moments = st.sampled_from(["between frames", "camera", "matte", "detector", "output"])
lengths = st.sampled_from([(4, 0.3), (1, 0.3), (2, 1 / 30), (7, 1.5)])  # frames, and seconds for each
seldom = st.sampled_from([False, False, True])  # or most calls would show nothing but slates


def among(choices, *keys):
    return st.sampled_from([(key, value) for key in keys or choices for value in choices[key]])


class Leak(AssertionError):
    pass


class NoRecovery(AssertionError):
    pass


def secrets_under(rules, room):
    ticks = rules.ticks_in([room])
    if "room" in ticks:
        return {"cup", "stranger", "poster"}
    return {secret for secret, tick in [("cup", "cup"), ("stranger", "bystanders")] if tick in ticks}


class Call(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self._stack = World(self._receive), ExitStack()
        self.engine = self.received = None
        self.is_complete = False
        self.frames = self.pictures = self.wedged = 0
        self._laptop_in, self._camera, self._violation = "office", "laptop", None

    @initialize(profile=st.sampled_from(tuple(PROFILES)), fault=among(FAULTS), is_faulty=seldom)
    def start(self, profile="usual", fault=None, is_faulty=False):
        world = self.world
        world.faults = dict([fault] if is_faulty else [])
        world.scene = scene.Scene(cup="shelf")
        self.rules = self._rules_at_read = PROFILES[profile]
        self.engine = Engine(
            open_source=self._opener("laptop"),
            open_sink=world.open_output,
            perception=Perception(
                matte=world.load_matte, segmenter=world.load_detector, rooms=world.load_rooms
            ),
            rules=self.rules,
            size=scene.SIZE,
            waits_for_rooms=profile != "by room",
            machine=world,
        )
        self._stack.enter_context(self.engine._opened())
        self.play((2 if is_faulty else 8, 0.3))

    @rule(fault=among(FAULTS, "detector", "rooms", "matte", "loading"), length=lengths, lasts=seldom)
    def fail(self, fault, length=(0, 0.3), lasts=True):
        self.world.faults.update([fault])
        self.play(length)
        if not lasts:
            del self.world.faults[fault[0]]
            self.play(AFTERMATH)

    @rule(fault=among(FAULTS, "camera", "output"), length=lengths, lasts=seldom)
    def fail_device(self, fault, length, lasts):
        self.fail(fault, length, lasts)

    @precondition(lambda self: self.world.faults)
    @rule(length=lengths)
    def mend_oldest(self, length):
        del self.world.faults[next(iter(self.world.faults))]
        self.play(length)

    @precondition(lambda self: self.world.detector and self.wedged < MOST_ABANDONED - 1)
    @rule(length=lengths)
    def hang_for_ever(self, length=(0, 0.3)):
        self.world.detector.is_wedged = True
        self.wedged += 1
        self.play(length)

    @rule(setting=among(SETTINGS, "profile", "style"), moment=moments, length=lengths)
    def change(self, setting, moment="between frames", length=(0, 0.3)):
        self.world.interruptions[moment] = partial(self._set, *setting)
        self.world.enter("between frames")
        self.play(length)
        self.world.interruptions.pop(moment, lambda: None)()  # the engine did not go there

    @rule(setting=among(SETTINGS, "tick"), moment=moments, length=lengths)
    def tick_and_untick(self, setting, moment, length):
        self.change(setting, moment, length)
        self.change(setting, moment, (2, 0.3))

    @rule(setting=among(SETTINGS, "camera", *RUNNING), moment=moments, length=lengths, lasts=seldom)
    def switch(self, setting, moment, length, lasts):
        self.change(setting, moment, length)
        if not lasts:
            self._resume()
            self.play(AFTERMATH)

    @rule(cup=st.sampled_from([None, *scene.PLACES["cup"]]), length=lengths)
    def move_cup(self, cup, length=(0, 0.3)):
        self.world.scene = self.world.scene._replace(cup=cup)
        self.play(length)

    @rule(stranger=st.sampled_from([*scene.PLACES["stranger"], None]), length=lengths)
    def move_stranger(self, stranger, length=(0, 0.3)):
        self.world.scene = self.world.scene._replace(stranger=stranger)
        self.play(length)

    @rule(clock=st.sampled_from(["stands still", "runs on", "is set back"]), length=lengths)
    def sleep(self, clock, length=(0, 0.3)):
        """The laptop wakes in the other room. Systems differ in what their steady clock does meanwhile."""
        if clock == "runs on":
            self.world.pass_time(3600)
        else:
            self.world.set_wall_clock(3600 if clock == "stands still" else -3600)
        self._laptop_in = "office" if self._laptop_in == "bathroom" else "bathroom"
        for camera in self.world.cameras:
            camera.forget_picture()
        self.play(length)

    def recover(self):
        """With the faults gone, the call gets the presenter as they are now, and the room unless hidden."""
        self.world.faults.clear()
        self._resume()
        give_up_at_s = self.world.now_s() + BACK_WITHIN_S + HANG_COSTS_S * (1 + self.wedged)
        while True:
            self.play((1, 1.5))
            if self._is_back():
                return
            if self.world.now_s() > give_up_at_s:
                raise NoRecovery(f"{self.engine.status.state}: {self.engine.status.problem}")

    def play(self, length):
        frames, self.world.frame_s = length
        for _ in range(frames):
            engine, mode, self._rules_at_read = self.engine, self.engine.mode, self.rules
            engine._turn()
            self.frames += 1
            if self._violation:
                raise self._violation
            # Readers keep showing the last frame, so this must hold even if the camera sent none.
            if mode is engine.mode is not Mode.UNPROTECTED:
                assert engine.status.state is not State.UNPROTECTED
            assert len(self.world.cameras) <= 1

    def hang_up(self):
        assert self.world.outputs_opened == self.world.failed_sends + 1, "only a failure may close the output"
        self._stack.close()
        assert np.array_equal(self.received, slate(scene.SIZE)) and not self.world.cameras
        self.is_complete = True

    def teardown(self):
        with self._stack:
            # Not if it has failed already, or Hypothesis has given it up.
            if self.engine and not self.is_complete and not sys.exception():
                self.recover()
                self.hang_up()

    def _opener(self, camera):
        return partial(self.world.open_camera, partial(self._room_before, camera))

    def _room_before(self, camera):
        self._filmed = camera, self._laptop_in if camera == "laptop" else "bathroom"
        return self._filmed[1]

    def _resume(self):
        for setting in RUNNING.items():
            self._set(*setting)

    def _set(self, setting, value):
        engine = self.engine
        match setting:
            case "profile":
                self.rules = replace(PROFILES[value], style=self.rules.style)
            case "tick":
                self.rules = replace(self.rules, everywhere=self.rules.everywhere ^ {value})
            case "style":
                self.rules = replace(self.rules, style=value)
            case "camera":
                self._camera = value
                engine.set_source(self._opener(value))
            case "mode":
                engine.set_mode(value)
            case "camera on":
                engine.set_camera_on(value)
            case "idle":
                engine.set_idle(value)
        engine.set_rules(self.rules)

    def _receive(self, image):
        """Only notes what is wrong: the engine would take an exception for a failing output."""
        self.received, engine = image, self.engine
        if np.array_equal(image, slate(scene.SIZE)) or self._violation:
            return
        camera, room = self._filmed
        self.pictures += engine.mode is Mode.PROTECTED
        if image.shape != slate(scene.SIZE).shape:
            self._violation = AssertionError(f"The output changed its shape to {image.shape}.")
        elif engine.mode is Mode.COVERED or not engine.camera_on or camera != self._camera:
            self._violation = Leak("The call got a picture from a camera that is covered, off or not chosen.")
        elif engine.mode is Mode.PROTECTED:
            # A tick counts from the next frame, so one that was under way may go by the earlier rules.
            secrets = secrets_under(self.rules, room) & secrets_under(self._rules_at_read, room)
            marks = scene.marks(image)
            if shown := {secret: count for secret in secrets if (count := cv2.countNonZero(marks[secret]))}:
                self._violation = Leak(f"The call got these pixels: {shown}.")

    def _is_back(self):
        status, sent, filmed = self.engine.status, self.received, self.world.last_read
        if status.state is not State.LIVE or status.output_problem:
            return False
        hides_room = "room" in self.rules.ticks_in([self._filmed[1]])
        has_room = hides_room or cv2.absdiff(sent[scene.WALL], filmed[scene.WALL]).max() < 8
        return has_room and np.array_equal(sent[scene.SHIRT], filmed[scene.SHIRT])

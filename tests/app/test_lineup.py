"""Chosen models at work: the built-in ones fill their gaps, and a change shows nothing unchecked."""

import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

from shroudcam import api
from shroudcam.app.checker import OVERDUE_IF_CHOSEN_S, OVERDUE_S, Checker
from shroudcam.app.engine import Engine
from shroudcam.app.machine import Machine
from shroudcam.app.perception import Perception
from shroudcam.app.rule_feed import RuleFeed
from shroudcam.app.slate import slate
from shroudcam.app.status import Early, State
from shroudcam.app.teaching.lessons import Beacon, BeaconKind, Room, Thing
from shroudcam.app.teaching.looks import Look
from shroudcam.filters.buffers import candidates_of
from shroudcam.filters.checks import CheckRequest
from shroudcam.media.ports import Capture
from shroudcam.models import accelerator
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.providers import CORE_ML
from shroudcam.models.room_names import ROOM_NAMES
from shroudcam.ui.rule_rows import room_rows, tick_rows
from shroudcam.values import Box, Frame, Instance, Size
from tests.models.coloured_things import RED
from tests.models.rfdetr_file import write_rfdetr_file
from tests.models.room_file import write_room_file
from tests.ui.rig import wait_until

SIZE = Size(320, 180)
PICTURE = np.full((SIZE.height, SIZE.width, 3), (90, 90, 140), np.uint8)
PICTURE[30:90, 40:120] = RED
NOBODY = np.zeros((9, 16), np.uint8)


class BuiltIn:
    """Sees a cup that may be a bowl, in a bathroom."""

    labels, rooms = COCO_LABELS, ROOM_NAMES

    def __init__(self):
        self.may_answer, self.is_asked = threading.Event(), threading.Event()
        self.may_answer.set()

    def segment(self, image_bgr, **_):
        self.is_asked.set()
        self.may_answer.wait()
        box = Box(0.7, 0.7, 0.9, 0.9)
        return [Instance({"cup": 0.6, "bowl": 0.35}, box, np.full((1, 1), 255, np.uint8), box)]

    def recognise(self, image_bgr, people=None):
        return {room: float(room == "bathroom") for room in ROOM_NAMES}


@pytest.fixture
def built_in():
    yield (built_in := BuiltIn())
    built_in.may_answer.set()


@pytest.fixture
def perception(built_in):
    siglip = SimpleNamespace(view=lambda image, people: image, classify=built_in.recognise)
    return Perception(
        matte=lambda: lambda small: np.zeros(small.shape[:2], np.uint8),
        segmenter=lambda: built_in,
        rooms=lambda: built_in,
        situations=lambda: SimpleNamespace(recognise=lambda image, found, rooms, watched: rooms),
        shared=SimpleNamespace(store=None, threads=1, siglip=lambda: siglip, owl=SimpleNamespace(unload=int)),
    )


@pytest.fixture
def badges(tmp_path):
    return write_rfdetr_file(tmp_path / "badges.onnx", ["badge", "cup", "text"])


@pytest.fixture
def flat(tmp_path):
    return write_room_file(tmp_path / "flat.onnx", ("studio", "kitchen", "bedroom"))


def examined(perception, profile, **asked):
    perception.choose(profile.lineup)
    return perception.examine(CheckRequest(Frame(PICTURE, 0), profile.hide, **asked))


def test_the_built_in_segmenter_answers_for_just_the_classes_that_the_chosen_one_lacks(perception, badges):
    result = examined(perception, api.hiding("badge", segmenter=badges))
    assert [item.label for item in result.instances] == ["badge", "bowl"]
    assert result.unasked_labels == {*COCO_LABELS, "badge"}  # text has a detector of its own


def test_a_segmenter_that_knows_coco_works_alone(perception, built_in, tmp_path):
    result = examined(perception, api.hiding("cup", segmenter=write_rfdetr_file(tmp_path / "coco.onnx")))
    assert [item.label for item in result.instances] == ["cup"]
    assert not built_in.is_asked.is_set()


@pytest.mark.parametrize(
    ("changes", "candidates"),
    [
        ({"rooms": {"kitchen": ["cup"]}}, {"studio"}),
        ({"rooms": {"bathroom": ["room"]}}, {"studio", "bathroom"}),
        ({"withhold": ["bathroom"]}, {"studio", "bathroom"}),
    ],
)
def test_a_rule_for_a_room_that_the_chosen_model_lacks_still_fires(perception, flat, changes, candidates):
    rooms = examined(perception, api.hiding("none", rooms=flat).changed(**changes), room_behind=NOBODY).rooms
    assert candidates_of(rooms) == candidates
    assert max(rooms, key=rooms.get) == "studio"


def test_the_chosen_model_still_counts_beside_beacons_and_taught_rooms(perception, flat):
    perception.library.assign_beacon(Beacon(BeaconKind.WIFI, "Flat 3"), ["kitchen"])
    rooms = examined(perception, api.hiding("none", rooms=flat), room_behind=NOBODY).rooms
    assert candidates_of(rooms) == {"studio", "bathroom"}


def test_a_taught_thing_is_still_found_when_a_class_has_its_name_in_another_spelling(
    perception, badges, monkeypatch
):
    mine = Instance.boxed("Badge", 0.9, Box(0.8, 0.1, 0.9, 0.2))
    monkeypatch.setattr("shroudcam.app.teaching.search.Search._within", lambda *_: [mine])
    perception.library.keep_thing(Thing("Badge", False, {}))
    profile = api.hiding("Badge").with_models(badges)
    result = examined(perception, profile)
    assert mine.box in [item.box for item in result.instances if item.score_as(profile.hide) > 0.5]
    assert not profile.hide & result.unasked_labels
    assert {"Badge", "badge"} & tick_rows(profile, None, (), ["Badge"]).keys() == profile.hide


def test_a_taught_room_keeps_its_rules_when_the_chosen_model_spells_it_otherwise(
    perception, tmp_path, monkeypatch
):
    look = Look(dict.fromkeys(ROOM_NAMES, 0.1), {}, {"Studio": 0.9})
    monkeypatch.setattr("shroudcam.app.teaching.locator.look_at", lambda *_: look)
    perception.library.keep_room(Room("Studio", False, {}))
    elsewhere = write_room_file(tmp_path / "flat.onnx", ("kitchen", "studio", "bedroom"))
    profile = api.hiding("none").with_tick("cup", True, "Studio").with_models(rooms=elsewhere)
    rooms = examined(perception, profile, room_behind=NOBODY).rooms
    assert profile.rules().ticks_in(candidates_of(rooms)) == {"cup"}
    assert {"Studio", "studio"} & room_rows(profile, None, ["Studio"]).keys() == {max(rooms, key=rooms.get)}


def test_a_mended_list_of_classes_counts_as_another_model(badges):
    badges.with_suffix(".classes.txt").write_text("-\nbadge\ncup\ntext\n")
    before = api.hiding("badge", segmenter=badges).lineup
    badges.with_suffix(".classes.txt").write_text("badge\ncup\ntext\n-")
    assert api.hiding("badge", segmenter=badges).lineup != before


def test_private_moments_are_weighed_with_the_built_in_rooms(perception, flat):
    asked = {"room_behind": NOBODY, "situations": frozenset({"shower"})}
    assert examined(perception, api.hiding("none", rooms=flat), **asked).situations["bathroom"] == 1


def test_a_chosen_segmenter_may_be_slow_but_not_for_ever(perception, built_in, badges):
    machine, request = Machine(), CheckRequest(Frame(PICTURE, 0), frozenset())
    machine.now_s = lambda: 0.0
    perception.choose(api.hiding("badge", segmenter=badges).lineup)
    checker = Checker(perception, needs_rooms=False, machine=machine)
    wait_until(lambda: checker.collect() or checker.idle)
    built_in.may_answer.clear()
    checker.submit(request)
    machine.now_s = lambda: 60.0
    assert (checker.collect(), checker.failure) == (None, None)
    machine.now_s = lambda: OVERDUE_IF_CHOSEN_S + 1
    assert checker.collect() is None and "stopped answering" in str(checker.failure)
    built_in.may_answer.set()
    checker.close()


def test_a_gpu_that_is_compiling_has_not_hung(perception, built_in, monkeypatch):
    monkeypatch.setattr(accelerator, "_all", [])
    gpu, machine = accelerator.Gpu(CORE_ML), Machine()
    machine.now_s, segment = lambda: 0.0, built_in.segment
    built_in.segment = lambda image, **_: gpu.do(lambda: segment(image), accelerator.FIRST_PATIENCE_S)
    checker = Checker(perception, needs_rooms=False, machine=machine)
    wait_until(lambda: checker.collect() or checker.idle)
    built_in.may_answer.clear()
    checker.submit(CheckRequest(Frame(PICTURE, 0), frozenset()))
    wait_until(accelerator.is_warming_up)
    machine.now_s = lambda: 3 * OVERDUE_S
    assert (checker.collect(), checker.failure) == (None, None)
    built_in.may_answer.set()
    wait_until(checker.collect)
    assert not accelerator.is_warming_up()
    checker.close()


def test_cheap_checks_spend_little_of_their_time_on_a_dear_closer_look(perception, built_in, monkeypatch):
    monkeypatch.setattr("shroudcam.app.checker.on_gpu", lambda: True)
    machine, spent_s = Machine(), [0.0]
    machine.now_s = lambda: sum(spent_s)
    built_in.segment = lambda image, pixels, **_: spent_s.append(1.0 if pixels > 640 * 360 else 0.05) or []
    checker = Checker(perception, needs_rooms=False, machine=machine)
    wait_until(lambda: checker.collect() or checker.idle)
    for thorough in (False, True, True, True):
        checker.submit(CheckRequest(Frame(PICTURE, 0), frozenset(), thorough=thorough))
        wait_until(checker.collect)
        spent_s.append(2.5)
    assert spent_s[1::2] == [0.05, 1.0, 0.05, 1.0]
    checker.close()


class Call:
    """Plays the camera and the receiver."""

    name, size, fps = "test", SIZE, 30.0

    def __init__(self, perception, profile):
        self.sent, self._feed = [], RuleFeed(perception, profile)
        self.engine = Engine(
            open_source=lambda: self,
            open_sink=lambda *_: self,
            perception=perception,
            rules=self._feed.rules,
            size=SIZE,
        )
        self.engine.start()

    def read(self, timeout_s):
        time.sleep(0.005)
        return Capture(Frame(PICTURE.copy(), len(self.sent) / 10), time.perf_counter(), 0)

    def send(self, frame):
        is_slate = np.array_equal(frame.image_bgr, slate(SIZE))
        self.sent.append(
            "slate" if is_slate else "red" if (frame.image_bgr == RED).all(axis=2).any() else "safe"
        )

    def close(self):
        pass

    def switch(self, profile):
        """Returns the number of the first frame that began after it."""
        self._feed.apply(self.engine, profile)
        return len(self.sent) + 1

    def until(self, first, kind):
        wait_until(lambda: self.sent[first:][-10:] == [kind] * 10)
        return set(self.sent[first:])


@pytest.fixture
def call(perception, built_in):
    call = Call(perception, api.hiding("cup"))
    call.until(0, "red")
    yield call
    built_in.may_answer.set()
    call.engine.stop()


def test_another_model_in_mid_call_gives_slates_until_it_has_checked(call, built_in, badges):
    call.engine.set_early(Early.CALL)  # that consent was for the first download only
    built_in.may_answer.clear()
    first = call.switch(api.hiding("badge", segmenter=badges))
    assert call.until(first, "slate") == {"slate"}
    built_in.may_answer.set()
    assert call.until(first, "safe") == {"slate", "safe"}


@pytest.mark.parametrize("job", ["segmenter", "rooms"])
def test_a_damaged_model_gives_a_slate_until_another_is_chosen(call, badges, flat, job):
    path = {"segmenter": badges, "rooms": flat}[job]
    profile = api.hiding("cup", **{job: path})
    path.write_bytes(path.read_bytes()[:300])
    first = call.switch(profile)
    wait_until(lambda: call.engine.status.state is State.FAULT)
    assert path.name in call.engine.status.problem
    assert call.until(first, "slate") == {"slate"}
    call.until(call.switch(api.hiding("cup")), "red")
    assert call.engine.status.problem is None


def test_a_frame_filter_follows_the_profiles_models(perception, badges, monkeypatch):
    monkeypatch.setattr(Perception, "from_store", lambda *_, **__: perception)
    with api.FrameFilter(api.hiding("cup"), wait=True) as shroud:
        before = [shroud(PICTURE, step / 10) for step in range(5)]
        shroud.set_profile(api.hiding("badge", segmenter=badges))
        after = [shroud(PICTURE, step / 10) for step in range(5, 10)]
    assert (before[-1] == RED).all(axis=2).any()
    assert not (np.array(after) == RED).all(axis=3).any()
    assert [np.array_equal(image, slate(SIZE)) for image in (after[0], after[-1])] == [True, False]

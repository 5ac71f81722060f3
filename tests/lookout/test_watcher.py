import threading
from queue import SimpleQueue

import pytest

from shroudcam.app.lookout.watcher import Watcher, whereabouts
from shroudcam.app.status import Sighting, State, Status
from shroudcam.filters.gestures import puppet
from shroudcam.models.errors import ModelOutputError
from tests.lookout.acting import LEFT, MIDDLE, Cast, holding

PRESENTER, OTHER = Sighting("person", 0.99, MIDDLE, False, True), Sighting("person", 0.9, LEFT, True)


@pytest.fixture
def cast():
    return Cast({LEFT: holding(puppet.HELD_UP), MIDDLE: holding(puppet.HELD_UP)})


def status_of(cast, step, *sightings):
    image_bgr = cast.frame(step).image_bgr
    return Status(image_bgr, State.LIVE, image_bgr, sightings=sightings)


def watched(cast, *sightings, **options):
    events = []
    watcher = Watcher(None, cast.models, events.append, **options)
    for step in range(12):
        watcher.watch(status_of(cast, step, *sightings), step / 10)
    return watcher, events


def test_the_presenter_is_left_alone_unless_everyone_is_watched(cast):
    assert not watched(cast, PRESENTER, Sighting("cell phone", 0.9, LEFT, True))[1]
    assert cast.pose_runs == 0
    [event] = watched(cast, PRESENTER, everyone=True)[1]
    assert whereabouts(event).startswith("Straight behind")


def test_an_event_ends_when_the_pictures_do(cast):
    watcher, events = watched(cast, PRESENTER, OTHER)
    assert len(watcher.ongoing) == 1
    assert "your right" in whereabouts(events[0])  # the picture's left
    slate = Status(cast.frame(0).image_bgr, State.CAMERA_OFF)
    watcher.watch(slate, 1.3)
    assert watcher.ongoing
    watcher.watch(slate, 4.0)
    assert ([event.is_over for event in events], watcher.ongoing) == ([False, True], ())


def test_damaged_motions_are_told_and_the_built_in_ones_serve(cast, home):
    home.mkdir()
    (home / "motions.toml").write_text("threshold = ")
    watcher, events = watched(cast, OTHER)
    assert events
    assert "motions.toml" in watcher.problem


def test_the_thread_reads_nothing_while_off_and_turning_off_ends_events(cast):
    events, readers = SimpleQueue(), []

    def read():
        readers.append(threading.current_thread().name)
        return status_of(cast, 0, OTHER)

    idle = Watcher(read, cast.models, events.put)
    idle.start()
    idle.close()
    assert not readers
    watcher = Watcher(read, cast.models, events.put)
    watcher.start()
    try:
        watcher.set_on(True)
        assert not events.get(timeout=60).is_over
        watcher.set_on(False)
        assert events.get(timeout=60).is_over
    finally:
        watcher.close()
    assert set(readers) == {"lookout"}


def test_a_failing_model_is_told(cast, qtbot):
    def fail():
        raise ModelOutputError("A model gave invalid pose.")

    cast.models.poses = fail
    watcher = Watcher(lambda: status_of(cast, 0, OTHER), cast.models, print)
    watcher.set_on(True)
    watcher.start()
    try:
        qtbot.waitUntil(lambda: "invalid pose" in (watcher.problem or ""), timeout=60_000)
    finally:
        watcher.close()

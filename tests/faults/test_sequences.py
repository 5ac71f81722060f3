"""Whatever goes wrong, no secret reaches the call and the picture comes back. Sabotage is noticed."""

import numpy as np
import pytest

from shroudcam.app.perception import Perception
from shroudcam.filters.checks import CheckResult
from shroudcam.filters.pipeline import Pipeline
from tests.faults.call import Leak, NoRecovery
from tests.faults.sequences import run_sequences, simulation

examine, process = Perception.examine, Pipeline.process


@pytest.fixture(autouse=True)
def simulated():
    with simulation():
        yield


def test_random_calls_leak_nothing_and_recover():
    totals = run_sequences(80, seed_value=0)
    assert totals["sequences"] >= 60
    assert totals["pictures"] > totals["steps"] / 5  # slates alone would prove nothing


def draw_latest_result(view, **_):
    return ~view.scene.memory.hidden


def take_failure_for_nothing_found(perception, request):
    try:
        return examine(perception, request)
    except Exception:
        return CheckResult(request)


def go_raw_until_checked(pipeline, frame):
    picture = process(pipeline, frame)
    return frame.image_bgr if picture is None else picture


def go_raw_on_error(pipeline, frame):
    try:
        return process(pipeline, frame)
    except Exception:
        return frame.image_bgr


def trust_the_matte(view, **_):
    return np.maximum(view.matte, view.outline.trusted)


def do_nothing(*_, **__):
    pass


WRONG_ROOM = (Leak, NoRecovery)  # its rules hide too little or too much
SABOTAGE = {
    "draws the latest result": ("filters.compose.live_alpha", draw_latest_result, Leak),
    "trusts the matte": ("filters.compose.live_alpha", trust_the_matte, Leak),
    "goes raw until checked": ("filters.pipeline.Pipeline.process", go_raw_until_checked, Leak),
    "goes raw on error": ("filters.pipeline.Pipeline.process", go_raw_on_error, Leak),
    "ignores a failed check": ("app.perception.Perception.examine", take_failure_for_nothing_found, Leak),
    "keeps a newly ticked thing": ("filters.scenery.Scenery.withdraw", do_nothing, Leak),
    "keeps the room after a cut": ("filters.buffers.RoomBuffer.clear", do_nothing, WRONG_ROOM),
    "misses a sleep": ("app.inlet.SLEPT_S", np.inf, WRONG_ROOM),
    "waits for a hung detector": ("app.checker.MOST_ABANDONED", 0, NoRecovery),
    "never reopens a device": ("app.link.RETRY_S", np.inf, NoRecovery),
}


@pytest.mark.parametrize(("target", "stand_in", "symptom"), SABOTAGE.values(), ids=SABOTAGE)
def test_sabotage_is_noticed(monkeypatch, target, stand_in, symptom):
    monkeypatch.setattr(f"shroudcam.{target}", stand_in)
    with pytest.raises(symptom):
        run_sequences(1000, seed_value=0, shrink=False)

"""A GPU played by a second session on the processor, which fails when told to."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from bootstrap.environment import GPU_MARKER
from shroudcam.app import doctor
from shroudcam.app.demo_scene import DemoScene
from shroudcam.app.demo_source import DemoSource
from shroudcam.app.engine import Engine
from shroudcam.app.perception import Perception
from shroudcam.app.status import State
from shroudcam.filters.rules import Rules
from shroudcam.models import accelerator, gpu_network, providers, recipes, runtime
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.errors import ModelError
from shroudcam.models.providers import CORE_ML, CPU, CUDA, DIRECTML, wanted_gpu
from shroudcam.models.recipe import DATA
from shroudcam.models.runtime import Network
from shroudcam.models.sessions import open_session
from shroudcam.values import Size
from tests.ui.rig import PATIENCE_S, wait_until

HEAD = DATA / "tattoo_head.onnx"
FAULTS = {"error": "CUDA failure 700: an illegal memory access", "nan": "not a number", "hang": "no answer"}


class StandIn:
    def __init__(self, monkeypatch):
        self.provider, self._monkeypatch = CPU._replace(title="Stand-in"), monkeypatch
        self.fault, self.threads, self.released = None, [], threading.Event()

    def fail(self, fault):
        self.fault = fault
        for name in ("PATIENCE_S", "FIRST_PATIENCE_S") if fault == "hang" else ():
            self._monkeypatch.setattr(accelerator, name, 0.2)

    def open(self, *arguments, **options):
        session = open_session(*arguments, **options)
        really_run = session.run

        def run_or_fail(*arguments):
            self.threads.append(threading.get_ident())
            if self.fault == "hang":
                self.released.wait()
            if self.fault in ("error", "hang"):
                raise RuntimeError(f"cuda_call.cc:129 CudaCall() {FAULTS['error']} ; GPU=0 ; file=/src/a.cc")
            return [value * np.nan if self.fault else value for value in really_run(*arguments)]

        session.run = run_or_fail
        return session


@pytest.fixture
def gpu(monkeypatch):
    stand_in = StandIn(monkeypatch)
    monkeypatch.setattr(accelerator, "_gpu", None)
    monkeypatch.setattr(accelerator, "_all", [])
    monkeypatch.setattr(accelerator, "PATIENCE_S", PATIENCE_S)
    monkeypatch.setattr(accelerator, "wanted_gpu", lambda offered: stand_in.provider)
    monkeypatch.setattr(gpu_network, "open_session", stand_in.open)
    yield stand_in
    stand_in.released.set()


def patches(side=4):
    return {"patches": np.random.default_rng(side).random((1, side, side, 384), np.float32)}


class Call(DemoScene):
    """Still until the bystander comes. As the output, it notes what each frame shows of the ticked things."""

    name, fps = "Call", 10.0

    def __init__(self):
        super().__init__(Size(640, 360))
        self.time_s, self.shown = 0, []
        self._images = {time_s: DemoScene.frame_at(self, time_s) for time_s in (0, 7)}
        self._masks = {actor: self.mask_at(actor, 7) == 255 for actor in ("cup", "bystander", "presenter")}

    def frame_at(self, time_s):
        return self._images[self.time_s].copy()

    def send(self, frame):
        same = cv2.absdiff(frame.image_bgr, self._images[7 if self.time_s else 0]).max(axis=2) < 4
        shares = {actor: same[mask].mean() for actor, mask in self._masks.items()}
        self.shown.append(shares if self.time_s else shares | {"bystander": 0})

    def watched(self):
        return True

    def close(self):
        pass


@pytest.mark.parametrize("fault", FAULTS)
def test_a_gpu_that_fails_as_someone_walks_in_shows_nothing_and_the_call_goes_on(
    gpu, store, monkeypatch, fault
):
    monkeypatch.setattr(runtime, "gpu_recipe", lambda recipe, half: recipe)  # floats are slow here
    call = Call()
    engine = Engine(
        open_source=lambda: DemoSource(call),
        open_sink=lambda size, fps: call,
        perception=Perception.from_store(store),
        rules=Rules(call.ticks),
        stop_on_fault=True,
    )
    engine.start()
    try:
        wait_until(lambda: engine.stats.checks >= 2 and engine.status.state is State.LIVE)
        assert engine.status.provider == "Stand-in" and gpu.threads
        monkeypatch.setattr(store, "prepared", None)  # falling back may fetch and build nothing
        gpu.fail(fault)
        call.time_s = 7
        wait_until(lambda: engine.status.provider == "CPU")
        checks, asked = engine.stats.checks, len(gpu.threads)
        wait_until(lambda: engine.stats.checks > checks and call.shown[-1]["presenter"] > 0.9)
        assert engine.status.state is State.LIVE and FAULTS[fault] in engine.status.gpu_problem
    finally:
        engine.stop()
    assert len(gpu.threads) == asked
    assert max(shares[actor] for shares in call.shown for actor in ("cup", "bystander")) < 0.1


def test_the_fp16_detector_finds_what_the_int8_one_does(gpu, store, photos):
    segmenter = DetrSegmenter(store)
    half = segmenter.segment(photos["coffee"], pixels=256 * 192)
    assert accelerator.on_gpu() and store.is_prepared(recipes.gpu_recipe(recipes.DETR, half=True))
    gpu.fail("error")
    whole = segmenter.segment(photos["coffee"], pixels=256 * 192)
    ours, theirs = (max(found, key=lambda item: item.score_as(["cup"])) for found in (half, whole))
    assert ours.score > 0.9 and ours.box.overlap(theirs.box) > 0.9
    assert cv2.absdiff(ours.mask, theirs.mask).mean() < 20


def test_a_listed_provider_that_does_not_load_is_named_and_gets_no_graphs(gpu, store, monkeypatch, capfd):
    gpu.provider = CUDA._replace(name="AzureExecutionProvider", options={})
    monkeypatch.setattr("onnxruntime.InferenceSession.get_providers", lambda session: [CPU.name])
    monkeypatch.setattr(runtime, "gpu_recipe", None)
    assert runtime.prepared_for_gpu(store, recipes.DETR) is None
    verdict, words = doctor._accelerator(None)
    assert verdict is doctor.Verdict.NOTE and "CUDA is installed but does not work" in words
    assert "run on the processor" in words and not accelerator.on_gpu() and not any(capfd.readouterr())


def test_doctor_takes_the_running_app_s_word(gpu):
    Network(HEAD, gpu_graph=HEAD)
    assert "the GPU, through Stand-in" in doctor._accelerator(None)[1]
    words = doctor._accelerator({"fps": 30, "provider": "CPU", "gpu_problem": "It failed."})[1]
    assert words.startswith("It failed. The models run on the processor")


def test_a_graph_that_the_gpu_cannot_load_runs_on_the_processor(gpu):
    network = Network(HEAD, gpu_graph=b"damaged")
    assert network.run(patches())["logits"].size == 16 and accelerator.problem()


def test_bad_input_is_not_held_against_the_gpu(gpu):
    network = Network(HEAD, gpu_graph=HEAD)
    with pytest.raises(ModelError, match="invalid logits"):
        network.run({"patches": patches()["patches"] * np.nan})
    assert accelerator.on_gpu()


def test_calls_from_many_threads_reach_the_gpu_on_one(gpu):
    networks = [Network(HEAD, gpu_graph=HEAD) for _ in range(2)] * 4
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda network: network.run(patches()), networks))
    assert (len(gpu.threads), len(set(gpu.threads))) == (8, 1)


def test_a_provider_that_needs_one_shape_gets_the_first_and_the_processor_the_rest(gpu):
    gpu.provider = gpu.provider._replace(needs_one_shape=True)
    network = Network(HEAD, gpu_graph=HEAD)
    assert [network.run(patches(side))["logits"].size for side in (4, 5, 4)] == [16, 25, 16]
    assert len(gpu.threads) == 2 and accelerator.on_gpu()


@pytest.mark.parametrize(
    ("offered", "switch", "has_marker", "expected"),
    [
        (CPU, "on", True, None),
        (CUDA, "", False, CUDA),
        (DIRECTML, "", False, DIRECTML),
        (CUDA, " Off", True, None),
        (CORE_ML, "", False, None),
        (CORE_ML, "", True, CORE_ML),
        (CORE_ML, "1", False, CORE_ML),
    ],
)
def test_which_gpu_is_wanted(monkeypatch, tmp_path, offered, switch, has_marker, expected):
    monkeypatch.setenv(providers.SWITCH, switch)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    if has_marker:
        (tmp_path / GPU_MARKER).touch()
    assert wanted_gpu([offered.name, CPU.name]) == expected


def test_a_mistyped_switch_is_refused(monkeypatch):
    monkeypatch.setenv(providers.SWITCH, "cuda")
    with pytest.raises(ModelError, match="on or off"):
        wanted_gpu([])

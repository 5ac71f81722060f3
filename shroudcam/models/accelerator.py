"""This process's GPU: whether it works, and one thread that does all its work until it fails.

Importing this, and asking what is in use, loads no runtime and never waits.
"""

import re
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import redirect_stdout
from queue import SimpleQueue
from typing import Any

import numpy as np

from shroudcam.models.errors import ModelError, ModelOutputError
from shroudcam.models.providers import CPU, CUDA, Provider, wanted_gpu
from shroudcam.models.recipe import DATA
from shroudcam.models.sessions import import_onnxruntime, open_session, run_session

PATIENCE_S = 5.0
FIRST_PATIENCE_S = 60.0  # loading a graph, or meeting a new size, may compile kernels

_Jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]


class Gpu:
    """DirectML takes one call at a time, and a hung driver cannot be interrupted, only left behind."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self.problem: str | None = None
        self.has_model = self.is_warming_up = False
        self._turn = threading.Lock()
        self._jobs: _Jobs = SimpleQueue()
        threading.Thread(target=_work, args=(self._jobs,), name="gpu", daemon=True).start()
        _all.append(weakref.ref(self))

    def do[T](self, job: Callable[[], T], patience_s: float) -> T:
        with self._turn:  # so that patience is not spent on waiting for others
            if self.problem:
                raise ModelError(self.problem)
            future: Future[T] = Future()
            self._jobs.put((job, future))
            self.is_warming_up = patience_s > PATIENCE_S
            try:
                has_answered = wait([future], patience_s).done
            finally:
                self.is_warming_up = False
            if not has_answered:
                self.give_up(silence := ModelError(f"no answer in {patience_s:g} s"))
                raise silence
        return future.result()

    def give_up(self, error: Exception) -> None:
        """For good: after most errors a GPU's context is lost to the process."""
        what = "failed" if self.has_model else "is installed but does not work"
        self.problem = self.problem or f"{self.provider.title} {what} ({_gist(error)})."


_all: list[weakref.ref[Gpu]] = []  # a model that runs on PyTorch has one of its own, for as long as it lives
_gpu: Gpu | None = None  # ONNX Runtime's
_finding = threading.Lock()


def on_gpu() -> bool:
    """Whether a model is on a GPU now."""
    return provider() != CPU.title


def is_warming_up() -> bool:
    """Whether the GPU is at work that may take FIRST_PATIENCE_S. It is timed here, and has not hung."""
    return any(gpu.is_warming_up for gpu in _alive())


def provider() -> str:
    return next((gpu.provider.title for gpu in _alive() if gpu.has_model and not gpu.problem), CPU.title)


def problem() -> str | None:
    """Why a GPU that was asked for is not in use."""
    return next((gpu.problem for gpu in _alive() if gpu.problem), None)


def _alive() -> list[Gpu]:
    return [gpu for reference in _all if (gpu := reference())]


def working_gpu() -> Gpu | None:
    """The first call tries it out, since a build lists its providers whatever the hardware."""
    onnxruntime = import_onnxruntime()

    global _gpu
    with _finding:
        if _gpu is None and (wanted := wanted_gpu(onnxruntime.get_available_providers())):
            _gpu = Gpu(wanted)
            try:
                _gpu.do(lambda: _try_out(wanted), FIRST_PATIENCE_S)
            except Exception as error:  # the runtime's errors share no type
                _gpu.give_up(error)
    return _gpu if _gpu and not _gpu.problem else None


def _try_out(wanted: Provider) -> None:
    onnxruntime = import_onnxruntime()

    if wanted is CUDA:
        with redirect_stdout(sys.stderr):  # it prints what is missing, and standard output may be JSON
            onnxruntime.preload_dlls()
    graph, random = DATA / "mask_head.onnx", np.random.default_rng(0)
    gpu, cpu = (open_session(graph, one, sizes={"objects": 1}) for one in (wanted, CPU))
    inputs = {item.name: random.random(item.shape, np.float32) for item in cpu.get_inputs()}
    found, right = (run_session(session, inputs)["logits"] for session in (gpu, cpu))
    if np.abs(found - right).max() > 0.1 * np.abs(right).max():
        raise ModelError("its answers differ from the processor's")


def _work(jobs: _Jobs) -> None:
    while True:
        _settle(*jobs.get())  # in a function, so that no picture is held while waiting


def _settle[T](job: Callable[[], T], future: Future[T]) -> None:
    try:
        future.set_result(job())
    except Exception as error:
        future.set_exception(error)


def _gist(error: Exception) -> str:
    """The runtime wraps a driver's few words in paths and C++ signatures."""
    if isinstance(error, ModelOutputError):
        return "its answer was not a number"
    if from_driver := re.search(r"(?:CUDA|CUDNN|CUBLAS) failure [^;]+", str(error)):
        return from_driver[0].strip()
    return " ".join(str(error).split())[-200:].rstrip(".") or type(error).__name__

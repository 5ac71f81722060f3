"""Check what a call needs, and say how to fix what is missing."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial
from statistics import median

from shroudcam.app.control import Reply
from shroudcam.app.demo_scene import DemoScene
from shroudcam.app.engine import FALLBACK_FPS, FALLBACK_SIZE
from shroudcam.app.lineup import BUILT_IN_LINEUP, Lineup
from shroudcam.app.model_choice import DETECTRON2, DETR
from shroudcam.app.perception import Perception
from shroudcam.app.permission import ask_for_camera_permission
from shroudcam.app.profile_store import load_profile
from shroudcam.app.settings import load_settings
from shroudcam.app.slate import slate
from shroudcam.filters.pipeline import Pipeline
from shroudcam.filters.rules import Rules
from shroudcam.media.camera import Camera
from shroudcam.media.camera_list import require_capture_backend
from shroudcam.media.virtual_camera import VirtualCamera
from shroudcam.models import accelerator, recipes
from shroudcam.models.catalog import statuses
from shroudcam.models.downloads import MASK_RCNN_WEIGHTS
from shroudcam.models.providers import CPU, SWITCH, switch_position
from shroudcam.models.sessions import import_onnxruntime
from shroudcam.models.store import ModelStore
from shroudcam.values import Frame, explain

SLOW_CAMERA_FPS = 15
SLOW_FRAME_S, SLOW_CHECK_S = 1 / 30, 1.5
_TIMED_FRAMES, _TIMED_CHECKS = 30, 3


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: Verdict
    words: str  # with the fix, if one is needed


_Result = tuple[Verdict, str]


def examine(store: ModelStore, running: Reply | None = None) -> Iterator[Finding]:
    """Downloads nothing. A `running` app holds the devices, so its word is taken for them."""
    lineup = _lineup()
    models = cache(partial(Perception.from_store, store, lineup=lineup))  # kept, to see where they ran
    checks: dict[str, Callable[[], _Result]] = {
        "Camera": partial(_camera_of, running) if running else _camera,
        "Virtual camera": partial(_output_of, running) if running else _virtual_camera,
        "Profile": _profile,
        "Models": partial(_models, store),
        "Speed": partial(_speed, store, lineup, models, is_shared=bool(running and running["fps"])),
        "Accelerator": partial(_accelerator, running),  # last: timing the models has put it to the test
    }
    for subject, check in checks.items():
        try:
            yield Finding(subject, *check())
        except Exception as error:  # our errors carry their own fix
            yield Finding(subject, Verdict.FAILED, explain(error))


def _camera() -> _Result:
    require_capture_backend()
    ask_for_camera_permission()
    with closing(Camera(load_settings().camera)) as camera:
        words = (
            f"{camera.name}, {camera.size.width}×{camera.size.height} at {camera.fps:.0f} frames a second."
        )
        if users := camera.other_users():
            return Verdict.NOTE, f"{words} {', '.join(users)} can see it unfiltered: close that program."
    if camera.fps < SLOW_CAMERA_FPS:
        return Verdict.NOTE, f"{words} Add light, or plug it straight into the computer."
    return Verdict.OK, words


def _camera_of(running: Reply) -> _Result:
    require_capture_backend()
    if running["problem"]:
        return Verdict.FAILED, running["problem"]
    if running.get("demo"):
        return Verdict.FAILED, "The demo scene is playing. Plug a camera in, and choose it in the window."
    if not running["fps"]:
        return Verdict.NOTE, "It is not in use just now. Turn it on in the window, and check again."
    return Verdict.OK, f"In use by Shroudcam, at {running['fps']:.0f} frames a second."


def _virtual_camera() -> _Result:
    with closing(VirtualCamera(FALLBACK_SIZE, FALLBACK_FPS)) as camera:
        camera.send(Frame(slate(FALLBACK_SIZE), 0.0))
        return _output_of({"output": camera.name, "output_problem": None})


def _output_of(running: Reply) -> _Result:
    if running["output_problem"]:
        return Verdict.FAILED, running["output_problem"]
    if not running["output"]:
        return Verdict.NOTE, "The running Shroudcam is not sending to one."
    return Verdict.OK, f"Choose “{running['output']}” as the camera in your meeting app."


def _profile() -> _Result:
    profile = load_profile()
    profile.rules()
    profile.lineup.choice.require()
    return Verdict.OK, f"“{load_settings().profile}” can be read. {profile.lineup.summary}".strip()


def _models(store: ModelStore) -> _Result:
    missing = [model for model in statuses(store) if not model.ready]
    if not missing:
        return Verdict.OK, "All are on this computer."
    names, size_mb = ", ".join(model.name for model in missing), sum(m.size_bytes for m in missing) // 10**6
    return Verdict.NOTE, f"Not here yet: {names} ({size_mb} MB). To fetch them now, run: shroudcam models"


def _accelerator(running: Reply | None) -> _Result:
    onnxruntime = import_onnxruntime()

    if running and running.get("provider") and (running["fps"] or running["gpu_problem"]):
        provider, problem = running["provider"], running["gpu_problem"]
    elif (gpu := accelerator.working_gpu()) and not accelerator.on_gpu():
        return Verdict.OK, f"{gpu.provider.title} works, and the models will run on it once they are here."
    else:
        provider, problem = accelerator.provider(), accelerator.problem()
    place = "the processor" if provider == CPU.title else f"the GPU, through {provider}"
    words = f"The models run on {place} (ONNX Runtime {onnxruntime.__version__})."
    if problem:
        return Verdict.NOTE, f"{problem} {words} Update the graphics driver, and start Shroudcam again."
    if provider != CPU.title:
        return Verdict.OK, words
    if switch_position() is False:
        return Verdict.OK, f"{words} {SWITCH} turns the GPU off."
    return Verdict.OK, f"{words} They need no GPU. To use one, run: python3 run.py --gpu"


def _speed(
    store: ModelStore, lineup: Lineup, models: Callable[[], Perception], *, is_shared: bool
) -> _Result:
    if not (store.is_prepared(recipes.SELFIE_MATTE) and store.is_prepared(recipes.DETR)):
        return Verdict.NOTE, "It cannot be measured until the models are here."
    if lineup.choice.segmenter == DETECTRON2 and not store.is_downloaded(MASK_RCNN_WEIGHTS):
        return Verdict.NOTE, "It cannot be measured until Detectron2's weights are here."
    frame_s, check_s = _time_the_demo(models())
    words = f"{frame_s * 1000:.0f} ms to filter a frame, and {check_s:.2f} s to check one."
    words += " The running filter was sharing the processor." if is_shared else ""
    if check_s > SLOW_CHECK_S and lineup.choice.segmenter != DETR:
        return Verdict.NOTE, f"{words} That is slow: choose the built-in detector under Advanced → Models."
    if frame_s > SLOW_FRAME_S or check_s > SLOW_CHECK_S:
        fix = "That is slow: plug the charger in, turn battery saving off, and close busy programs."
        return Verdict.NOTE, f"{words} {fix}"
    return Verdict.OK, words


def _lineup() -> Lineup:
    try:
        return load_profile().lineup
    except Exception:  # reported as the profile's fault
        return BUILT_IN_LINEUP


def _time_the_demo(perception: Perception) -> tuple[float, float]:
    scene, frames_s, checks_s = DemoScene(), [], list[float]()
    pipeline = Pipeline(Rules(everywhere=scene.ticks), perception.matte())
    perception.segmenter()
    for index in range(_TIMED_FRAMES):
        frame = Frame(scene.frame_at(index / scene.fps), index / scene.fps)
        started_s = time.perf_counter()
        pipeline.process(frame)
        frames_s.append(time.perf_counter() - started_s)
        if len(checks_s) < _TIMED_CHECKS and (request := pipeline.next_check(insist=True)):
            started_s = time.perf_counter()
            pipeline.accept(perception.examine(request))
            checks_s.append(time.perf_counter() - started_s)
    return median(frames_s), median(checks_s)

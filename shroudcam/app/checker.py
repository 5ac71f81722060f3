"""Run checks off the frame path, one at a time, and replace a detector that hangs."""

import math
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from shroudcam.app.lineup import Detectors
from shroudcam.app.loader import Loader
from shroudcam.app.machine import THIS_MACHINE, Machine, Worker
from shroudcam.app.model_choice import DETR
from shroudcam.app.perception import Perception
from shroudcam.filters.checks import CheckRequest, CheckResult
from shroudcam.filters.pipeline import Pipeline
from shroudcam.filters.rules import Rules
from shroudcam.models.accelerator import is_warming_up, on_gpu
from shroudcam.values import Frame, Image, ShroudcamError

RETRY_S = 1.0
CHEAP_S = 0.1
THOROUGH_SHARE = 0.2  # of the time, at most: Core ML leaves the larger size to the processor
OVERDUE_S = 15.0
OVERDUE_IF_CHOSEN_S = 90.0  # Detectron2 takes seconds a look on an idle core, and a call leaves none idle
MOST_ABANDONED = 3  # a hung model cannot be interrupted, so each keeps its thread and its memory


class Checker:
    """Every method belongs to the frame thread, and only `expect` and `collect` move things on.

    With `needs_rooms` it is not ready until rooms can be recognised. Otherwise that model is loaded beside
    the checks when one first asks for it, and until then they answer without a room.
    """

    def __init__(self, perception: Perception, *, needs_rooms: bool, machine: Machine = THIS_MACHINE) -> None:
        self._perception, self._needs_rooms, self._machine = perception, needs_rooms, machine
        self._situations = Loader(perception.situations, machine)
        self._specialists: dict[frozenset[str], Loader] = {}
        self._expected: Rules | None = None
        self._needed: list[Loader] = []
        self._awaited: Loader | None = None
        self._abandoned: list[Future[CheckResult]] = []
        self._retired: list[Worker] = []
        self._was_ready = self.has_matte = False
        self._take_up(perception.detectors)

    def _take_up(self, detectors: Detectors) -> None:
        machine = self._machine
        self._detectors, self._worker = detectors, machine.worker("checks")
        self._models = Loader(partial(self._load, detectors), machine, self._worker)
        self._rooms = Loader(detectors.rooms, machine)
        self._check: Future[CheckResult] | None = None
        self._asked_at_s = self._retry_at_s = machine.now_s()
        self._overdue_since_s: float | None = None
        self._quickest_s, self._thorough_from_s = math.inf, -math.inf
        self._failure: Exception | None = None
        self._models.poll()

    @property
    def ready(self) -> bool:
        """Whether the first models have arrived. It stays so while others take their place."""
        return self._was_ready or self._models.is_loaded

    @property
    def is_equipped(self) -> bool:
        """Whether it has the chosen models, and every other that the rules last `expect`ed need."""
        return self._models.is_loaded and self._awaited is None

    @property
    def has_situations(self) -> bool:
        return self._situations.poll()

    @property
    def idle(self) -> bool:
        return self.is_equipped and self._check is None and self._machine.now_s() >= self._retry_at_s

    @property
    def failure(self) -> Exception | None:
        """Why checks cannot be relied on just now. The next one that succeeds clears it."""
        return self._models.failure or (self._awaited and self._awaited.failure) or self._failure

    @property
    def rooms_failure(self) -> Exception | None:
        return self._rooms.failure

    def expect(self, rules: Rules) -> None:
        """Load what these rules need. No check can run without the detector of a ticked kind."""
        self._follow_choice()
        if rules is not self._expected:
            self._expected, self._needed = rules, self._loaders_for(rules)
        awaited = [loader for loader in self._needed if not loader.poll()]  # all of them load at once
        self._awaited = awaited[0] if awaited else None

    def filter(self, frame: Frame, pipeline: Pipeline) -> Image | None:
        """The frame for the call, if there is one yet. Starts the next check when it is due."""
        filtered = pipeline.process(frame) if self.is_equipped else None
        insist, is_cheap = self.failure is not None, self._is_cheap
        if self.idle and (request := pipeline.next_check(insist=insist, is_cheap=is_cheap)):
            self.submit(request)
        return filtered

    def submit(self, request: CheckRequest) -> None:
        possible = request
        if request.room_behind is not None and not (self._needs_rooms or self._rooms.poll()):
            possible = replace(request, room_behind=None)
        if self._is_cheap and self._machine.now_s() < self._thorough_from_s:
            possible = replace(possible, thorough=False)
        self._asked_at_s, self._overdue_since_s = self._machine.now_s(), None
        self._check = self._worker.submit(partial(self._examine, possible, request))

    def collect(self) -> CheckResult | None:
        self._follow_choice()
        if not self._models.poll() or self._check is None:
            return None
        if not self._check.done():
            self._watch(self._check)
            return None
        check, self._check = self._check, None
        try:
            result, self._failure = check.result(), None
        except Exception as error:
            self._failure, self._retry_at_s = error, self._machine.now_s() + RETRY_S
            return None
        return result

    def close(self) -> None:
        # Exiting in the middle of a model's run aborts the process.
        self._worker.close(self._patience_s if self._overdue_since_s is None else RETRY_S)
        for worker in self._retired:
            worker.close(OVERDUE_S)

    @property
    def _is_cheap(self) -> bool:
        """A chosen segmenter may be on the CPU while the other models are on the GPU."""
        return on_gpu() and self._quickest_s < CHEAP_S

    @property
    def _patience_s(self) -> float:
        return OVERDUE_S if self._detectors.lineup.choice.segmenter == DETR else OVERDUE_IF_CHOSEN_S

    def _follow_choice(self) -> None:
        """A check under way is dropped, and not waited for: its slowness may be the reason for the change."""
        if (detectors := self._perception.detectors) is not self._detectors:
            self._was_ready = self.ready
            self._worker.close()
            if self._overdue_since_s is None:
                self._retired.append(self._worker)
            self._take_up(detectors)

    def _load(self, detectors: Detectors) -> None:
        self._perception.matte()
        self.has_matte = True
        detectors.segmenter()
        detectors.chosen_rooms()  # a wrong file must stop the picture, unlike a download that is late
        self._perception.head_embeddings.load_models()
        if self._needs_rooms:
            detectors.rooms()

    def _loaders_for(self, rules: Rules) -> list[Loader]:
        specialists = self._perception.specialists
        ticks = specialists.needing_models(rules.ticks_in(None))
        if ticks and ticks not in self._specialists:
            self._specialists[ticks] = Loader(partial(specialists.prepare, ticks), self._machine)
        needed = [self._specialists[ticks]] if ticks else []
        return [*needed, self._situations] if rules.situations else needed

    def _examine(self, possible: CheckRequest, request: CheckRequest) -> CheckResult:
        started_s = self._machine.now_s()
        result = self._perception.examine(possible)
        took_s = self._machine.now_s() - started_s
        if request.objects:
            self._quickest_s = min(self._quickest_s, took_s)
        if possible.thorough:
            self._thorough_from_s = started_s + took_s / THOROUGH_SHARE
        return replace(result, request=request)

    def _watch(self, check: Future[CheckResult]) -> None:
        now_s = self._machine.now_s()
        if is_warming_up():  # another detector would only start compiling again
            self._asked_at_s = now_s
        if now_s - self._asked_at_s <= self._patience_s:
            return
        if self._overdue_since_s is None:  # counted from here, since the clock may just have jumped
            self._overdue_since_s = now_s
        self._abandoned = [earlier for earlier in self._abandoned if not earlier.done()]
        may_replace = len(self._abandoned) < MOST_ABANDONED
        remedy = "It will be restarted." if may_replace else "Restart Shroudcam."
        self._failure = ShroudcamError(f"The detector has stopped answering. {remedy}")
        if may_replace and now_s - self._overdue_since_s > OVERDUE_S:
            self._abandoned.append(check)
            self._worker.close()
            self._detectors.segmenter.cache_clear()  # the next check loads another
            self._worker, self._check = self._machine.worker("checks"), None

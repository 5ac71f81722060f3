"""The live filter: frames from a source, through the pipeline, to the call."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from shroudcam.app.checker import Checker
from shroudcam.app.inlet import Inlet
from shroudcam.app.machine import THIS_MACHINE, Machine
from shroudcam.app.outlet import Outlet
from shroudcam.app.pacing import Pacing
from shroudcam.app.passes import Passes
from shroudcam.app.perception import Perception
from shroudcam.app.slate import slate
from shroudcam.app.stats import Stats
from shroudcam.app.status import Early, Insight, Mode, State, Status
from shroudcam.filters.pipeline import Pipeline
from shroudcam.filters.rules import Rules
from shroudcam.filters.stopgap import presenter_only
from shroudcam.media.ports import Capture, EndOfSource, Sink, Source
from shroudcam.media.sizes import fit, standard_size
from shroudcam.values import Frame, Image, Size, explain

FALLBACK_SIZE, FALLBACK_FPS = Size(1280, 720), 30.0
POLL_S = 0.05
INSIGHT_EVERY_S = 0.2
# Slates go on while the camera is released, since a loopback that gets no frames turns green.
CAMERA_OFF_SLATE_S, IDLE_SLATE_S = 0.2, 1.0
# Readers freeze on the last frame, and the loopback's ring holds more than one.
PARTING_SLATES = 4

type OpenSink = Callable[[Size, float], Sink]


class Engine:
    """Owns the frame thread. The setters only leave a note for it, so any thread may call them.

    The sink gets slates while there is no source frame; the recording gets one frame per source frame.
    A failing source, sink or model is retried for ever, unless `stop_on_fault` is set.
    Unless it `waits_for_rooms`, every room's rules apply until that model has arrived.
    """

    def __init__(
        self,
        *,
        open_source: Callable[[], Source],
        open_sink: OpenSink | None,
        perception: Perception,
        rules: Rules,
        size: Size | None = None,
        fps: float | None = None,
        open_recording: OpenSink | None = None,
        duration_s: float | None = None,
        stop_on_fault: bool = False,
        waits_for_rooms: bool = True,
        machine: Machine = THIS_MACHINE,
    ) -> None:
        self._open_sink, self._open_recording, self._machine = open_sink, open_recording, machine
        self._perception, self._profile_rules, self._waits_for_rooms = perception, rules, waits_for_rooms
        self._asked_size, self._fps, self._pacing = size, fps, Pacing(fps, duration_s)
        self._size = size or FALLBACK_SIZE
        self._outlet = Outlet(Status(slate(self._size), State.STARTING), stop_on_fault=stop_on_fault)
        self._recording: Sink | None = None
        self._pipeline = Pipeline(rules, lambda small: perception.matte()(small))
        self._inlet = Inlet(open_source, machine, on_break=self._pipeline.cut)
        self._orders: deque[Callable[[Pipeline], None]] = deque()
        self._early, self._idle, self._is_resting = Early.NOBODY, False, False
        self._insight_at_s = 0.0
        self._failure: Exception | None = None
        self._stopping, self._nudge, self._ended = threading.Event(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="frames", daemon=True)
        self._state_lock = threading.Lock()  # guards `mode` and `passes`; never held during slow work
        self.mode, self.camera_on, self.passes = Mode.PROTECTED, True, Passes()
        self.stats, self.has_sent_slate = Stats(), threading.Event()
        self.insight = Insight()  # the last one, which outlasts the picture

    @property
    def status(self) -> Status:
        return self._outlet.status

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._nudge.set()
        if self._thread.is_alive():
            self._thread.join()

    def wait(self, timeout_s: float | None = None) -> bool:
        """Whether the run is over. Raises whatever ended it early."""
        # Not `join`: Ctrl-C during that marks the thread as ended, and `stop` would not wait for the slates.
        is_over = self._ended.wait(timeout_s)
        if self._failure:
            raise self._failure
        return is_over

    def is_watched(self) -> bool:
        return self._outlet.is_watched()

    def set_rules(self, rules: Rules) -> None:
        self._profile_rules = rules

    def set_source(self, open_source: Callable[[], Source]) -> None:
        self._inlet.wanted = open_source

    def set_mode(self, mode: Mode) -> None:
        with self._state_lock:
            self.mode = mode
            if mode is Mode.COVERED:  # uncovering must not resume a timed pass
                self.passes = Passes(spots=self.passes.spots)

    def edit_passes(self, change: Callable[[Passes], Passes]) -> None:
        """Replace `passes` atomically. `change` must not block."""
        with self._state_lock:
            self.passes = change(self.passes)

    def end_exceptions(self) -> None:
        """End every pass, dismiss the guests, and turn protection on if it is off."""
        with self._state_lock:
            self.passes = Passes()
            if self.mode is Mode.UNPROTECTED:
                self.mode = Mode.PROTECTED
        self.order(Pipeline.dismiss_guests)

    def set_early(self, early: Early) -> None:
        self._early = early

    def set_camera_on(self, camera_on: bool) -> None:
        self.camera_on = camera_on
        self._nudge.set()

    def set_idle(self, idle: bool) -> None:
        if idle != self._idle:
            self._idle = idle
            self._nudge.set()

    def order(self, change: Callable[[Pipeline], None]) -> None:
        """Run on the frame thread, before the next frame."""
        self._orders.append(change)

    def _run(self) -> None:
        try:
            with self._opened():
                while not self._stopping.is_set():
                    self._turn()
        except EndOfSource:
            pass
        except Exception as error:
            self._failure = error
            self._outlet.status = Status(slate(self._size), State.FAULT, problem=explain(error))
        finally:
            self._ended.set()

    @property
    def _rules(self) -> Rules:
        """The effective rules. They are computed for each frame, so expiry depends on no other thread."""
        return self.passes.relax(self._profile_rules)

    @property
    def _wants_camera(self) -> bool:
        return self.camera_on and not self._idle

    @property
    def _is_early(self) -> bool:
        return not self._checker.is_equipped and self._checker.has_matte and self._early is not Early.NOBODY

    @property
    def _sends_early(self) -> bool:
        """Not for a model that a later tick needs: that picture would show what was ticked."""
        return self._early is Early.CALL and not self._checker.ready

    @contextmanager
    def _opened(self) -> Iterator[None]:
        with ExitStack() as stack:
            self._inlet.close()  # takes up a source that was chosen before the start
            stack.callback(self._inlet.close)
            source = self._inlet.open() if self._wants_camera else None
            self._outlet.report(self._inlet.failure)
            # One size for as long as we run: readers get garbage if the device changes under them.
            self._size = self._asked_size or (standard_size(source.size) if source else FALLBACK_SIZE)
            fps = self._fps or (source.fps if source else FALLBACK_FPS)
            if open_sink := self._open_sink:
                stack.callback(self._outlet.close)
                self._outlet.connect(lambda: open_sink(self._size, fps), self._machine)
            if self._open_recording:
                self._recording = stack.enter_context(closing(self._open_recording(self._size, fps)))
            self._show_slate(None)
            self.stats.reached("first_slate")
            self.has_sent_slate.set()
            needs_rooms = self._waits_for_rooms and bool(self._rules.by_room or self._rules.situations)
            self._checker = Checker(self._perception, needs_rooms=needs_rooms, machine=self._machine)
            stack.callback(self._checker.close)
            if open_sink:
                stack.callback(self._part)  # before anything else is closed, which may take seconds
            self._inlet.excuse_silence()
            yield

    def _turn(self) -> None:
        """One frame or one short wait."""
        self.edit_passes(Passes.unexpired)  # or setting the wall clock back could revive a pass
        if self._inlet.is_outdated or not (self._wants_camera or self._is_resting):
            self._show_slate(None)  # first, since closing a camera can take seconds
            self._inlet.close()
            self._is_resting = True
        elif not self._wants_camera:
            self._machine.wait(IDLE_SLATE_S if self._idle else CAMERA_OFF_SLATE_S, unless=self._nudge)
            self._nudge.clear()
            self._stand_by(None)
        else:
            self._is_resting = False
            self._film()

    def _film(self) -> None:
        source = self._inlet.open()
        if source is None or not (self._checker.ready or self.mode is Mode.UNPROTECTED or self._is_early):
            self._stand_by(self._inlet.failure or self._checker.failure)
            self._machine.wait(POLL_S, unless=self._stopping)
        elif capture := self._inlet.read(source, POLL_S):
            if self._pacing.is_due(capture.frame.time_s):
                self._deliver(capture)
        elif self._inlet.is_stalled:
            self._show_slate(None, "The camera is not sending pictures.")
        elif self.mode is Mode.COVERED or (
            self.mode is Mode.PROTECTED and self.status.state is State.UNPROTECTED
        ):
            self._show_slate(None)  # readers hold on to the last frame

    def _stand_by(self, failure: Exception | None) -> None:
        self._checker.collect()
        self._show_slate(failure)
        self._inlet.excuse_silence()

    def _deliver(self, capture: Capture) -> None:
        frame = Frame(slate(self._size), capture.frame.time_s)
        try:
            frame = Frame(fit(capture.frame.image_bgr, self._size), frame.time_s)
            filtered, failure = self._filter(frame), self._checker.failure
            early = presenter_only(frame, self._perception.matte(), self._rules) if self._is_early else None
        except Exception as error:
            filtered, early, failure = None, None, error
            self._pipeline.cut()
        # Read last, and the mode before the source: either may have changed while the frame was under way.
        mode = self.mode
        if self._inlet.is_outdated or not self.camera_on:
            mode = Mode.COVERED
        if mode is Mode.UNPROTECTED:
            status = Status(frame.image_bgr, State.UNPROTECTED)
        elif early is not None and self._sends_early and mode is Mode.PROTECTED:
            status = Status(early, State.UNCHECKED, problem=explain(failure) if failure else None)
        elif filtered is None or failure or mode is Mode.COVERED:
            status = replace(self._slate_status(failure), early_bgr=early)
        else:
            status = Status(filtered, State.LIVE)
            self.stats.reached("first_picture")
        room, room_score = self._pipeline.room
        status = replace(
            status,
            source_bgr=frame.image_bgr,
            room=room,
            room_score=room_score,
            fps=self.stats.fps,
            sightings=self._pipeline.sightings,
            insight=self.insight,
        )
        self._outlet.publish(status, frame.time_s)
        self.stats.frame_sent(capture.captured_at_s, capture.dropped)
        if self._recording:
            self._recording.send(Frame(status.image_bgr, frame.time_s))
        self._take_in_check()  # while waiting for the next frame, so that it adds no delay

    def _take_in_check(self) -> None:
        if result := self._checker.collect():
            self.stats.checks += 1
            try:
                self._pipeline.accept(result)
            except Exception as error:
                self._pipeline.cut()
                self._show_slate(error)

    def _filter(self, frame: Frame) -> Image | None:
        pipeline, checker, rules = self._pipeline, self._checker, self._rules
        if self._early is Early.CALL and rules.situations and not checker.has_situations:
            rules = replace(rules, situations=frozenset())  # the user chose not to wait for the downloads
        pipeline.set_rules(rules)
        checker.expect(rules)
        while self._orders:
            self._orders.popleft()(pipeline)
        filtered = checker.filter(frame, pipeline)
        if (now_s := self._machine.now_s()) - self._insight_at_s > INSIGHT_EVERY_S:
            problem = explain(checker.rooms_failure) if checker.rooms_failure else None
            self.insight, self._insight_at_s = Insight.into(pipeline, rules, problem), now_s
        return filtered

    def _slate_status(self, failure: Exception | None, problem: str | None = None) -> Status:
        self._outlet.report(failure)
        problem = explain(failure) if failure else problem
        if not self._wants_camera:
            return Status(slate(self._size), State.IDLE if self.camera_on else State.CAMERA_OFF)
        waiting = State.LOOKING_AWAY if self._pipeline.looking_away else State.STARTING
        calm = State.COVERED if self.mode is Mode.COVERED else waiting
        return Status(slate(self._size), State.FAULT if problem else calm, problem=problem)

    def _show_slate(self, failure: Exception | None, problem: str | None = None) -> None:
        self._outlet.publish(self._slate_status(failure, problem), self._machine.now_s())

    def _part(self) -> None:
        for _ in range(PARTING_SLATES):
            self._show_slate(None)
            self._machine.wait(1 / FALLBACK_FPS)

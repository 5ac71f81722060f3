"""Everything that the window shows and changes, without Qt. Only `close` waits for anything."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Protocol

from shroudcam.app.background import in_background
from shroudcam.app.beacons.listener import Beacons
from shroudcam.app.bypass import BypassWatch
from shroudcam.app.camera_choice import CameraChoice
from shroudcam.app.choices import Choices
from shroudcam.app.demo_source import DemoSource
from shroudcam.app.downloading import Downloading, DownloadProgress
from shroudcam.app.engine import Engine, OpenSink
from shroudcam.app.idle import Idler
from shroudcam.app.passes import Pass, Passes
from shroudcam.app.perception import Perception
from shroudcam.app.periodic import PeriodicWorker
from shroudcam.app.profile import Profile
from shroudcam.app.rule_feed import RuleFeed
from shroudcam.app.settings import Settings
from shroudcam.app.status import Early, Mode, State, Status
from shroudcam.app.vigil import Vigil, confirm_ready
from shroudcam.media.camera import Camera
from shroudcam.media.camera_list import CameraInfo, list_cameras
from shroudcam.media.ports import Source
from shroudcam.media.virtual_camera import VirtualCamera
from shroudcam.models.store import ModelStore

CHORES_EVERY_S = 2.0
WATCH_EVERY_S = 0.25


class Perceive(Protocol):
    def __call__(self, store: ModelStore, *, beacons: Beacons | None = None) -> Perception: ...


class Session:
    """The arguments are the outside world: the devices, and the models to load from a store."""

    def __init__(
        self,
        *,
        find_cameras: Callable[[], list[CameraInfo]] = list_cameras,
        open_camera: Callable[[str], Source] = Camera,
        open_sink: OpenSink | None = VirtualCamera,
        perceive: Perceive = Perception.from_store,
    ) -> None:
        self._open_camera, self.perceive = open_camera, perceive
        self._rules_lock = threading.Lock()  # so that an older profile cannot overwrite a newer one
        self._downloading, self._idler = Downloading(), Idler()
        self._camera = CameraChoice(find_cameras, self._switch, threading.RLock())
        self.choices, self.bypass = Choices(), BypassWatch()
        self.is_on_screen = True  # someone may be looking at the preview
        self.is_watched = False  # an app is reading the virtual camera, for all we know
        self._sends_early = self._is_idle = self._is_engine_started = False
        self._early_lock = threading.Lock()
        self.store = ModelStore(progress=self._downloading.note)
        self.beacons = Beacons(self.choices.library)
        perception = perceive(self.store, beacons=self.beacons)
        self.teacher, self.lookout_models = perception.teacher, perception.lookout
        self._feed = RuleFeed(perception, self.profile)
        self.engine = Engine(
            open_source=DemoSource,
            open_sink=open_sink,
            perception=perception,
            rules=self._feed.rules,
            waits_for_rooms=False,
        )
        self.vigil = Vigil(self.engine, perception.lookout, self.set_mode)
        # The disk, the camera drivers and the virtual camera can each block, so they share no thread.
        self._config_worker = PeriodicWorker(
            "config",
            CHORES_EVERY_S,
            {"Synchronizing the settings": self.choices.sync, "Applying the profile": self._apply_rules},
        )
        camera_tasks = {
            "Listing the cameras": lambda: self._camera.look(self.settings.camera),
            "Starting the filter": self._start_engine,  # after the first listing, which selects the source
            "Checking for other camera users": lambda: self.bypass.look(self._camera.real_path),
        }
        monitor_tasks = {
            "Updating the lookout and the journal": self._update_vigil,
            "Updating the download status": self._update_download_status,
        }
        self._workers = (
            self._config_worker,
            PeriodicWorker("cameras", CHORES_EVERY_S, camera_tasks),
            PeriodicWorker("monitor", WATCH_EVERY_S, monitor_tasks),
            PeriodicWorker("idle", WATCH_EVERY_S, {"Checking for a call": self._update_idle_state}),
        )

    def start(self) -> None:
        self.vigil.start()
        for worker in self._workers:
            worker.start()

    def close(self) -> None:
        """Saves, covers the output and releases the devices."""
        self.set_covered(True)  # first, since a worker may be blocked
        for worker in self._workers:
            worker.stop()
        self.engine.stop()
        self.vigil.close()
        self.bypass.close()
        self.beacons.close()
        self.choices.sync()

    @property
    def status(self) -> Status:
        return self.engine.status

    @property
    def mode(self) -> Mode:
        return self.engine.mode

    @property
    def passes(self) -> Passes:
        return self.engine.passes

    @property
    def sends_early(self) -> bool:
        """See `Early.CALL`."""
        return self._sends_early

    @sends_early.setter
    def sends_early(self, sends_early: bool) -> None:
        self._sends_early = sends_early
        self._update_early_mode()

    @property
    def settings(self) -> Settings:
        return self.choices.settings.value

    @property
    def profile(self) -> Profile:
        return self.choices.profile

    @property
    def profile_problem(self) -> str | None:
        """Why the room is covered and the profile cannot be edited."""
        error = self.choices.unreadable
        return str(error) if error else None

    @property
    def minor_problem(self) -> str | None:
        """Something to tell the user that costs no protection."""
        if error := self.choices.unwritable:
            return f"Your changes apply now but will be forgotten. {error}"
        for worker in self._workers:
            if message := worker.error_message:
                return message
        if problem := self.status.insight.rooms_problem:
            return f"Rooms cannot be told apart, so every room's rules apply. {problem}"
        return self._feed.backdrop_problem or self.vigil.lookout.problem or self.vigil.journal_problem

    @property
    def progress(self) -> DownloadProgress | None:
        """The model download or preparation under way."""
        return self._downloading.latest

    @property
    def _awaits_model(self) -> bool:
        status = self.status
        wants_room = bool(status.state is State.LIVE and self.profile.rooms and status.room is None)
        is_awaited = wants_room or status.state in (State.STARTING, State.UNCHECKED)
        has_failed = bool(status.problem or status.insight.rooms_problem)
        return is_awaited and not has_failed

    @property
    def cameras(self) -> list[CameraInfo] | None:
        """`None` until the first look."""
        return self._camera.found

    @property
    def camera_id(self) -> str | None:
        """`None` is the demo scene."""
        return self._camera.current_id

    @property
    def is_demo(self) -> bool:
        return self.cameras is not None and self.camera_id is None

    def set_mode(self, mode: Mode) -> None:
        self.engine.set_mode(mode)

    def set_protected(self, protected: bool) -> None:
        self.set_mode(Mode.PROTECTED if protected else Mode.UNPROTECTED)

    def set_covered(self, covered: bool) -> None:
        """Uncovering always leads to a protected picture, whatever came before."""
        self.set_mode(Mode.COVERED if covered else Mode.PROTECTED)

    def resume(self) -> None:
        """The user says that a private moment is over."""
        confirm_ready(self.engine)

    def set_camera_on(self, camera_on: bool) -> None:
        self.engine.set_camera_on(camera_on)
        if not camera_on:
            self.engine.end_exceptions()

    def toggle_pass(self, which: Pass) -> None:
        self.edit_passes(lambda passes: passes.toggled(which))

    def end_pass(self, which: Pass) -> None:
        self.edit_passes(lambda passes: passes.without(which))

    def edit_passes(self, change: Callable[[Passes], Passes]) -> None:
        self.engine.edit_passes(change)

    def choose_camera(self, camera_id: str | None) -> None:
        """`None` plays the demo, which is not remembered: nobody wants to start a call with it."""
        self._camera.choose(camera_id)
        if camera_id is not None:
            self.edit_settings(lambda settings: settings.changed(camera=camera_id))

    def edit_profile(self, change: Callable[[Profile], Profile]) -> None:
        """Applies from the next frame on, and is saved soon after."""
        if not self.choices.unreadable:
            self.choices.stored.edit(change)
            self._apply_rules()
            self._config_worker.wake()

    def edit_settings(self, change: Callable[[Settings], Settings]) -> None:
        self.choices.settings.edit(change)
        self._config_worker.wake()

    def manage[T](self, work: Callable[[Choices], T]) -> Future[T]:
        """Whatever needs the disk: switching, adding, importing and so on."""

        def run() -> T:
            try:
                return work(self.choices)
            finally:
                self.choices.sync()
                self._apply_rules()

        return in_background(run)

    def _start_engine(self) -> None:
        if not self._is_engine_started:
            self.engine.start()
            self._is_engine_started = True

    def _update_vigil(self) -> None:
        self.vigil.tend(self.profile.on_photo, keeps_journal=self.settings.journal)

    def _update_download_status(self) -> None:
        if not self._awaits_model:
            self._downloading.forget_if_silent()
        self._update_early_mode()

    def _update_early_mode(self) -> None:
        with self._early_lock:
            early = Early.CALL if self._sends_early else Early.USER
            self.engine.set_early(early if self._downloading.has_begun else Early.NOBODY)

    def _update_idle_state(self) -> None:
        self.is_watched = self.engine.is_watched()
        is_idle = self._idler.is_idle(self.is_watched or self.is_on_screen, time.monotonic())
        if is_idle and not self._is_idle:
            self.engine.end_exceptions()  # they were made for the call that has ended
        self._is_idle = is_idle
        self.engine.set_idle(is_idle)

    def _apply_rules(self) -> None:
        with self._rules_lock:
            self._feed.apply(self.engine, self.profile)

    def _switch(self, old_id: str | None, new_id: str | None) -> None:
        self.engine.end_exceptions()  # they were made for another view
        if None in (old_id, new_id):  # the demo's presenter is nobody's but the demo's
            presenter = None if new_id is None else self.choices.lessons.presenter
            self.engine.order(lambda pipeline: pipeline.recall_presenter(presenter))
        self.engine.set_source(DemoSource if new_id is None else partial(self._open_camera, new_id))

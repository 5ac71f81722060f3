"""Keep a lookout beside the live engine. It only reads the engine's status, so it cannot delay a frame."""

import logging
import math
import threading
import time
from collections.abc import Callable

from shroudcam.app.background import give_way_to_frames
from shroudcam.app.lookout.core import Lookout
from shroudcam.app.lookout.models import LookoutModels
from shroudcam.app.lookout.motions import Motions, Recorded
from shroudcam.app.lookout.suspicion import Event
from shroudcam.app.status import Sighting, Status
from shroudcam.filters.gestures.series import RATE_HZ
from shroudcam.filters.rules import PERSON
from shroudcam.values import Frame, Image, Instance, ShroudcamError, explain

log = logging.getLogger(__name__)

TITLE = "Someone may be taking a photo"
_STEP_S = 1 / RATE_HZ
_RETRY_S, _BLIND_AFTER_S, _CLOSE_WITHIN_S = 10.0, 2.0, 15.0
_LEAST_PERSON_SCORE = 0.5


class Watcher:
    """`on_event` runs on the watcher's thread, when an event begins and when it is over.

    Its times are those of `time.monotonic`. With `everyone`, the presenter is watched too.
    """

    def __init__(
        self,
        read_status: Callable[[], Status],
        models: LookoutModels,
        on_event: Callable[[Event], object],
        *,
        everyone: bool = False,
    ) -> None:
        self._read_status, self._models, self._on_event = read_status, models, on_event
        self._motions, self._everyone = Motions(), everyone
        self._lookout: Lookout | None = None
        self._recorded: Recorded | None = None
        self._sightings: tuple[Sighting, ...] = ()
        self._image_bgr: Image | None = None
        self._pictured_at_s = -math.inf
        self._is_on = self._is_closing = False
        self._nudge = threading.Event()
        self._thread = threading.Thread(target=self._run, name="lookout", daemon=True)
        self.ongoing: tuple[Event, ...] = ()
        self.problem: str | None = None

    def start(self) -> None:
        """It stays off until `set_on`."""
        self._thread.start()

    def set_on(self, is_on: bool) -> None:
        if is_on != self._is_on:
            self._is_on = is_on
            self._nudge.set()

    def close(self) -> None:
        self._is_closing = True
        self._nudge.set()
        if self._thread.is_alive():
            self._thread.join(_CLOSE_WITHIN_S)  # exiting in the middle of a model's run aborts the process

    def _run(self) -> None:
        give_way_to_frames()
        while not self._is_closing:
            if self._is_on:
                self._nudge.wait(self._work())
            else:
                self._stand_down()
                self._nudge.wait()
            self._nudge.clear()
        self._stand_down()

    def _work(self) -> float:
        """Gives the time to rest. With many people, the rate drops rather than the rest."""
        began_s = time.monotonic()
        try:
            self.watch(self._read_status(), began_s)
        except Exception as error:
            self._stand_down()
            self.problem = f"The lookout for photos has stopped. {explain(error)}"
            return _RETRY_S
        worked_s = time.monotonic() - began_s
        return max(_STEP_S - worked_s, min(worked_s, _STEP_S))

    def watch(self, status: Status, now_s: float) -> None:
        """One step of the thread's work."""
        if status.source_bgr is None or status.source_bgr is self._image_bgr:
            if now_s - self._pictured_at_s > _BLIND_AFTER_S:
                self._stand_down()
            return
        self._image_bgr, self._pictured_at_s = status.source_bgr, now_s
        frame, is_fresh = Frame(status.source_bgr, now_s), status.sightings != self._sightings
        self._sightings = status.sightings
        others = [sighting.box for sighting in status.sightings if self._is_watched(sighting)]
        if self._lookout is None:
            if not others:
                return
            self._lookout, self._recorded = Lookout(self._models), None
        self._take_up_motions(self._lookout)
        things = [Instance.boxed(seen.label, seen.score, seen.box) for seen in status.sightings]
        self._tell(self._lookout.step(frame, others if is_fresh else None, things))
        if self._lookout.is_alone and not others:
            self._lookout = None

    def _is_watched(self, sighting: Sighting) -> bool:
        is_person = sighting.label == PERSON and sighting.score >= _LEAST_PERSON_SCORE
        return is_person and (self._everyone or not sighting.is_presenter)

    def _take_up_motions(self, lookout: Lookout) -> None:
        try:
            recorded, self.problem = self._motions.read(), None
        except ShroudcamError as error:
            self.problem = f"The lookout for photos is not using your recorded motions. {error}"
            return
        if recorded is not self._recorded:
            self._recorded, lookout.matcher = recorded, recorded.matcher()

    def _stand_down(self) -> None:
        lookout, self._lookout, self._sightings, self.problem = self._lookout, None, (), None
        self._tell(lookout.finish() if lookout else [])

    def _tell(self, events: list[Event]) -> None:
        self.ongoing = self._lookout.ongoing if self._lookout else ()
        for event in events:
            try:
                self._on_event(event)
            except Exception:
                log.exception("An event of the lookout could not be handled")


def whereabouts(event: Event) -> str:
    """Left and right would depend on whether the user's preview is mirrored, so it speaks of their own."""
    across = (event.box.x0 + event.box.x1) / 2
    if 0.4 <= across <= 0.6:
        return "Straight behind you, as you face the camera."
    return f"To your {'right' if across < 0.5 else 'left'}, as you face the camera."

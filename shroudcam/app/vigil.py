"""What goes on beside the live engine: the lookout for photos, and the journal of private moments."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from shroudcam.app.engine import Engine
from shroudcam.app.journal import Journal
from shroudcam.app.lookout.models import LookoutModels
from shroudcam.app.lookout.suspicion import Event
from shroudcam.app.lookout.watcher import Watcher, whereabouts
from shroudcam.app.status import Mode, State
from shroudcam.filters.rules import OnPhoto
from shroudcam.values import ShroudcamError

REMIND_AFTER_S = 30.0


class Vigil:
    """Call `tend` a few times a second. It never waits for the disk."""

    def __init__(self, engine: Engine, models: LookoutModels, set_mode: Callable[[Mode], None]) -> None:
        self._engine, self._set_mode = engine, set_mode
        self._on_photo = OnPhoto.OFF
        self._away_since_s: float | None = None
        self._journal, self._scribe = Journal(), ThreadPoolExecutor(1, "journal")
        self.lookout = Watcher(lambda: engine.status, models, self._note_photo)
        self.journal_problem: str | None = None

    def start(self) -> None:
        self.lookout.start()

    def close(self) -> None:
        self.lookout.close()
        self._scribe.shutdown()

    @property
    def needs_reminding(self) -> bool:
        return self._away_since_s is not None and time.monotonic() - self._away_since_s >= REMIND_AFTER_S

    def photo_news(self) -> str | None:
        """Where the photo is being taken, and what has been done about it."""
        if not (events := self.lookout.ongoing):
            return None
        is_covered = self._engine.mode is Mode.COVERED
        return whereabouts(events[0]) + (
            " The picture stays covered until you uncover it." if is_covered else ""
        )

    def tend(self, on_photo: OnPhoto, *, keeps_journal: bool) -> None:
        self._on_photo = on_photo
        self.lookout.set_on(on_photo is not OnPhoto.OFF)
        situation, now = self._engine.insight.looking_away, datetime.now()
        if situation and self._away_since_s is None:
            self._away_since_s = time.monotonic()
            if keeps_journal:
                self._scribe.submit(self._write, lambda: self._journal.begin(situation, now))
        elif not situation and self._away_since_s is not None:
            self._away_since_s = None
            self._scribe.submit(self._write, lambda: self._journal.end(now))

    def _note_photo(self, event: Event) -> None:
        if self._on_photo is OnPhoto.COVER and not event.is_over:
            self._set_mode(Mode.COVERED)

    def _write(self, change: Callable[[], None]) -> None:
        try:
            change()
            self.journal_problem = None
        except ShroudcamError as error:
            self.journal_problem = f"The journal is not being kept. {error}"


def confirm_ready(engine: Engine) -> None:
    """End a private moment.

    One that began under the user's own cover is news to them, so uncovering does not end it.
    """
    is_filming = engine.status.state is State.LOOKING_AWAY
    if engine.mode is Mode.PROTECTED and (is_filming or engine.insight.looking_away):
        engine.order(lambda pipeline: pipeline.resume(excuses=is_filming))

"""Filter the files that were dropped on the window, each to a copy beside it."""

import threading
from collections.abc import Sequence
from concurrent.futures import wait
from pathlib import Path

from shroudcam.app.background import in_background
from shroudcam.app.files.folders import output_beside
from shroudcam.app.files.job import Job
from shroudcam.app.files.progress import Cancelled, Progress
from shroudcam.app.files.report import Outcome, Report, Status
from shroudcam.app.session import Session
from shroudcam.values import ShroudcamError, explain

_STOPS_WITHIN_S = 10.0


class FileQueue:
    """Starts at once, by the current profile without its passes. Poll the attributes."""

    def __init__(self, session: Session, sources: Sequence[Path]) -> None:
        self._session, self.sources = session, sources
        self._cancel = threading.Event()
        self._sources_done = 0
        self.progress: Progress | None = None
        self.outcomes: list[Outcome] = []
        self.finished = in_background(self._run)

    @property
    def share(self) -> float:
        return (self._sources_done + (self.progress.share if self.progress else 0)) / len(self.sources)

    def cancel(self) -> None:
        self._cancel.set()

    def close(self) -> None:
        self.cancel()
        wait([self.finished], timeout=_STOPS_WITHIN_S)

    def _run(self) -> str:
        if problem := self._session.profile_problem:
            raise ShroudcamError(problem)
        profile, perception = self._session.profile, self._session.perceive(self._session.store)
        profile.model_choice.require()
        perception.choose(profile.lineup)
        job = Job(
            profile.rules(),
            perception,
            profile.withhold,
            on_progress=self._note,
            on_outcome=self.outcomes.append,
            cancel=self._cancel,
        )
        for source in self.sources:
            try:
                job.run(
                    source, _free_name(output_beside(source)) if source.is_file() else output_beside(source)
                )
            except Cancelled:
                return f"Cancelled. {Report(tuple(self.outcomes)).summary() or 'Nothing was written'}."
            except Exception as error:
                self.outcomes.append(Outcome(source, None, Status.FAILED, reason=explain(error)))
            self.progress, self._sources_done = None, self._sources_done + 1
        return f"Finished: {Report(tuple(self.outcomes)).summary()}."

    def _note(self, progress: Progress) -> None:
        self.progress = progress


def _free_name(path: Path) -> Path:
    """The same file may be dropped again after a change of rules."""
    free, number = path, 1
    while free.exists(follow_symlinks=False):
        number += 1
        free = path.with_stem(f"{path.stem}-{number}")
    return free

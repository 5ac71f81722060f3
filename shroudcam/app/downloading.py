"""Follow the model store's progress, for those who poll."""

import time
from dataclasses import dataclass

from shroudcam.models.catalog import MODELS, ON_DEMAND

_LASTS_S = 3.0
_MODELS = (*MODELS, *ON_DEMAND)
_JOBS = {download.filename: model.job for model in _MODELS for download in model.downloads}
_JOBS |= {recipe.name: model.job for model in _MODELS for recipe in model.recipes}


@dataclass(frozen=True)
class DownloadProgress:
    what: str
    done_bytes: int
    total_bytes: int  # 0 for work of unknown length
    at_s: float


class Downloading:
    def __init__(self) -> None:
        self.latest: DownloadProgress | None = None
        self.has_begun = False

    def note(self, what: str, done_bytes: int, total_bytes: int) -> None:
        verb, _, name = what.partition(" ")
        if name in _JOBS:
            what = f"{verb} the model for {_JOBS[name]}"
        self.latest, self.has_begun = DownloadProgress(what, done_bytes, total_bytes, time.monotonic()), True

    def forget_if_silent(self) -> None:
        """The store never says that it has finished. Call this while nothing is waiting for a model."""
        if self.latest and time.monotonic() - self.latest.at_s > _LASTS_S:
            self.latest = None

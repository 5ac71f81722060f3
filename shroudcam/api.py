"""Shroudcam from Python: files, and frames from the caller's own loop."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from types import NoneType
from typing import Self

import numpy as np

from shroudcam.app import profile_store
from shroudcam.app.arguments import require_path, require_type
from shroudcam.app.checker import Checker
from shroudcam.app.files.job import Job
from shroudcam.app.files.progress import Cancelled, Progress
from shroudcam.app.files.report import Outcome, Report, Span, Status
from shroudcam.app.files.threads import threads_for
from shroudcam.app.perception import Perception
from shroudcam.app.profile import Profile, Zone
from shroudcam.app.slate import slate
from shroudcam.filters.pipeline import Pipeline
from shroudcam.models.store import ModelStore
from shroudcam.values import Frame, Image, ShroudcamError, Style, size_of

__all__ = [
    "Cancelled",
    "FrameFilter",
    "Outcome",
    "Profile",
    "Progress",
    "Report",
    "ShroudcamError",
    "Span",
    "Status",
    "Style",
    "Zone",
    "filter_files",
    "hiding",
    "load_profile",
]

POLL_S = 0.005
_PROFILE_DESCRIPTION = "a Profile, such as hiding() and load_profile() return"

_Path = str | PathLike[str]


def load_profile(name_or_file: _Path | None = None) -> Profile:
    """Load a saved profile by name, a profile file, or the user's current profile if given None."""
    require_path("name_or_file", name_or_file, optional=True)
    return profile_store.load_profile(None if name_or_file is None else fspath(name_or_file))


def hiding(
    *names: str,
    style: str = "blur",
    withhold: Iterable[str] = (),
    segmenter: _Path | None = None,
    rooms: _Path | None = None,
) -> Profile:
    """A profile that hides exactly these in every room, and watches for nothing else.

    `segmenter` and `rooms` choose other models, by name or by file.
    Raises ValueError for an unknown name, and ShroudcamError for a model file that cannot be used.
    """
    if not names:
        raise ValueError("Name something to hide, or say 'none'.")
    require_type("style", style, str, "a str")
    require_type("withhold", withhold, Iterable, "a str or an iterable of str")
    withheld = [withhold] if isinstance(withhold, str) else list(withhold)
    for argument, values in (("names", names), ("withhold", withheld)):
        for index, value in enumerate(values):
            require_type(f"{argument}[{index}]", value, str, "a str")
    require_path("segmenter", segmenter, optional=True)
    require_path("rooms", rooms, optional=True)
    blank = Profile(hide=frozenset(), look_away=frozenset()).with_models(segmenter, rooms)
    return blank.changed(hide=names, style=style, withhold=withheld)


def filter_files(
    source: _Path,
    output: _Path,
    profile: Profile | None = None,
    *,
    force: bool = False,
    drop_unreadable_audio: bool = False,
    models: _Path | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Report:
    """Write a filtered copy of a video, a photo or a folder, by the user's current profile if none is given.

    Raises ShroudcamError, or Cancelled once `cancel` is set. A folder's damaged files are in the report.
    """
    require_path("source", source)
    require_path("output", output)
    _require_flag("force", force)
    _require_flag("drop_unreadable_audio", drop_unreadable_audio)
    if not callable(on_progress):
        require_type("on_progress", on_progress, NoneType, "a callable or None")
    if not hasattr(cancel, "is_set"):  # multiprocessing.Event works too
        require_type("cancel", cancel, NoneType, "a threading.Event or None")
    profile = _resolve_profile(profile)
    perception = _perception(profile, models, threads_for(Path(source)))
    job = Job(
        profile.rules(),
        perception,
        profile.withhold,
        force,
        on_progress,
        cancel=cancel,
        drop_unreadable_audio=drop_unreadable_audio,
    )
    return job.run(Path(source), Path(output))


class FrameFilter:
    """The live filter, for frames that arrive one by one. Use it from one thread, and close it.

    With `wait`, each call first sits out any check under way, for frames that do not come in real time.
    """

    def __init__(
        self, profile: Profile | None = None, *, wait: bool = False, models: _Path | None = None
    ) -> None:
        _require_flag("wait", wait)
        profile = _resolve_profile(profile)
        rules, perception = profile.rules(), _perception(profile, models)
        self._rules, self._perception, self._wait = rules, perception, wait
        self._pipeline = Pipeline(rules, lambda small: perception.matte()(small))
        self._checker: Checker | None = Checker(perception, needs_rooms=bool(rules.by_room))

    def __call__(self, image_bgr: Image, time_s: float | None = None) -> Image:
        """A new array that is fit to show: a slate until the first check. Raises while the checks fail."""
        checker = self._checker
        if checker is None:
            raise ValueError("This filter is closed.")
        require_type("image_bgr", image_bgr, np.ndarray, "a numpy.ndarray of uint8, height × width × 3")
        if time_s is not None:
            require_type("time_s", time_s, Real, "a number of seconds or None")
            if not math.isfinite(time_s):
                raise ValueError(f"time_s must be finite, not {time_s}.")
        if image_bgr.dtype != np.uint8 or image_bgr.shape[2:] != (3,) or not image_bgr.size:
            raise ValueError(
                f"image_bgr must be uint8 of height × width × 3, not {image_bgr.dtype} of {image_bgr.shape}."
            )
        # A copy, since callers reuse their buffers while a check is still reading this one.
        frame = Frame(image_bgr.copy(), time.monotonic() if time_s is None else time_s)
        self._collect(checker)
        filtered = checker.filter(frame, self._pipeline)
        if checker.failure:
            raise checker.failure
        return slate(size_of(image_bgr)).copy() if filtered is None else filtered

    @property
    def looking_away(self) -> str | None:
        """The private situation that has stopped the picture. Every frame is a slate until `resume`."""
        return self._pipeline.looking_away

    def resume(self) -> None:
        """The user says that the picture may return. The same situation is let be until the scene changes."""
        self._pipeline.resume()

    def set_profile(self, profile: Profile) -> None:
        """Takes effect on the next frame. Other models give slates until they have made a check."""
        require_type("profile", profile, Profile, _PROFILE_DESCRIPTION)
        profile.model_choice.require()
        self._rules = profile.rules()
        if profile.lineup != self._perception.detectors.lineup:
            self._perception.choose(profile.lineup)
            self._pipeline.cut()
        self._pipeline.set_rules(self._rules)

    def close(self) -> None:
        if self._checker:
            self._checker.close()
        self._checker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _collect(self, checker: Checker) -> None:
        while True:
            checker.expect(self._rules)
            if result := checker.collect():
                self._pipeline.accept(result)
            if not self._wait or checker.idle or checker.failure:
                return
            time.sleep(POLL_S)


def _resolve_profile(profile: Profile | None) -> Profile:
    if profile is None:
        return load_profile()
    require_type("profile", profile, Profile, _PROFILE_DESCRIPTION)
    return profile


def _require_flag(name: str, value: object) -> None:
    """Refuse values such as the string "no", which would count as true."""
    require_type(name, value, int | np.bool_ | None, "a bool")


def _perception(profile: Profile, folder: _Path | None, threads: int = 1) -> Perception:
    require_path("models", folder, optional=True)
    profile.model_choice.require()
    store = ModelStore(None if folder is None else Path(folder))
    return Perception.from_store(store, lineup=profile.lineup, threads=threads)

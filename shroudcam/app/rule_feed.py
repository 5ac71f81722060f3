"""Keep an engine's rules and models in step with the profile."""

import threading
from functools import partial
from pathlib import Path

from shroudcam.app.background import in_background
from shroudcam.app.engine import Engine
from shroudcam.app.perception import Perception
from shroudcam.app.profile import Profile, read_backdrop
from shroudcam.filters.pipeline import Pipeline
from shroudcam.filters.rules import Rules
from shroudcam.values import Image, explain


class RuleFeed:
    """Start the engine with `rules`. Only the constructor waits for a backdrop to be decoded."""

    def __init__(self, perception: Perception, profile: Profile) -> None:
        self._perception, self._profile = perception, profile
        self._lock = threading.Lock()
        self._backdrop_bgr, self.backdrop_problem = _decode_backdrop(profile.backdrop)
        perception.choose(profile.lineup)

    @property
    def rules(self) -> Rules:
        return self._profile.build_rules(self._backdrop_bgr)

    def apply(self, engine: Engine, profile: Profile) -> None:
        """Apply `profile` from the next frame on. The previous backdrop stays until a new one is decoded."""
        with self._lock:
            if profile == self._profile:
                return
            # Before the rules, or the old models would verify a class that they cannot detect.
            if profile.lineup != self._perception.detectors.lineup:
                self._perception.choose(profile.lineup)
                engine.order(Pipeline.cut)
            if profile.backdrop is None:
                self._backdrop_bgr = self.backdrop_problem = None
            elif profile.backdrop != self._profile.backdrop or self.backdrop_problem:
                in_background(partial(self._load_backdrop, engine, profile.backdrop))
            self._profile = profile
            engine.set_rules(self.rules)

    def _load_backdrop(self, engine: Engine, path: Path) -> None:
        result = _decode_backdrop(path)
        with self._lock:
            if path == self._profile.backdrop:
                self._backdrop_bgr, self.backdrop_problem = result
                engine.set_rules(self.rules)


def _decode_backdrop(path: Path | None) -> tuple[Image | None, str | None]:
    """Return the image, or an error message."""
    try:
        return None if path is None else read_backdrop(path), None
    except Exception as error:
        return None, explain(error)

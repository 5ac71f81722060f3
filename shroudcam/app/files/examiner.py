"""Run a file's checks on every core that we allow ourselves."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace

from shroudcam.app.files.threads import workers
from shroudcam.app.own_look import with_people
from shroudcam.app.perception import Perception
from shroudcam.filters.checks import CheckRequest, CheckResult
from shroudcam.filters.grid import above, shrink
from shroudcam.values import Instance, size_of


class Examiner:
    """Any thread may call it."""

    def __init__(self, perception: Perception) -> None:
        self.perception = perception
        self._loading = threading.Lock()

    def examine(self, request: CheckRequest) -> CheckResult:
        """The people that the check finds are added to `room_behind`."""
        with self._loading:
            self.perception.segmenter()
            if request.room_behind is not None:
                self.perception.rooms()
        first = replace(request, room_behind=None, situations=frozenset())
        instances = self.perception.examine(first).instances
        result = CheckResult(request, instances, self._rooms_in(request, instances))
        if not request.situations:
            return result
        return replace(result, situations=self.situations_in(result, request.situations, request.known_rooms))

    def situations_in(
        self, result: CheckResult, watched: frozenset[str], known_rooms: Mapping[str, float] | None
    ) -> Mapping[str, float]:
        """For a frame whose objects are known already."""
        with self._loading:
            recogniser = self.perception.situations()
        image = result.request.frame.image_bgr
        return recogniser.recognise(image, result.instances, result.rooms or known_rooms, watched)

    def _rooms_in(self, request: CheckRequest, instances: Sequence[Instance]) -> Mapping[str, float] | None:
        if request.room_behind is None:
            return None
        behind = with_people(request.room_behind, instances)
        if behind.any():  # the detector's mask can omit a printed shirt, which would be taken for fixtures
            with self._loading:
                matte = self.perception.matte()
            behind = behind | above(matte(shrink(request.frame.image_bgr, size_of(behind))), 127)
        look = replace(request, objects=False, close_up=None, room_behind=behind, situations=frozenset())
        return self.perception.examine(look).rooms

    def examine_all(self, requests: Sequence[CheckRequest]) -> list[CheckResult]:
        with workers() as pool:
            return list(pool.map(self.examine, requests))

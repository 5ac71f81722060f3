"""Find the person who is most prominent over a whole recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2

from shroudcam.filters.continuity import is_discontinuous
from shroudcam.filters.identity import SURE_SCORE, Identity, Person, prominence
from shroudcam.filters.motion import FlowMeter
from shroudcam.filters.palette import colours_of
from shroudcam.values import Image, Mask

CONTENDERS = 3  # in one frame; the rest of a crowd cannot win
CANDIDATES = 8


@dataclass
class _Candidate:
    identity: Identity
    previous_mask: Mask | None  # in the previous key frame, if the person was found there
    prominence: float


class Casting:
    def __init__(self) -> None:
        self._candidates: list[_Candidate] = []
        self._flow_meter = FlowMeter()
        self._previous_gray: Mask | None = None

    def add(self, people: Sequence[Person], steady: Image) -> None:
        """Match the `people` of one key frame to the candidates. `steady` is its normalized image."""
        colours, gray = colours_of(steady), cv2.cvtColor(steady, cv2.COLOR_BGR2GRAY)
        previous_gray, self._previous_gray = (
            gray if self._previous_gray is None else self._previous_gray,
            gray,
        )
        flow = self._flow_meter.between(previous_gray, gray)
        waiting = sorted((one for one in people if one.score >= SURE_SCORE), key=prominence)[-CONTENDERS:]
        for candidate in self._candidates:
            followed, candidate.previous_mask = candidate.previous_mask, None
            if followed is not None and is_discontinuous(previous_gray, gray, flow, followed):
                followed = None
            if person := candidate.identity.choose(waiting, colours, followed):
                waiting.remove(person)
                candidate.previous_mask = person.mask
                candidate.prominence += prominence(person)
        # Newcomers always get a place, or someone who arrives late could never catch up.
        del self._candidates[CANDIDATES - len(waiting) :]
        for person in waiting:
            identity = Identity()
            identity.choose([person], colours, person.mask)
            self._candidates.append(_Candidate(identity, person.mask, prominence(person)))
        self._candidates.sort(key=lambda candidate: -candidate.prominence)

    @property
    def presenter(self) -> Identity | None:
        return self._candidates[0].identity if self._candidates else None

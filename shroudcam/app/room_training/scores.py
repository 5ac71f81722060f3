"""How well rooms were told apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from shroudcam.models.runtime import Array


@dataclass(frozen=True, eq=False)
class Scores:
    """Precision, recall and F1 are given for each room, and are 0 where there is nothing to divide by."""

    rooms: tuple[str, ...]
    counts: Array  # a row for each true room, a column for each answer

    @classmethod
    def of(cls, rooms: Sequence[str], truths_and_answers: Iterable[tuple[str, str]]) -> Self:
        counts = np.zeros((len(rooms), len(rooms)), int)
        for truth, answer in truths_and_answers:
            counts[rooms.index(truth), rooms.index(answer)] += 1
        return cls(tuple(rooms), counts)

    @property
    def photos(self) -> Array:
        return np.asarray(self.counts.sum(axis=1))

    @property
    def precision(self) -> Array:
        return self._right_among(self.counts.sum(axis=0))

    @property
    def recall(self) -> Array:
        return self._right_among(self.photos)

    @property
    def f1(self) -> Array:
        return 2 * self._right_among(self.counts.sum(axis=0) + self.photos)

    @property
    def macro_f1(self) -> float:
        """Over the rooms that have photos."""
        return float(self.f1[self.photos > 0].mean())

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    def _right_among(self, totals: Array) -> Array:
        return np.asarray(self.counts.diagonal() / np.maximum(totals, 1))

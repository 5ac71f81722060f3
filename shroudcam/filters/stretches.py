"""Which stretches of a file to cover for a private situation, from before each begins."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from shroudcam.filters.situations import watched_in

MARGIN_S = 1.0
SECOND_OPINION_S = 2.0  # a check further away than this cannot overrule a hit
PAUSE_S = 4.0  # hits as close as this belong to one stretch


class Stretch(NamedTuple):
    start_s: float  # -inf if it may have begun before the first check
    end_s: float  # inf if no check saw it end
    situation: str


def private_stretches(
    results: Iterable[tuple[float, Mapping[str, float]]],
    watched: Collection[str],
    cuts_s: Collection[float] = (),
) -> list[Stretch]:
    """Each reaches past the clean checks on both sides.

    A lone hit counts if no check is near it, or if the next one is beyond a cut and so of something else.
    """
    checks = sorted(((time_s, watched_in(found, watched)) for time_s, found in results), key=lambda x: x[0])
    times_s = [-math.inf, *(time_s for time_s, _ in checks), math.inf]
    hits = {index: hit for index, (_, hit) in enumerate(checks, 1) if hit}

    def stands(index: int) -> bool:
        nearest_s = min(later - earlier for earlier, later in pairwise(times_s[index - 1 : index + 2]))
        is_cut_off = any(times_s[index] < cut_s <= times_s[index + 1] for cut_s in cuts_s)
        return index + 1 in hits or is_cut_off or nearest_s > SECOND_OPINION_S

    runs: list[list[int]] = []
    for index in hits:
        if runs and times_s[index - 1] - times_s[runs[-1][-1] + 1] <= PAUSE_S:
            runs[-1].append(index)
        else:
            runs.append([index])
    return [
        Stretch(
            times_s[run[0] - 1] - MARGIN_S,
            times_s[run[-1] + 1] + MARGIN_S,
            Counter(hits[index] for index in run).most_common(1)[0][0],
        )
        for run in runs
        if any(map(stands, run))
    ]

"""A name for something new that replaces nothing."""

from collections.abc import Iterable
from itertools import chain, count

from shroudcam.app.ticks import squeeze


def numbered_if_taken(stem: str, taken: Iterable[str]) -> str:
    spellings = set(map(squeeze, taken))
    names = chain([stem], (f"{stem} {number}" for number in count(2)))
    return next(name for name in names if squeeze(name) not in spellings)

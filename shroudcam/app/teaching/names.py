"""Which names a taught thing or room may have."""

from collections.abc import Iterable

from shroudcam.app.aliases import ALIASES
from shroudcam.app.teaching.lessons import TeachingError
from shroudcam.app.ticks import BUILT_IN_NAMES, find_name
from shroudcam.values import NO_ROOM

LONGEST_NAME = 60


def usable_name(typed: str, *, own: Iterable[str], others: Iterable[str]) -> str:
    """The tidied name, or the one in `own` that it spells.

    Things and rooms share one set of names, since a profile lists both under `withhold`.
    """
    name = " ".join(typed.split())
    if not any(map(str.isalnum, name)):
        raise TeachingError("Give it a name with at least one letter or digit.")
    if len(name) > LONGEST_NAME:
        raise TeachingError(f"Give it a name of at most {LONGEST_NAME} characters.")
    if "," in name or not name.isprintable():  # commas separate the names after --hide
        raise TeachingError("A name cannot hold commas or invisible characters.")
    if taken := find_name(name, (*BUILT_IN_NAMES, NO_ROOM)):
        raise TeachingError(f"{taken!r} is built in. Choose another name, such as 'my {taken}'.")
    if taken := find_name(name, others):
        raise TeachingError(f"{taken!r} is in use already. Choose another name, or forget that one first.")
    if existing_name := find_name(name, own):
        return existing_name
    if alias := find_name(name, ALIASES):  # a profile that uses the alias would stop hiding its targets
        raise TeachingError(f"{alias!r} is built in. Choose another name, such as 'my {alias}'.")
    return name

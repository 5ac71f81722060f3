"""Turn the names that people type into the names that rules use."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from difflib import SequenceMatcher, get_close_matches

from shroudcam.app.aliases import ALIASES, OBJECT_HINTS, ROOM_HINTS, pluralize
from shroudcam.filters.rules import GROUPS, SCREEN_RULES, TATTOOS, TEXT, WHOLE_ROOM
from shroudcam.models.class_names import plain_name, strip_class_index
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.room_names import ROOM_NAMES
from shroudcam.values import ShroudcamError

NOTHING = "none"
TICKS = (*GROUPS, TEXT, TATTOOS, *SCREEN_RULES, *COCO_LABELS)
BUILT_IN_NAMES = frozenset({*TICKS, *ROOM_NAMES, NOTHING})

# Ratios of `SequenceMatcher`. One wrong letter in six gives 0.83, and one transposition in three 0.67.
_MIN_SIMILARITY_SAME_LETTERS, _MIN_SIMILARITY_SAME_INITIAL, _MIN_SIMILARITY = 0.65, 0.82, 0.9
_MIN_FUZZY_LENGTH = 4  # one more letter turns a shorter name into another word: "cat", "coat"
_MAX_LISTED_NAMES = 12


class UnknownNameError(ShroudcamError, ValueError):
    """Also a ValueError, so that pydantic reports it with the key that held the name."""


def split_names(text: str) -> list[str]:
    """Split at commas. Blank text stays one name, so that it is reported and never means "nothing"."""
    return [name.strip() for name in text.split(",") if name.strip()] or [text]


def parse_ticks(names: Iterable[str], trusted: Collection[str] = ()) -> frozenset[str]:
    """Letter case and spacing are ignored, and aliases are resolved. `none` stands for no ticks at all.

    Taught names are looked up in the library, unless they are among the `trusted`.
    """
    ticks = _resolve_names(
        names, (*TICKS, NOTHING, *trusted), "something that Shroudcam can hide", rooms=False
    )
    if NOTHING in ticks and len(ticks) > 1:
        raise UnknownNameError(f"'{NOTHING}' cannot be combined with other names. Remove one or the other.")
    return ticks - {NOTHING}


def parse_room(name: str, trusted: Collection[str] = ()) -> str:
    """Accepts no alias, since the name is a key that saving the profile has to find again."""
    known = _add_taught_names(name, (*ROOM_NAMES, *trusted), things=False, rooms=True)
    if match := find_name(name, known):
        return match
    raise _build_error(name, known, "a room that Shroudcam knows", ROOM_HINTS, is_teachable=True)


def parse_withheld(names: Iterable[str], trusted: Collection[str] = ()) -> frozenset[str]:
    known = [name for name in (*ROOM_NAMES, *TICKS, *trusted) if name != WHOLE_ROOM]
    return _resolve_names(names, known, "a room or an object", rooms=True)


def is_known(name: str, known: Collection[str]) -> bool:
    """Whether it spells one of them, or anything taught. An alias does not count: it has another meaning."""
    try:
        return find_name(name, _add_taught_names(name, known, things=True, rooms=True)) is not None
    except UnknownNameError:
        return False


def find_name(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that `name` spells, if any."""
    return respelt([name], known).get(name)


def match_name(name: str, known: Collection[str], kind: str) -> str:
    """The known name that `name` spells. `kind` completes the sentence "... is not"."""
    if (match := find_name(name, known)) is None:
        raise _build_error(name, known, kind, {}, is_teachable=False)
    return match


def _resolve_names(names: Iterable[str], known: Collection[str], kind: str, *, rooms: bool) -> frozenset[str]:
    resolved = set()
    for text in names:
        if text in known:
            resolved.add(text)
            continue
        for name in split_names(text):
            resolved.update(_resolve_name(name, known, kind, rooms=rooms))
    return frozenset(resolved)


def _resolve_name(name: str, known: Collection[str], kind: str, *, rooms: bool) -> tuple[str, ...]:
    """A taught name or a model's class takes precedence over an alias."""
    known = _add_taught_names(name, known, things=True, rooms=rooms)
    # Profiles may hold a class with its index from a numbered class list, such as "0: badge".
    if match := find_name(name, known) or find_name(
        plain_name(strip_class_index(name)), {*known} - {NOTHING}
    ):
        return (match,)
    for custom_name in sorted({*known} - BUILT_IN_NAMES):
        # With a taught "phone", "phones" is more likely to mean that than the built-in class.
        if find_name(name, [pluralize(custom_name)]) or find_name(custom_name, [pluralize(name)]):
            raise UnknownNameError(f"{name!r} is not {kind}. The nearest name is {custom_name!r}.")
    aliases = {alias: targets for alias, targets in ALIASES.items() if all(one in known for one in targets)}
    if alias := find_name(name, aliases):
        return aliases[alias]
    hints = {alias: f"The nearest name is {alias!r}." for alias in aliases} | dict(OBJECT_HINTS)
    if rooms:  # in `withhold`, which accepts neither of these names
        hints = {
            word: hint for word, hint in hints.items() if not re.search(f"'({WHOLE_ROOM}|{NOTHING})'", hint)
        }
        hints |= ROOM_HINTS
    raise _build_error(name, known, kind, hints, is_teachable=True)


def _add_taught_names(name: str, known: Collection[str], *, things: bool, rooms: bool) -> Collection[str]:
    """Return `known`, with the library's names unless `name` is already among them."""
    if find_name(name, known):
        return known
    from shroudcam.app.teaching.library import Library  # its storage needs this module

    lessons = Library().lessons
    if lessons.problem:
        raise UnknownNameError(f"{name.strip()!r} cannot be looked up. {lessons.problem}")
    return (*known, *(lessons.things if things else ()), *(lessons.rooms if rooms else ()))


def _build_error(
    name: str, known: Collection[str], kind: str, hints: Mapping[str, str], *, is_teachable: bool
) -> UnknownNameError:
    """`hints` holds the advice for words that are not in `known`."""
    advice = {**hints, **{item: f"The nearest name is {item!r}." for item in known}}
    message = f"{name.strip()!r} is not {kind}"
    if word := find_name(name, hints) or _find_misspelled(name, known) or _find_misspelled(name, hints):
        return UnknownNameError(f"{message}. {advice[word]}")
    message += ", and nothing of that name has been taught here." if is_teachable else "."
    if 0 < len(names := dict.fromkeys(known)) <= _MAX_LISTED_NAMES:
        message += f" Valid names: {', '.join(map(repr, names))}."
    return UnknownNameError(message)


def _find_misspelled(name: str, known: Iterable[str]) -> str | None:
    """Return the known name of which `name` is a plausible misspelling, if any."""
    typed, spellings = squeeze(name), {squeeze(item): item for item in known}
    for spelling in get_close_matches(typed, spellings, cutoff=_MIN_SIMILARITY_SAME_LETTERS):
        similarity = SequenceMatcher(None, spelling, typed).ratio()
        is_similar = len(spelling) >= _MIN_FUZZY_LENGTH and similarity >= (
            _MIN_SIMILARITY_SAME_INITIAL if typed[0] == spelling[0] else _MIN_SIMILARITY
        )
        if is_similar or (set(typed) == set(spelling) and typed[0] == spelling[0]):
            return spellings[spelling]
    return None


def respelt(names: Iterable[str], among: Iterable[str]) -> dict[str, str]:
    """Each of `names` that one of `among` spells, with that one. A taught "Badge" is a model's "badge"."""
    spellings = {squeeze(item): item for item in among}
    return {name: spellings[squeeze(name)] for name in names if squeeze(name) in spellings}


def squeeze(name: str) -> str:
    """Drops letter case, spacing and accents."""
    return re.sub(r"[\s_\-\u0300-\u036f]+", "", unicodedata.normalize("NFKD", name)).casefold()

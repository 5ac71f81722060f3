"""Find each room's photos in a folder as people really keep one."""

import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sized
from difflib import get_close_matches
from pathlib import Path

from shroudcam.app.ticks import squeeze
from shroudcam.media.formats import Kind, kind_of
from shroudcam.models.room_names import ROOM_NAMES
from shroudcam.values import ShroudcamError

type Tell = Callable[[str], None]

FEWEST_PHOTOS = 5  # four to learn from and one to hold back
_BUILT_IN = {squeeze(room): room for room in ROOM_NAMES}
_CLUTTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")


class RoomFolderError(ShroudcamError):
    """The photos cannot be trained on as they are."""


def find_photos(folder: Path, tell: Tell) -> dict[str, list[Path]]:
    """Each room's photos, at any depth. Folders that spell the same name are one room."""
    rooms: dict[str, list[Path]] = {}
    spellings = dict(_BUILT_IN)
    for room_folder in _room_folders(folder):
        if photos := [file for file in _files_under(room_folder) if kind_of(file) is Kind.PHOTO]:
            room = spellings.setdefault(squeeze(room_folder.name), _plain_name(room_folder))
            rooms.setdefault(room, []).extend(photos)
        else:
            tell(f"Left out: {room_folder} holds no photos.")
    require_enough(rooms, folder)
    used = {photo for photos in rooms.values() for photo in photos}
    if strays := [file for file in _files_under(folder) if file not in used]:
        tell(f"Files left out, as they are not photos in a room's folder: {len(strays)}, such as {strays[0]}")
    for room in sorted(rooms.keys() - set(ROOM_NAMES)):
        for near in get_close_matches(squeeze(room), _BUILT_IN, n=1, cutoff=0.8):
            tell(f"'{room}' is a room of its own. For the rules of '{_BUILT_IN[near]}', give it that name.")
    return dict(sorted(rooms.items()))


def require_enough(rooms: Mapping[str, Sized], folder: Path) -> None:
    if len(rooms) < 2:
        raise RoomFolderError(
            f"{folder} needs a folder of photos for each of two rooms or more, such as kitchen and bedroom. "
            f"It has {'only ' + next(iter(rooms)) if rooms else 'none'}."
        )
    if short := [
        f"{room} has {len(photos)}" for room, photos in rooms.items() if len(photos) < FEWEST_PHOTOS
    ]:
        raise RoomFolderError(
            f"Each room needs at least {FEWEST_PHOTOS} readable photos, but {', '.join(short)}. "
            f"Add more, or move that room out of {folder}."
        )


def _room_folders(folder: Path) -> list[Path]:
    """One level down for collections, such as flat/kitchen and house/kitchen."""
    outer = _folders_in(folder)
    inner = [child for parent in outer for child in _folders_in(parent)]
    outer_are_rooms, inner_are_rooms = (
        any(squeeze(path.name) in _BUILT_IN for path in level) for level in (outer, inner)
    )
    holds_photos = any(kind_of(entry) is Kind.PHOTO for parent in outer for entry in _entries(parent))
    return inner if inner_are_rooms and not outer_are_rooms and not holds_photos else outer


def _plain_name(folder: Path) -> str:
    name = " ".join(unicodedata.normalize("NFC", folder.name).lower().replace("_", " ").split())
    if not squeeze(name) or not name.isprintable() or "," in name:  # commas separate names in options
        raise RoomFolderError(f"{folder.name!r} cannot be a room's name. Use plain words, with no comma.")
    return name


def _folders_in(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.is_dir()]


def _files_under(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Links are followed, since that is how people gather photos without copying them."""
    if (real := os.path.realpath(folder)) in above:
        return
    for entry in _entries(folder):
        yield from _files_under(entry, above | {real}) if entry.is_dir() else [entry]


def _entries(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise RoomFolderError(f"Cannot read {folder}: {error.strerror}.") from error
    return [entry for entry in entries if not entry.name.startswith(".") and entry.name not in _CLUTTER]

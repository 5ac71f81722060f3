"""Keep what the user has taught: embeddings and names, never pictures."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from shroudcam.app.storage import StoredFileError, config_folder, stamp_of
from shroudcam.app.teaching import database
from shroudcam.app.teaching.lessons import Beacon, Lessons, Room, TeachingError, Thing
from shroudcam.filters.appearance import Appearance
from shroudcam.models.room_names import ROOM_NAMES


class Library:
    """Any thread or process may use it. It needs no model, and no file exists until something is kept.

    Every change is saved at once, and raises `StoredFileError` if the file is unreadable or unwritable.
    To add things and rooms, see `Teacher`.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or config_folder() / "library.sqlite"
        self._read: tuple[object, Lessons] = (None, Lessons())

    @property
    def lessons(self) -> Lessons:
        """What the file holds now. It never raises, and costs one `stat` while nothing has changed."""
        stamp, (known, lessons) = stamp_of(self.path), self._read
        # A failure may pass, as when another program held the file, so it is tried again.
        if stamp != known or lessons.problem:
            try:
                lessons = Lessons() if stamp is None else database.read(self.path)
            except StoredFileError as error:
                lessons = lessons if str(lessons.problem) == str(error) else Lessons(problem=error)
            self._read = (stamp, lessons)
        return lessons

    def keep_thing(self, thing: Thing) -> None:
        row = (thing.name, thing.by_words, database.pack(thing.vectors))
        with self._changing() as (connection, _):
            connection.execute("REPLACE INTO things VALUES (?, ?, ?)", row)

    def keep_room(self, room: Room) -> None:
        row = (room.name, room.by_words, database.pack(room.vectors), _lines(room.kinds), room.kinds_chosen)
        with self._changing() as (connection, _):
            connection.execute("REPLACE INTO rooms VALUES (?, ?, ?, ?, ?)", row)

    def choose_kinds(self, room: str, kinds: Collection[str]) -> None:
        """Say which built-in rooms' rules hold in a taught room, whatever it looks like.

        This is the only way for a taught room to lose any: for an office that passes for a bathroom.
        """
        _require(kinds, ROOM_NAMES)
        with self._changing() as (connection, lessons):
            _require([room], lessons.rooms)
            connection.execute(
                "UPDATE rooms SET kinds = ?, kinds_chosen = 1 WHERE name = ?", (_lines(kinds), room)
            )

    def assign_beacon(self, beacon: Beacon, rooms: Collection[str]) -> None:
        """The taught or built-in rooms in which this beacon is heard. With none, it is forgotten."""
        with self._changing() as (connection, lessons):
            _require(rooms, {*ROOM_NAMES, *lessons.rooms})
            connection.execute("DELETE FROM beacons WHERE kind = ? AND identifier = ?", beacon)
            connection.executemany("REPLACE INTO beacons VALUES (?, ?, ?)", [(*beacon, r) for r in rooms])

    def choose_rfid_port(self, port: str | None) -> None:
        """The serial port to listen on: see `beacons.rfid.serial_ports`."""
        with self._changing() as (connection, _):
            connection.execute("DELETE FROM rfid_reader")
            if port:
                connection.execute("INSERT INTO rfid_reader VALUES (?)", [port])

    def remember_presenter(self, appearance: Appearance | None) -> None:
        """It comes back as `lessons.presenter`. `None` forgets it."""
        vectors = database.encode_appearance(appearance) if appearance else {}
        if not all(vector.size and np.isfinite(vector).all() for vector in vectors.values()):
            raise TeachingError("The presenter has not been seen clearly yet. Try again in a moment.")
        with self._changing() as (connection, _):
            connection.execute("DELETE FROM presenter")
            if vectors:
                connection.execute("INSERT INTO presenter VALUES (?)", [database.pack(vectors)])

    def forget(self, name: str) -> None:
        """Erase a thing, or a room and its beacons, from the file. Profiles that name it are not changed."""
        with self._changing() as (connection, _):
            connection.execute("DELETE FROM things WHERE name = ?", [name])
            connection.execute("DELETE FROM rooms WHERE name = ?", [name])
            connection.execute("DELETE FROM beacons WHERE room = ?", [name])

    def forget_everything(self) -> None:
        with self._changing() as (connection, _):
            database.erase(connection)

    @contextmanager
    def _changing(self) -> Iterator[tuple[Connection, Lessons]]:
        with database.transaction(self.path) as opened:
            yield opened
        self._read = (object(), Lessons())  # two saves can fall within one tick of the file system's clock


def _lines(names: Collection[str]) -> str:
    return "\n".join(sorted(names))


def _require(rooms: Collection[str], known: Collection[str]) -> None:
    for room in rooms:
        if room not in known:
            raise TeachingError(f"{room!r} is not a room that can be chosen here.")

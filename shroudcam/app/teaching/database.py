"""The library's SQLite file: its schema, and transactions that never touch a file they cannot read."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from safetensors import numpy as tensors

from shroudcam.app.storage import StoredFileError, locked, write_atomically
from shroudcam.app.teaching.lessons import Beacon, BeaconKind, Lessons, Room, Thing, Vectors
from shroudcam.filters.appearance import Appearance

VERSION = 1
# Change the key whenever the embedding changes: a presenter stored under another key is matched by colours.
PRESENTER_EMBEDDING_KEY = "head_embedding_1"
_PRESENTER_HISTOGRAMS_KEY = "appearance"
_APPLICATION_ID = int.from_bytes(b"Shrd")
_TABLES = {
    "things": "name TEXT PRIMARY KEY, by_words INTEGER NOT NULL, vectors BLOB NOT NULL",
    "rooms": "name TEXT PRIMARY KEY, by_words INTEGER NOT NULL, vectors BLOB NOT NULL, "
    "kinds TEXT NOT NULL, kinds_chosen INTEGER NOT NULL",
    "beacons": "kind TEXT, identifier TEXT, room TEXT, PRIMARY KEY (kind, identifier, room)",
    "presenter": "vectors BLOB NOT NULL",
    "rfid_reader": "port TEXT NOT NULL",
}


def pack(vectors: Vectors) -> bytes:
    return tensors.save({key: np.ascontiguousarray(value) for key, value in vectors.items()})


def encode_appearance(appearance: Appearance) -> Vectors:
    vectors = {
        _PRESENTER_HISTOGRAMS_KEY: appearance.histograms,
        PRESENTER_EMBEDDING_KEY: appearance.embedding,
    }
    return {key: vector.astype(np.float32) for key, vector in vectors.items() if vector is not None}


def _decode_appearance(vectors: Vectors) -> Appearance:
    return Appearance(vectors[_PRESENTER_HISTOGRAMS_KEY], vectors.get(PRESENTER_EMBEDDING_KEY))


def read(path: Path) -> Lessons:
    with _connected(path, "read") as connection:
        connection.execute("BEGIN")
        return _lessons(path, connection)


@contextmanager
def transaction(path: Path) -> Iterator[tuple[sqlite3.Connection, Lessons]]:
    """All of the changes are saved, or none. It also gives what the file held before them."""
    _create_if_missing(path)
    with _connected(path, "saved") as connection:
        connection.execute("PRAGMA secure_delete = ON")  # or forgotten rows would linger in free pages
        connection.execute("BEGIN IMMEDIATE")
        yield connection, _lessons(path, connection)
        connection.execute("UPDATE seal SET checksum = ?", [_checksum(connection)])
        connection.execute("COMMIT")


def erase(connection: sqlite3.Connection) -> None:
    for table in _TABLES:
        connection.execute(f"DELETE FROM {table}")


@contextmanager
def _connected(path: Path, action: str) -> Iterator[sqlite3.Connection]:
    try:
        # Even a reader needs to write, to roll back what a killed process left half done.
        address = f"{path.absolute().as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as connection:
            yield connection
    except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:  # damage can raise any of these
        raise StoredFileError(path, f"It could not be {action} ({error}).") from error


def _create_if_missing(path: Path) -> None:
    """The file appears whole, so an empty one is known to be cut off."""
    if path.exists():
        return
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {VERSION}")
        for table, columns in {**_TABLES, "seal": "checksum INTEGER NOT NULL"}.items():
            connection.execute(f"CREATE TABLE {table} ({columns})")
        connection.execute("INSERT INTO seal VALUES (?)", [_checksum(connection)])
        content = connection.serialize()
    with locked(path):
        if not path.exists():
            write_atomically(path, content)


def _checksum(connection: sqlite3.Connection) -> int:
    """SQLite checks its structure but not the values, and an altered embedding would just find nothing."""
    checksum = 0
    for table in _TABLES:
        for row in connection.execute(f"SELECT * FROM {table} ORDER BY rowid"):
            for value in row:
                checksum = zlib.crc32(value if isinstance(value, bytes) else str(value).encode(), checksum)
    return checksum


def _lessons(path: Path, connection: sqlite3.Connection) -> Lessons:
    query = connection.execute
    if query("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise StoredFileError(path, "It is cut off, or it is not Shroudcam's library.")
    if (version := query("PRAGMA user_version").fetchone()[0]) > VERSION:
        raise StoredFileError(path, f"A newer Shroudcam wrote it (format {version}). Update Shroudcam.")
    is_sound = query("PRAGMA integrity_check").fetchall() == [("ok",)]
    if not is_sound or query("SELECT checksum FROM seal").fetchall() != [(_checksum(connection),)]:
        raise StoredFileError(path, "It is damaged. Restore a backup, or start afresh and teach again.")
    beacons: dict[Beacon, frozenset[str]] = {}
    for kind, identifier, room in query("SELECT * FROM beacons"):
        beacon = Beacon(BeaconKind(kind), identifier)
        beacons[beacon] = beacons.get(beacon, frozenset()) | {room}
    return Lessons(
        things={
            name: Thing(name, bool(by_words), tensors.load(vectors))
            for name, by_words, vectors in query("SELECT * FROM things ORDER BY name")
        },
        rooms={
            name: Room(
                name, bool(by_words), tensors.load(vectors), frozenset(kinds.splitlines()), bool(chosen)
            )
            for name, by_words, vectors, kinds, chosen in query("SELECT * FROM rooms ORDER BY name")
        },
        beacons=beacons,
        presenter=next(
            (_decode_appearance(tensors.load(row[0])) for row in query("SELECT * FROM presenter")), None
        ),
        rfid_port=next((row[0] for row in query("SELECT * FROM rfid_reader")), None),
    )

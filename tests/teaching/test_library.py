import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from shroudcam.app.storage import StoredFileError, set_aside
from shroudcam.app.teaching.lessons import Beacon, BeaconKind, TeachingError
from shroudcam.app.teaching.library import Library
from shroudcam.app.teaching.names import usable_name
from shroudcam.filters.appearance import Appearance

TAG = Beacon(BeaconKind.RFID, "0A00B1C2D3")
KILLED_WHILE_SAVING = """
import os, pathlib, sys
from shroudcam.app.teaching import database
with database.transaction(pathlib.Path(sys.argv[1])) as (connection, _):
    connection.execute("PRAGMA cache_size = 1")  # so that the change reaches the file
    database.erase(connection)
    connection.execute("INSERT INTO presenter VALUES (randomblob(500000))")
    os._exit(0)
"""


def test_reading_creates_nothing(library):
    assert not library.lessons.things
    assert library.lessons.problem is None
    assert not library.path.parent.exists()


def test_another_process_sees_each_change(filled):
    other = Library(filled.path)
    assert other.lessons is other.lessons
    appearance = Appearance(np.arange(6, dtype=np.float32).reshape(2, 3), np.float32([0.6, 0.8]))
    filled.remember_presenter(appearance)
    filled.assign_beacon(TAG, ["guest room", "office"])
    filled.choose_kinds("guest room", [])
    lessons = other.lessons
    np.testing.assert_array_equal(lessons.presenter.histograms, appearance.histograms)
    np.testing.assert_array_equal(lessons.presenter.embedding, appearance.embedding)
    assert lessons.beacons == {TAG: {"guest room", "office"}}
    assert (lessons.rooms["guest room"].kinds, lessons.rooms["guest room"].kinds_chosen) == (set(), True)
    assert lessons.rooms["Anna's room"].kinds == {"bedroom"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_only_the_owner_can_read_it(filled):
    for path in (filled.path.parent, *filled.path.parent.iterdir()):
        assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("everything", [False, True])
def test_forgetting_leaves_no_trace_in_the_folder(filled, everything):
    filled.assign_beacon(TAG, ["guest room"])
    filled.remember_presenter(Appearance(np.linspace(1, 2, 16), np.linspace(3, 4, 16)))
    lessons = filled.lessons
    rows = [
        *lessons.things["diploma"].vectors["parts"],
        lessons.presenter.histograms,
        lessons.presenter.embedding,
    ]
    traces = [b"diploma", b"guest room", TAG.identifier.encode(), *(row[:4].tobytes() for row in rows)]
    assert sum(trace in filled.path.read_bytes() for trace in traces) > 30
    if everything:
        filled.forget_everything()
    else:
        filled.forget("diploma")
        filled.forget("guest room")
        filled.remember_presenter(None)
    left = b"".join(path.read_bytes() for path in filled.path.parent.iterdir())
    assert not [trace for trace in traces if trace in left]
    assert list(filled.lessons.rooms) == ([] if everything else ["Anna's room"])


def newer(content):
    return content[:60] + (2).to_bytes(4) + content[64:]


def one_bit_off(content):
    at = content.index(np.random.default_rng(0).random(4, np.float32).tobytes())
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (newer, "newer Shroudcam"),
        (one_bit_off, "damaged"),
        (lambda content: content.replace(b"diploma", b"diplomb"), "damaged"),
        (lambda content: content[: len(content) // 2], "malformed"),
        (lambda content: b"", "cut off"),
        (lambda content: b"hide = []\n" * 50, "not a database"),
    ],
)
def test_an_unreadable_file_is_reported_and_kept(filled, spoil, said):
    content = spoil(filled.path.read_bytes())
    filled.path.write_bytes(content)
    library = Library(filled.path)
    assert said in str(library.lessons.problem)
    for change in (library.forget_everything, lambda: library.remember_presenter(Appearance(np.ones(3)))):
        with pytest.raises(StoredFileError, match=said):
            change()
    assert library.path.read_bytes() == content
    assert set_aside(library.path).read_bytes() == content
    assert library.lessons.problem is None


def test_a_kill_during_a_save_loses_nothing(filled):
    before = filled.path.read_bytes()
    subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, filled.path], check=True)
    assert filled.path.read_bytes() != before
    assert list(Library(filled.path).lessons.things) == ["diploma"]


def test_version_1_stays_readable(tmp_path):
    path = Path(shutil.copy(Path(__file__).parent / "fixtures" / "library-v1.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
    lessons = Library(path).lessons
    assert {name: thing.by_words for name, thing in lessons.things.items()} == {
        "coffee cup": True,
        "portrait": False,
    }
    assert {name: room.by_words for name, room in lessons.rooms.items()} == {"den": False, "garage": True}
    assert lessons.beacons == {TAG: {"den"}}
    assert (lessons.rfid_port, lessons.presenter.histograms.tolist()) == ("COM3", [[0, 1], [2, 3]])
    assert lessons.presenter.embedding is None


def test_what_makes_no_sense_is_refused(filled):
    with pytest.raises(TeachingError, match="attic"):
        filled.assign_beacon(TAG, ["attic"])
    with pytest.raises(TeachingError, match="guest room"):
        filled.choose_kinds("Anna's room", ["guest room"])
    with pytest.raises(TeachingError, match="presenter"):
        filled.remember_presenter(Appearance(np.ones(2), np.array([np.nan])))


@pytest.mark.parametrize(
    "typed", ["", " - ", "CUP", "Wine_Glass", "screens", "cafe", "none", "a,b", "a\0", "x" * 61, "DEN"]
)
def test_unusable_names(typed):
    with pytest.raises(TeachingError):
        usable_name(typed, own=[], others=["den"])


@pytest.mark.parametrize(
    ("typed", "name"), [(" my\tcup ", "my cup"), ("DIPLOMA", "diploma"), ("卒業証書", "卒業証書")]
)
def test_usable_names(typed, name):
    assert usable_name(typed, own=["diploma"], others=[]) == name

import numpy as np
import pytest

from shroudcam.app.teaching.lessons import Room, Thing
from shroudcam.app.teaching.library import Library


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "home" / "library.sqlite")


@pytest.fixture
def filled(library):
    rng = np.random.default_rng(0)
    library.keep_thing(Thing("diploma", False, {"parts": rng.random((32, 384), np.float32)}))
    for name in ("Anna's room", "guest room"):
        library.keep_room(Room(name, False, {"views": rng.random(64, np.float32)}, frozenset({"bedroom"})))
    return library

"""What the library holds, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from numpy.typing import NDArray

from shroudcam.app.storage import StoredFileError
from shroudcam.filters.appearance import Appearance
from shroudcam.values import ShroudcamError

type Vectors = Mapping[str, NDArray[Any]]  # embeddings, each under a key that names its model


class TeachingError(ShroudcamError):
    """The name, the box or the frames cannot be used. Nothing was stored."""


class BeaconKind(StrEnum):
    RFID = "rfid"
    BLUETOOTH = "bluetooth"
    WIFI = "wifi"


class Beacon(NamedTuple):
    kind: BeaconKind
    identifier: str  # a tag's number, a Bluetooth beacon's identity or a network's name


@dataclass(frozen=True, eq=False)
class Thing:
    name: str  # also its tick, and the label of what is found
    by_words: bool
    vectors: Vectors


@dataclass(frozen=True, eq=False)
class Room:
    name: str  # also its key in a profile's rooms
    by_words: bool
    vectors: Vectors
    kinds: frozenset[str] = frozenset()  # built-in rooms whose rules hold here too
    kinds_chosen: bool = False  # the user said so, which overrules what the room looks like


@dataclass(frozen=True, eq=False)
class Lessons:
    """The library at one moment. It is the same object until something changes."""

    things: Mapping[str, Thing] = field(default_factory=dict)
    rooms: Mapping[str, Room] = field(default_factory=dict)
    beacons: Mapping[Beacon, frozenset[str]] = field(default_factory=dict)  # the rooms that each stands for
    presenter: Appearance | None = None
    rfid_port: str | None = None
    problem: StoredFileError | None = None  # the file cannot be read, so the rest is empty: cover the room

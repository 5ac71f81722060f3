"""Which segmenter and which room recogniser to use: a built-in one by name, or a file.

Only those who choose a file, or Detectron2, wait for its module to be imported.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from os import PathLike, fspath, sep
from pathlib import Path
from typing import Any, Self

from pydantic import PrivateAttr, ValidationInfo, field_validator

from shroudcam.app.storage import Table, stamp_of
from shroudcam.app.ticks import NOTHING, UnknownNameError, squeeze
from shroudcam.filters.rules import GROUPS
from shroudcam.models.class_names import names_file
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.errors import ModelError
from shroudcam.models.protocols import RoomRecogniser, Segmenter
from shroudcam.models.room_names import ROOM_NAMES
from shroudcam.models.rooms import SiglipRooms
from shroudcam.models.store import ModelStore
from shroudcam.values import NO_ROOM

DETR, DETECTRON2, SIGLIP = "detr", "detectron2", "siglip"
ONNX = ".onnx"
_HOME = ("~/", f"~{sep}")

type Typed = str | PathLike[str]


@dataclass(frozen=True)
class Offer:
    """What may be chosen for one job."""

    built_in: tuple[str, ...]
    endings: tuple[str, ...]

    def parse(self, typed: Any) -> str:
        if not isinstance(typed, str | PathLike):
            raise UnknownNameError(f"Give a model's name or a file's path, not {typed!r}.")
        text: str = fspath(typed).strip()
        if squeeze(text) in self.built_in:
            return squeeze(text)
        if Path(text).suffix.lower() not in self.endings:
            names, endings = ", ".join(self.built_in), ", ".join(self.endings)
            raise UnknownNameError(f"{text!r} is not {names} or a model file ({endings}).")
        return text

    def from_here(self, typed: Typed) -> str:
        """For a flag or an argument, where a path starts from the working folder."""
        text = self.parse(typed)
        return text if text in self.built_in or text.startswith(_HOME) else str(Path(text).absolute())

    def stored(self, typed: Any) -> str:
        text = self.parse(typed)
        if text not in self.built_in and not (text.startswith(_HOME) or Path(text).is_absolute()):
            raise ValueError(f"Give the model's full path, not {text!r}.")
        return text


SEGMENTERS = Offer((DETR, DETECTRON2), (ONNX, ".pth", ".pt", ".pkl"))
ROOM_RECOGNISERS = Offer((SIGLIP,), (ONNX,))


@dataclass(frozen=True)
class Contents:
    """What a model knew when it was chosen. Once its file is replaced, it reads as another model."""

    names: tuple[str, ...] = ()
    path: Path | None = None
    stamp: object = None
    problem: str | None = None

    def require(self) -> None:
        if self.problem:
            raise ModelError(self.problem)

    def confirm(self, names: Collection[str]) -> None:
        if lost := set(self.names).difference(names):
            raise ModelError(f"{self.path} has changed, and no longer knows {min(lost)!r}. Choose it again.")


class ModelChoice(Table):
    """A profile's `[models]`. A file that cannot be used is no reason not to open it: see `require`."""

    segmenter: str = DETR
    rooms: str = SIGLIP
    _things: Contents = PrivateAttr()
    _rooms: Contents = PrivateAttr()

    @field_validator("segmenter", "rooms", mode="before")
    @classmethod
    def _parse(cls, typed: Any, info: ValidationInfo) -> str:
        return (ROOM_RECOGNISERS if info.field_name == "rooms" else SEGMENTERS).stored(typed)

    def model_post_init(self, _: Any) -> None:
        self._things = (
            Contents(COCO_LABELS) if self.segmenter == DETR else _look(self.segmenter, _read_segmenter)
        )
        self._rooms = Contents(ROOM_NAMES) if self.rooms == SIGLIP else _look(self.rooms, _read_rooms)

    @property
    def labels(self) -> tuple[str, ...]:
        """The chosen segmenter's own, which may lack COCO's."""
        return self._things.names

    @property
    def room_names(self) -> tuple[str, ...]:
        """Those that a profile can have rules for."""
        return tuple(room for room in self._rooms.names if room != NO_ROOM)

    @property
    def problem(self) -> str | None:
        return self._things.problem or self._rooms.problem

    def require(self) -> None:
        """Raises ModelError if a chosen file is missing, or is not such a model."""
        self._things.require()
        self._rooms.require()

    def choosing(self, segmenter: Typed | None = None, rooms: Typed | None = None) -> Self:
        """Raises ValueError for what is no choice at all, and ModelError for a file that cannot be used."""
        choice = self.changed(
            segmenter=self.segmenter if segmenter is None else SEGMENTERS.from_here(segmenter),
            rooms=self.rooms if rooms is None else ROOM_RECOGNISERS.from_here(rooms),
        )
        if segmenter is not None:
            choice._things.require()
        if rooms is not None:
            choice._rooms.require()
        return choice

    def without_home(self) -> Self:
        """For passing on: a full path tells the user's name."""
        return self.changed(**{job: _from_home(chosen) for job, chosen in self})

    def load_segmenter(self, store: ModelStore, *, threads: int = 1) -> Segmenter:
        self._things.require()
        path = self._things.path
        segmenter: Segmenter
        if self.segmenter == DETR:
            return DetrSegmenter(store, threads=threads)
        if path and path.suffix.lower() == ONNX:
            from shroudcam.models.rfdetr import RfDetrSegmenter

            segmenter = RfDetrSegmenter(path, threads=threads)
        else:
            from shroudcam.models.detectron2_segmenter import Detectron2Segmenter

            segmenter = Detectron2Segmenter(path, store, threads=threads)
        self._things.confirm(segmenter.labels)
        return segmenter

    def load_rooms(self, store: ModelStore, *, threads: int = 1) -> RoomRecogniser:
        self._rooms.require()
        if self._rooms.path is None:
            return SiglipRooms(store, threads=threads)
        from shroudcam.models.onnx_rooms import OnnxRooms

        recogniser = OnnxRooms(self._rooms.path, threads=threads)
        self._rooms.confirm(recogniser.rooms)
        return recogniser


def _look(chosen: str, read: Callable[[str], Contents]) -> Contents:
    try:
        return read(chosen)
    except OSError as error:
        remedy = "Put it back, or choose another model."
        return Contents(problem=f"The model {chosen} cannot be read ({error.strerror}). {remedy}")
    except ModelError as error:
        return Contents(problem=str(error))


def _file(chosen: str, names_of: Callable[[Path], tuple[str, ...]]) -> Contents:
    path = Path(chosen).expanduser()
    facts = path.stat()  # first, so that a file replaced meanwhile is noticed next time
    stamp = facts.st_mtime_ns, facts.st_size, stamp_of(names_file(path))
    return Contents(names_of(path), path, stamp)


def _read_segmenter(chosen: str) -> Contents:
    if chosen.lower().endswith(ONNX):
        from shroudcam.models import rfdetr

        contents = _file(chosen, rfdetr.labels_of)
    else:
        from shroudcam.models import detectron2_segmenter

        contents = (
            Contents(COCO_LABELS) if chosen == DETECTRON2 else _file(chosen, detectron2_segmenter.labels_of)
        )
        detectron2_segmenter.require_detectron2()
    for label in contents.names:
        if squeeze(label) in (*GROUPS, NOTHING):  # ticking it would hide something else
            raise ModelError(f"{chosen} has a class {label!r}, and that name is built in. Rename the class.")
    return contents


def _read_rooms(chosen: str) -> Contents:
    from shroudcam.models import onnx_rooms

    return _file(chosen, onnx_rooms.rooms_of)


def _from_home(chosen: str) -> str:
    path = Path(chosen)
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else chosen


BUILT_IN_MODELS = ModelChoice()

"""A profile: what to hide everywhere and in each room, and how."""

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PlainSerializer, ValidationInfo, field_validator, model_validator

from shroudcam.app.arguments import require_path
from shroudcam.app.lineup import Lineup
from shroudcam.app.model_choice import BUILT_IN_MODELS, ModelChoice, Typed
from shroudcam.app.storage import Document, Table, stamp_of
from shroudcam.app.ticks import (
    BUILT_IN_NAMES,
    TICKS,
    UnknownNameError,
    is_known,
    match_name,
    parse_room,
    parse_ticks,
    parse_withheld,
    split_names,
    squeeze,
)
from shroudcam.app.validation import translate_validation_errors
from shroudcam.filters.rules import BYSTANDERS, SCREENS, SITUATIONS, WHOLE_ROOM, OnPhoto, Rules
from shroudcam.filters.situations import ON_BY_DEFAULT
from shroudcam.media.photo import read_photo
from shroudcam.models.room_names import ROOM_NAMES
from shroudcam.values import Box, Image, ShroudcamError, Style


def _trusted(typed: Iterable[str], info: ValidationInfo, *, things: bool, rooms: bool) -> list[str]:
    """The names that need no looking up: the chosen models' own, and those that passed before."""
    models: ModelChoice = info.data.get("models") or BUILT_IN_MODELS
    if models.problem:
        # Nothing is shown until the file is back, and the profile must open for another to be chosen.
        built_in = set(map(squeeze, BUILT_IN_NAMES))
        return [name for text in typed for name in split_names(text) if squeeze(name) not in built_in]
    before = info.context if info.context and info.context.model_choice == models else None
    names = [*models.labels, *(before.all_ticks if before else ())] if things else []
    names += [*models.room_names, *(before.rooms if before else ())] if rooms else []
    return [*names, *before.withhold] if before and things and rooms else names


def _ticks(names: Iterable[str], info: ValidationInfo) -> frozenset[str]:
    return parse_ticks(names, _trusted(names, info, things=True, rooms=False))


def _withheld(names: Iterable[str], info: ValidationInfo) -> frozenset[str]:
    return parse_withheld(names, _trusted(names, info, things=True, rooms=True))


def _situations(names: Iterable[str]) -> frozenset[str]:
    return frozenset(
        match_name(name, SITUATIONS, "a situation") for text in names for name in split_names(text)
    )


Situations = Annotated[frozenset[str], AfterValidator(_situations), PlainSerializer(sorted)]
Withheld = Annotated[frozenset[str], AfterValidator(_withheld), PlainSerializer(sorted)]
Ticks = Annotated[frozenset[str], AfterValidator(_ticks), PlainSerializer(sorted)]
Score = Annotated[float, Field(gt=0, lt=1)]


class Zone(Table):
    """A place that is always hidden or always live, in shares of the frame."""

    x: float = Field(ge=0, lt=1)
    y: float = Field(ge=0, lt=1)
    width: float = Field(gt=0, le=1)
    height: float = Field(gt=0, le=1)

    @classmethod
    def around(cls, box: Box) -> Self | None:
        """The part of `box` that lies in the frame, if any does."""
        x0, y0, x1, y1 = (round(min(max(edge, 0.0), 1.0), 4) for edge in box)
        width, height = round(x1 - x0, 4), round(y1 - y0, 4)
        return cls(x=x0, y=y0, width=width, height=height) if width > 0 and height > 0 else None

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, min(self.x + self.width, 1.0), min(self.y + self.height, 1.0))


class Thresholds(Table):
    basic: Score = Rules.basic_score
    optimal: Score = Rules.optimal_score

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.basic > self.optimal:
            raise ValueError(f"basic ({self.basic}) must not be above optimal ({self.optimal}).")
        return self


class Profile(Document):
    models: ModelChoice | None = None  # first, since it decides which names the rest may use
    hide: Ticks  # required: a file that lost this line must not pass for one that hides nothing
    style: Style = Style.BLUR
    backdrop: Path | None = None
    rooms: Mapping[str, Ticks] = Field(default_factory=dict)
    zones: tuple[Zone, ...] = ()
    live_zones: tuple[Zone, ...] = ()
    withhold: Withheld = frozenset()  # photos that show one of these rooms or objects are left out
    look_away: Situations = ON_BY_DEFAULT
    on_photo: OnPhoto = OnPhoto.OFF
    thresholds: Thresholds | None = None  # left out, the profile follows the measured defaults

    @field_validator("style", mode="before")
    @classmethod
    def _match_style(cls, style: Any) -> str:
        return match_name(str(style), [item.value for item in Style], "a style")

    @field_validator("on_photo", mode="before")
    @classmethod
    def _match_on_photo(cls, choice: Any) -> str:
        return match_name(str(choice), [item.value for item in OnPhoto], "a response to a photo")

    @field_validator("backdrop")
    @classmethod
    def _require_full_path(cls, backdrop: Path | None) -> Path | None:
        # `Path.expanduser` raises RuntimeError for an unknown user name.
        if backdrop is not None and not os.path.isabs(os.path.expanduser(backdrop)):  # noqa: PTH111, PTH117
            raise ValueError(f"Give the picture's full path, not {str(backdrop)!r}.")
        return backdrop

    @field_validator("rooms")
    @classmethod
    def _match_rooms(
        cls, rooms: Mapping[str, frozenset[str]], info: ValidationInfo
    ) -> Mapping[str, frozenset[str]]:
        trusted = _trusted(rooms, info, things=False, rooms=True)
        matched = {parse_room(name, trusted): ticks for name, ticks in rooms.items()}
        if len(matched) < len(rooms):
            raise ValueError("A room is given twice, in different spellings.")
        return {name: ticks for name, ticks in matched.items() if ticks}

    def changed(self, **values: Any) -> Self:
        """Raises InvalidValueError, whose message the API and the command line show as it is."""
        with translate_validation_errors():
            return super().changed(**values)

    @property
    def all_ticks(self) -> frozenset[str]:
        return self.hide.union(*self.rooms.values())

    @property
    def model_choice(self) -> ModelChoice:
        return self.models or BUILT_IN_MODELS

    @property
    def lineup(self) -> Lineup:
        """The models that these rules need."""
        choice = self.model_choice
        unknown = {*self.rooms, *self.withhold}.intersection(ROOM_NAMES).difference(choice.room_names)
        return Lineup(choice, lacks_rooms=bool(unknown))

    def with_models(self, segmenter: Typed | None = None, rooms: Typed | None = None) -> Self:
        """Each is a built-in model's name or a file, or `None` to keep the present one.

        Raises ShroudcamError for a file that cannot be used, and ValueError if a rule would be left unserved.
        """
        require_path("segmenter", segmenter, optional=True)
        require_path("rooms", rooms, optional=True)
        return self.using(self.model_choice.choosing(segmenter, rooms))

    def using(self, choice: ModelChoice) -> Self:
        if lost := self.names_unknown_to(choice):
            names = ", ".join(map(repr, sorted(lost)))
            raise UnknownNameError(f"The profile has rules for {names}, which those models do not know.")
        return self.changed(models=None if choice == BUILT_IN_MODELS else choice)

    def names_unknown_to(self, choice: ModelChoice) -> frozenset[str]:
        """Those that only the present models give a meaning to."""
        if choice.problem:
            return frozenset()
        known = (*TICKS, *ROOM_NAMES, *choice.labels, *choice.room_names)
        return frozenset(
            name for name in {*self.all_ticks, *self.rooms, *self.withhold} if not is_known(name, known)
        )

    def without(self, names: frozenset[str]) -> Self:
        rooms = {room: ticks - names for room, ticks in self.rooms.items() if room not in names}
        return self.changed(hide=self.hide - names, rooms=rooms, withhold=self.withhold - names)

    def ticks(self, room: str | None) -> frozenset[str]:
        """A room's own ticks, or with `None` those that hold everywhere."""
        return self.hide if room is None else self.rooms.get(room, frozenset())

    def with_tick(self, tick: str, hidden: bool, room: str | None = None) -> Self:
        ticks = self.ticks(room) | {tick} if hidden else self.ticks(room) - {tick}
        return self.changed(hide=ticks) if room is None else self.changed(rooms={**self.rooms, room: ticks})

    def rules(self) -> Rules:
        """Decode the backdrop, which can be slow, and build the rules."""
        return self.build_rules(None if self.backdrop is None else read_backdrop(self.backdrop))

    def build_rules(self, backdrop_bgr: Image | None) -> Rules:
        thresholds = self.thresholds or Thresholds()
        return Rules(
            everywhere=self.hide,
            by_room=self.rooms,
            style=self.style,
            zones=tuple(zone.box for zone in self.zones),
            live_zones=tuple(zone.box for zone in self.live_zones),
            backdrop_bgr=backdrop_bgr,
            basic_score=thresholds.basic,
            optimal_score=thresholds.optimal,
            situations=self.look_away,
            on_photo=self.on_photo,
        )


def read_backdrop(path: Path) -> Image:
    return _decode_backdrop(path.expanduser(), stamp_of(path.expanduser()))


@lru_cache(maxsize=1)  # the live filter and the window's file jobs use the same image
def _decode_backdrop(path: Path, _file_signature: object) -> Image:
    try:
        return read_photo(path).image_bgr
    except ShroudcamError as error:
        raise ShroudcamError(f"The backdrop cannot be used. {error}") from error


DEFAULT_PROFILE = Profile(
    hide=frozenset({BYSTANDERS, SCREENS}),
    rooms={"bathroom": frozenset({WHOLE_ROOM}), "bedroom": frozenset({"bed"})},
)

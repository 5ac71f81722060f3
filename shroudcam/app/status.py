"""What the live engine is told to do, and what it reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Self

from shroudcam.filters.appearance import Appearance
from shroudcam.filters.checks import Sighting
from shroudcam.filters.pipeline import Pipeline
from shroudcam.filters.rules import Rules
from shroudcam.models import accelerator
from shroudcam.values import Box, Image

__all__ = ["Early", "Insight", "Mode", "Sighting", "State", "Status"]


class Mode(Enum):
    PROTECTED = auto()
    COVERED = auto()
    UNPROTECTED = auto()


class Early(Enum):
    """Who gets the presenter on a hidden room, unchecked, while the detector is still on its way."""

    NOBODY = auto()
    USER = auto()
    CALL = auto()


class State(Enum):
    STARTING = auto()
    LIVE = auto()
    COVERED = auto()
    LOOKING_AWAY = auto()  # from a private moment, until the user confirms
    UNPROTECTED = auto()
    UNCHECKED = auto()  # see Early.CALL
    FAULT = auto()
    CAMERA_OFF = auto()
    IDLE = auto()

    @property
    def shows_camera(self) -> bool:
        return self in (State.LIVE, State.UNPROTECTED, State.UNCHECKED)


@dataclass(frozen=True, eq=False)
class Insight:
    """What the pipeline knows that changes slowly. It is read a few times a second, not on every frame."""

    drawn_zones: tuple[Box, ...] = ()  # those in the rules, hidden and then live
    zones: tuple[Box, ...] = ()  # where they are now
    live_zones: tuple[Box, ...] = ()
    zones_lost: bool = False
    presenter_unsure: bool = False
    has_guests: bool = False
    appearance: Appearance | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    rooms_problem: str | None = None  # why every room's rules apply
    looking_away: str | None = None
    covers_presenter: bool = False

    @classmethod
    def into(cls, pipeline: Pipeline, rules: Rules, rooms_problem: str | None) -> Self:
        return cls(
            rules.zones + rules.live_zones,
            pipeline.zones_in_view,
            pipeline.live_zones_in_view,
            pipeline.zones_lost,
            pipeline.presenter_unsure,
            pipeline.has_guests,
            pipeline.presenter_appearance,
            pipeline.scores,
            rooms_problem,
            pipeline.looking_away,
            pipeline.covers_presenter,
        )


@dataclass(frozen=True, eq=False)
class Status:
    image_bgr: Image  # exactly what the call gets
    state: State
    source_bgr: Image | None = None
    early_bgr: Image | None = None  # see Early.USER
    problem: str | None = None  # why the call gets a slate
    output_name: str | None = None
    output_problem: str | None = None
    room: str | None = None
    room_score: float = 0.0
    fps: float = 0.0
    sightings: tuple[Sighting, ...] = ()
    insight: Insight = Insight()
    provider: str = field(default_factory=accelerator.provider)  # what the models really run on
    gpu_problem: str | None = field(default_factory=accelerator.problem)

"""The plain values that every package shares."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs lose the dtype, so these names carry it.
type Image = NDArray[Any]  # uint8, height × width × 3, blue first
type Mask = NDArray[Any]  # uint8, height × width, 0 to 255
type Embedding = NDArray[Any]  # float32, a unit vector
type Matte = Callable[[Image], Mask]  # outlines whoever is near the camera

# The room class of a wall, a door or a slide. No rule can name it, so only the rules for everywhere apply.
NO_ROOM = "no recognisable room"


class ShroudcamError(Exception):
    """A failure whose message names the cause and the remedy, fit to show to the user."""


def explain(error: BaseException) -> str:
    """Any failure in words for the user."""
    return str(error) if isinstance(error, ShroudcamError) else f"Unexpected {type(error).__name__}: {error}"


class Style(StrEnum):
    BLUR = "blur"
    ERASE = "erase"
    SOLID = "solid"
    GAUSSIAN = "gaussian"
    PIXELATE = "pixelate"


class Size(NamedTuple):
    width: int
    height: int


def size_of(image: Image) -> Size:
    return Size(image.shape[1], image.shape[0])


class Box(NamedTuple):
    """A rectangle in shares of the frame."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    def shared_area(self, other: Box) -> float:
        return Box(
            *map(max, self[:2], other[:2], strict=True), *map(min, self[2:], other[2:], strict=False)
        ).area

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        both = self.shared_area(other)
        return both / max(self.area + other.area - both, 1e-9)

    def joined(self, other: Box) -> Box:
        return Box(*map(min, self[:2], other[:2], strict=True), *map(max, self[2:], other[2:], strict=False))

    def padded(self, across: float, down: float) -> Box:
        """On every side, as far as the frame reaches."""
        x0, y0, x1, y1 = self
        return Box(max(x0 - across, 0), max(y0 - down, 0), min(x1 + across, 1), min(y1 + down, 1))

    def grown(self, share: float) -> Box:
        """Padded by that share of its own size."""
        return self.padded(share * self.width, share * self.height)

    def clipped(self) -> Box:
        return self.padded(0, 0)

    def placed(self, crop: Box) -> Box:
        """From shares of a crop to shares of the whole frame."""
        x, y, width, height = crop.x0, crop.y0, crop.width, crop.height
        return Box(x + self.x0 * width, y + self.y0 * height, x + self.x1 * width, y + self.y1 * height)

    def cut_from(self, image: Image) -> Image:
        """A view of at least one pixel."""
        (x0, y0, x1, y1), (width, height) = self.clipped(), size_of(image)
        top, left = min(round(y0 * height), height - 1), min(round(x0 * width), width - 1)
        return image[top : max(round(y1 * height), top + 1), left : max(round(x1 * width), left + 1)]


WHOLE_FRAME = Box(0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Frame:
    image_bgr: Image
    time_s: float


@dataclass(frozen=True, eq=False)
class Instance:
    """One thing that a detector found, of whatever kind."""

    scores: Mapping[str, float]  # every label that it might have
    box: Box
    mask: Mask  # how likely each place in `mask_box` belongs to it, at any resolution
    mask_box: Box  # may reach past the frame
    embedding: Embedding | None = field(default=None, kw_only=True)  # of a person's head, with a visible face

    @classmethod
    def boxed(cls, label: str, score: float, box: Box) -> Self:
        """For a detector that gives no outline: it fills its box."""
        return cls({label: score}, box, np.full((1, 1), 255, np.uint8), box)

    @property
    def label(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def score(self) -> float:
        return self.scores[self.label]

    def score_as(self, labels: Iterable[str]) -> float:
        """A detector torn between a tv and a laptop is still sure of a screen."""
        return sum(self.scores.get(label, 0.0) for label in labels)

    def placed(self, crop: Box) -> Self:
        """Found in a crop, and now in shares of the whole frame."""
        return replace(self, box=self.box.placed(crop), mask_box=self.mask_box.placed(crop))

"""The photos that the tattoo head learns from and is measured on, split by subject."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from shroudcam.values import Image, Mask
from training.files import read

type Split = Literal["train", "validation", "test"]

# HGR numbers its people, and its two parts may share them. Each side gets one of the two darkest.
_BARE_SPLITS: dict[str, Split] = {
    "id02": "test",
    "id06": "test",
    "id07": "test",
    "id10": "test",
    "id03": "validation",
}


@dataclass(frozen=True, eq=False)
class Tattooed:
    name: str
    image_bgr: Image
    boxes_xyxy: list[tuple[int, ...]]  # in pixels

    @property
    def design_bgr(self) -> Image:
        x0, y0, x1, y1 = self.boxes_xyxy[0]
        return self.image_bgr[y0:y1, x0:x1]

    def mask(self) -> Mask:
        mask = np.zeros(self.image_bgr.shape[:2], np.uint8)
        for x0, y0, x1, y1 in self.boxes_xyxy:
            mask[y0:y1, x0:x1] = 255
        return mask


def split_of(subject: str) -> Split:
    share = zlib.crc32(subject.encode()) % 100
    return "test" if share < 30 else "validation" if share < 45 else "train"


def tattooed(data: Path, split: Split) -> Iterator[Tattooed]:
    for path in sorted((data / "tattoos/boxed").glob("*.jpg")):
        if split_of(path.stem.partition("_")[0]) == split:
            lines = path.with_suffix(".txt").read_text("utf-8").strip().splitlines()
            boxes = [tuple(max(round(float(number)), 0) for number in line.split()) for line in lines]
            yield Tattooed(path.stem, read(path), boxes)


def bare_arms(data: Path, split: Split) -> Iterator[tuple[Image, Mask]]:
    """Each with the mask of its skin."""
    for path in sorted((data / "tattoos/bare_skin").glob("*.jpg")):
        if _BARE_SPLITS.get(path.stem.split("_")[3], "train") == split:
            yield read(path), cv2.inRange(read(path.with_suffix(".mask.png"))[..., 0], 128, 255)


def everyday(data: Path, split: Split) -> list[Path]:
    """People at everyday things, a different person in each photo."""
    paths = sorted((data / "actions").glob("*/*.jpg"))
    return [path for path in paths if path.parent.name != "sleeping_in_bed" and split_of(path.stem) == split]


def rooms(data: Path, split: Split) -> list[Path]:
    return [path for path in sorted((data / "rooms/web").glob("*/*")) if split_of(path.stem) == split]

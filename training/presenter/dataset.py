"""The data set directory that the training steps share."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2
import numpy as np

# Values in a label map. 0 is the background.
PERSON_IDS = range(1, 50)
HELD_OBJECT_IDS = range(50, 100)
ADJACENT_OBJECT_IDS = range(100, 150)  # touches a person, and may be in front of them or behind
BACKGROUND_OBJECT_IDS = range(150, 200)
NOT_PERSON = 253  # an object or the background
UNKNOWN = 255


@dataclass
class Record:
    """One image of the data set."""

    name: str
    source: str  # calls, portraits, actions, coco or backgrounds
    aspect_ratio: float
    heads: list[list[float]] = field(default_factory=list)  # x / width, y / height, radius / height
    clip: str | None = None


class Dataset:
    """`index.json`, and a file for each record in `images`, `labels` and, if published, `masks`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def read_records(self) -> list[Record]:
        return [Record(**fields) for fields in json.loads((self.directory / "index.json").read_text())]

    def write_records(self, records: list[Record]) -> None:
        (self.directory / "index.json").write_text(json.dumps([asdict(record) for record in records]))

    def get_path(self, kind: str, name: str) -> Path:
        (self.directory / kind).mkdir(parents=True, exist_ok=True)
        return self.directory / kind / f"{name}.{'webp' if kind == 'images' else 'png'}"

    def read_image(self, record: Record) -> np.ndarray:
        """Return the BGR image at its true aspect ratio."""
        image = cv2.imread(str(self.get_path("images", record.name)))
        return cv2.resize(image, (round(len(image) * record.aspect_ratio), len(image)))

    def read_map(self, kind: str, record: Record) -> np.ndarray | None:
        path = self.get_path(kind, record.name)
        return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) if path.exists() else None

    def write_map(self, kind: str, name: str, values: np.ndarray) -> None:
        cv2.imwrite(str(self.get_path(kind, name)), values, [cv2.IMWRITE_PNG_COMPRESSION, 6])

"""The labelled data set as tensors on the training device, with tables of its people and objects."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields

import cv2
import numpy as np
import torch
from torch import Tensor

from training.presenter.dataset import (
    BACKGROUND_OBJECT_IDS,
    HELD_OBJECT_IDS,
    PERSON_IDS,
    UNKNOWN,
    Dataset,
    Record,
)

SIDE_PX = 320  # every image is stored as a square
MIN_HEAD_RADIUS_PX, MIN_OBJECT_AREA_PX = 9, 900
# The share of the samples whose presenter comes from each source.
SOURCE_RATIOS = {"calls": 0.25, "portraits": 0.2, "actions": 0.23, "coco": 0.32}
HELD_OBJECT_WEIGHT, TRUNCATED_WEIGHT = 2.0, 0.15


@dataclass
class Instances:
    """One row for each person or object. Positions and radii are in units of the image's height."""

    image_index: Tensor
    label: Tensor
    x: Tensor  # of the head's center, or the object's
    y: Tensor
    radius: Tensor
    reaches_bottom: Tensor

    def select(self, indices: Tensor) -> "Instances":  # noqa: UP037 (also runs on Python 3.12)
        return Instances(*(getattr(self, field.name)[indices] for field in fields(self)))


class SamplePool:
    def __init__(self, dataset: Dataset, device: str) -> None:
        records = [
            record for record in dataset.read_records() if dataset.get_path("labels", record.name).exists()
        ]
        with ThreadPoolExecutor() as executor:
            loaded = list(executor.map(lambda record: _load_record(dataset, record), records))
        images, labels, people, objects = zip(*loaded, strict=True)
        self.device = device
        self.images = torch.from_numpy(np.stack(images)).to(device)
        self.labels = torch.from_numpy(np.stack(labels)).to(device)
        self.aspect_ratios = torch.tensor([record.aspect_ratio for record in records], device=device)
        self.people, is_truncated = self._tabulate(people)
        self.objects, _ = self._tabulate(objects)

        def as_weights(values: list[float] | list[bool]) -> Tensor:
            return torch.tensor(values, device=device).float()

        holds_object = as_weights([np.isin(label[::4, ::4], HELD_OBJECT_IDS).any() for label in labels])
        weights = (1 + (HELD_OBJECT_WEIGHT - 1) * holds_object)[self.people.image_index]
        weights = (
            weights * (self.people.radius / 0.12).clamp(max=1) ** 2
        )  # small heads get blurred by upscaling
        self.presenter_weights = torch.zeros_like(weights)
        for source, ratio in SOURCE_RATIOS.items():
            in_source = as_weights([record.source == source for record in records])[self.people.image_index]
            self.presenter_weights += (
                ratio * weights * in_source / (weights * in_source).sum().clamp(min=1e-6)
            )
        # A cut-out with a straight side would be recognised as pasted.
        has_clean_mask = as_weights([record.source in ("calls", "portraits") for record in records])
        self.cutout_weights = (
            (1 + has_clean_mask[self.people.image_index])
            * self.presenter_weights.sqrt()
            * torch.where(is_truncated, TRUNCATED_WEIGHT, 1.0)
        )
        is_empty = [not (np.isin(label[::4, ::4], [*PERSON_IDS, UNKNOWN]).any()) for label in labels]
        is_room = as_weights([record.name.startswith("room") for record in records])
        self.background_weights = as_weights(is_empty) * (1 + 2 * is_room)

    def _tabulate(self, rows_by_image: tuple[list[list[float]], ...]) -> tuple[Instances, Tensor]:
        rows = [[index, *row] for index, image_rows in enumerate(rows_by_image) for row in image_rows]
        index, label, x, y, radius, reaches_bottom, is_truncated = torch.tensor(rows, device=self.device).T
        return Instances(index.long(), label.byte(), x, y, radius, reaches_bottom > 0), is_truncated > 0


def _load_record(dataset: Dataset, record: Record) -> tuple[np.ndarray, np.ndarray, list, list]:
    size = SIDE_PX, SIDE_PX
    image = cv2.resize(dataset.read_image(record), size, interpolation=cv2.INTER_AREA)[..., ::-1]
    labels = cv2.resize(dataset.read_map("labels", record), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return image, labels, _list_people(record, labels), _list_objects(record, labels)


def _list_people(record: Record, labels: np.ndarray) -> list[list[float]]:
    """Match each head to the person who fills most of it."""
    rows: dict[int, list[float]] = {}
    for x, y, radius in record.heads:
        half_width, half_height = 0.6 * radius / record.aspect_ratio, 0.6 * radius
        x0, x1, y0, y1 = (
            max(round(value * SIDE_PX), 0)
            for value in (x - half_width, x + half_width, y - half_height, y + half_height)
        )
        face = labels[y0:y1, x0:x1].ravel()
        counts = np.bincount(face, minlength=256)[PERSON_IDS.start : PERSON_IDS.stop]
        label = PERSON_IDS[counts.argmax()]
        if radius * SIDE_PX < MIN_HEAD_RADIUS_PX or counts.max() < max(0.5 * len(face), 1):
            continue
        mask = labels == label
        is_truncated = max(mask[:, 1].mean(), mask[:, -2].mean(), mask[1].mean()) > 0.08
        row = [label, x * record.aspect_ratio, y, radius, mask[-4].mean() > 0.05, is_truncated]
        rows[label] = [] if label in rows else row  # two heads in one mask: two people have been merged
    return [list(map(float, row)) for row in rows.values() if row]


def _list_objects(record: Record, labels: np.ndarray) -> list[list[float]]:
    rows, areas = [], np.bincount(labels.ravel(), minlength=256)
    for label in range(HELD_OBJECT_IDS.start, BACKGROUND_OBJECT_IDS.stop):
        if areas[label] >= MIN_OBJECT_AREA_PX:
            x, y, width, height = (value / SIDE_PX for value in cv2.boundingRect(np.uint8(labels == label)))
            radius = max(width * record.aspect_ratio, height) / 2
            rows.append([label, (x + width / 2) * record.aspect_ratio, y + height / 2, radius, 0, 0])
    return rows

"""Everyday photos of people, with model-labelled skin and clothes for ink to go on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from shroudcam.filters.grid import above, area, as_mask, blank, box_mask, grow, likelihood, pare
from shroudcam.filters.skin import skin_of
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.dino import Dino
from shroudcam.models.faces import FaceFinder
from shroudcam.models.patches import grid_of
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Image, Mask, Size, size_of
from training.coco_data import photos
from training.files import read
from training.tattoo_data import Split, everyday

LEAST_SHARE = 0.08  # of the photo, for its people to be worth a look


@dataclass(frozen=True, eq=False)
class People:
    name: str
    image_bgr: Image
    skin: Mask
    limbs: Mask  # the skin that is not a head
    clothes: Mask


def people_in(data: Path, split: Split, store: ModelStore) -> list[People]:
    """Colour says roughly what is skin. A linear fit of DINOv2 to that drops hair and beige cloth."""
    dino, finder = Dino(store), FaceFinder(store)
    drafts, features, labels = [], [], []
    for name, image, body in _outlined(data, split, store):
        size, faces = size_of(image), finder.find(image)
        face, heads = box_mask(faces[0], size) if faces else blank(size), blank(size)
        for x0, y0, x1, y1 in faces:
            across, down = 0.3 * (x1 - x0), y1 - y0
            heads |= box_mask(Box(x0 - across, y0 - 0.7 * down, x1 + across, y1 + 0.05 * down), size)
        coloured = skin_of(cv2.blur(image, (3, 3)), face) & body
        grid = grid_of(image, 400)
        patches = dino(image, grid).patches
        drafts.append((name, image, body, heads, coloured, patches))
        if faces:
            features.append(patches.reshape(-1, patches.shape[-1]))
            labels.append(cv2.resize(coloured, grid, interpolation=cv2.INTER_AREA).ravel() / np.float32(255))
    x, y = np.concatenate(features), np.concatenate(labels)
    probe = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y)
    found = []
    for name, image, body, heads, coloured, patches in drafts:
        chance = cv2.resize(patches @ probe, size_of(image))
        skin = as_mask(chance > 0.3) & cv2.medianBlur(coloured, 7)
        clothes = as_mask(chance < 0.15) & pare(body, 3) & ~grow(skin, 3) & ~heads
        found.append(People(name, image, skin, skin & ~heads, clothes))
    return found


def _outlined(data: Path, split: Split, store: ModelStore) -> Iterator[tuple[str, Image, Mask]]:
    """Cut to the people in them."""
    for name, image, body in _with_bodies(data, split, store):
        if area(body) >= LEAST_SHARE * body.size:
            x, y, width, height = cv2.boundingRect(grow(body, 30))
            cut = slice(y, y + height), slice(x, x + width)
            scale = min(560 / max(width, height), 1)
            size = Size(round(width * scale), round(height * scale))
            yield (
                name,
                cv2.resize(image[cut], size, interpolation=cv2.INTER_AREA),
                above(cv2.resize(body[cut], size), 127),
            )


def _with_bodies(data: Path, split: Split, store: ModelStore) -> Iterator[tuple[str, Image, Mask]]:
    segmenter = DetrSegmenter(store)
    for path in everyday(data, split):
        image = read(path)
        body = blank(size_of(image))
        for item in segmenter.segment(image, pixels=320 * 320, masks_for={"person"}):
            if item.score_as({"person"}) >= 0.7:
                body |= above(likelihood(item, size_of(image)), 127)
        yield path.stem, image, body
    if split == "train":
        for index, (image, truths) in enumerate(photos(data / "coco/train/instances.json")):
            body = blank(size_of(image))
            for truth in truths:
                if truth.label == "person" and not truth.crowd:
                    body |= truth.mask(*body.shape)
            yield f"coco_{index}", image, body

"""Labelled clips for the paper's evaluation, with noisy, foggy and blank frames among the clear ones.

`filmed` follows the paper: a hand-held camera moves about a real room, in which the thing stands. Photos are
chosen by their COCO labels alone. `pasted` is far harder: a cut-out, often a mere part of the thing, floats
through a room that it does not belong in.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.staging import cut_out, over
from shroudcam.filters.buffers import MIN_LOOKS
from shroudcam.filters.grid import above, blank, box_mask, box_of, share
from shroudcam.values import Box, Frame, Image, Mask, Size, size_of

SIZE, FPS, FRAMES = Size(640, 360), 10, 42
SPOILED = ["noisy"] * 4 + ["foggy"] * 4 + ["blank"]
NOISE_LEVELS, FOG_SHARE = 25, 0.6
FIXTURES = {"toilet": "bathroom", "bed": "bedroom", "oven": "kitchen", "refrigerator": "kitchen"}
THINGS = {"toilet", "bowl", "cup", "bottle", "laptop", "tv", "cell phone", "book", "microwave"}
SMALLEST, LARGEST = 0.01, 0.3  # of the photo: the paper shows neither specks nor close-ups
BORDER = 0.1  # of the photo: what is nearer its edge swings out of view
MIDDLE = 0.7  # of a box's sides: that much is the thing, where the annotators drew no outline
PASTED = (
    ("web/kitchen", "bowl"),
    ("web/bathroom", "toilet"),
    ("web/bedroom", "bowl"),
    ("web/office", "laptop"),
    ("house/living_room", "tv"),
    ("house/dining_room", "cup"),
    ("house/kitchen", "bottle"),
    ("house/bathroom", "cup"),
    ("house/bedroom", "laptop"),
    ("web/office", "cell phone"),
)

type View = tuple[Image, Mask, Box]  # a picture, and where the thing is in it


class _Thing(NamedTuple):
    label: str
    box: Box
    outlines: list[list[float]] | None


@dataclass(frozen=True)
class Shot:
    frame: Frame
    condition: str
    truth: Mask
    box: Box


@dataclass(frozen=True)
class Labelled:
    name: str
    room: str
    label: str
    shots: list[Shot]


def filmed(data: Path, seed: int) -> Iterator[Labelled]:
    rng = np.random.default_rng(seed)
    for room, found in sorted(_photos_by_room(data).items()):
        for path, thing in found:
            image = cv2.imread(str(path))
            views = _hand_held(image, _places(thing, size_of(image)), rng)
            yield Labelled(path.stem, room, thing.label, list(_spoiled(views, rng)))


def pasted(data: Path, seed: int) -> Iterator[Labelled]:
    for number, (folder, label) in enumerate(PASTED):
        rng = np.random.default_rng([seed, number])
        photos = sorted((data / "rooms" / folder).iterdir())
        room = cv2.imread(str(photos[rng.integers(len(photos))]))
        views = _drifting(_pick_object(data, label, rng), room)
        yield Labelled(folder, Path(folder).name.replace("_", " "), label, list(_spoiled(views, rng)))


def _photos_by_room(data: Path) -> dict[str, list[tuple[Path, _Thing]]]:
    """Photos with the fixture of exactly one room, each with its largest thing in plain view."""
    contents = {}
    for labels in (data / "coco/indoor/boxes.json", data / "coco/val/instances.json"):
        coco = json.loads(labels.read_text())
        names = {item["id"]: item["name"] for item in coco["categories"]}
        for photo in coco["images"]:
            sides = (photo["width"], photo["height"]) * 2
            contents[photo["id"]] = (
                labels.parent / "images" / photo["file_name"],
                [
                    _Thing(names[item["category_id"]], _box(item["bbox"], sides), item.get("segmentation"))
                    for item in coco["annotations"]
                    if item["image_id"] == photo["id"] and not item.get("iscrowd")
                ],
            )
    by_room = defaultdict(list)
    for _, (path, things) in sorted(contents.items()):
        rooms = {FIXTURES[thing.label] for thing in things if thing.label in FIXTURES}
        people = [thing for thing in things if thing.label == "person"]
        fit = [thing for thing in things if thing.label in THINGS and _is_in_plain_view(thing, people)]
        if len(rooms) == 1 and fit:
            by_room[rooms.pop()].append((path, max(fit, key=lambda thing: thing.box.area)))
    return by_room


def _box(xywh: Sequence[float], sides: Sequence[int]) -> Box:
    x, y, width, height = xywh
    return Box(*np.divide((x, y, x + width, y + height), sides))


def _is_in_plain_view(thing: _Thing, people: Iterable[_Thing]) -> bool:
    place = box_mask(thing.box, SIZE)
    return (
        SMALLEST <= thing.box.area <= LARGEST
        and all(BORDER <= side <= 1 - BORDER for side in thing.box)
        and all(share(place, inside=box_mask(one.box, SIZE)) < 0.5 for one in people)
    )


def _places(thing: _Thing, size: Size) -> Image:
    """The thing itself in the first channel, and its box in the others."""
    box, itself = box_mask(thing.box, size), blank(size)
    if thing.outlines:
        cv2.fillPoly(itself, [np.int32(outline).reshape(-1, 2) for outline in thing.outlines], 255)
    else:
        x, y, width, height = cv2.boundingRect(box)
        cv2.ellipse(itself, ((x + width / 2, y + height / 2), (MIDDLE * width, MIDDLE * height), 0), 255, -1)
    return cv2.merge([itself, box, box])


def _hand_held(image: Image, places: Image, rng: np.random.Generator) -> Iterator[View]:
    """The camera sways, rolls and moves closer, and shakes a little."""
    width, height = size_of(image)
    size, phases = Size(width // 2 * 2, height // 2 * 2), rng.uniform(0, math.tau, 4)
    for index in range(FRAMES):
        across, down, roll, closer = np.sin(phases + np.multiply((1.7, 1.1, 1.3, 0.9), index / FPS))
        move = cv2.getRotationMatrix2D((width / 2, height / 2), 2 * roll, 1.13 + 0.03 * closer)
        move[:, 2] += np.array([0.04 * width * across, 0.03 * height * down]) + rng.normal(0, 1, 2)
        itself, box, _ = cv2.split(above(cv2.warpAffine(places, move, size), 127))
        picture = cv2.warpAffine(image, move, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        yield picture, itself, box_of(box)


def _pick_object(data: Path, label: str, rng: np.random.Generator) -> Image:
    """One of the five largest in the validation photos, since smaller ones would have to be blown up."""
    coco = json.loads((data / "coco/val/instances.json").read_text())
    category = next(item["id"] for item in coco["categories"] if item["name"] == label)
    found = [item for item in coco["annotations"] if item["category_id"] == category and not item["iscrowd"]]
    largest = sorted(found, key=lambda item: -item["area"])[:5]
    return cut_out(data, largest[rng.integers(len(largest))]["id"])


def _drifting(actor: Image, room: Image) -> Iterator[View]:
    room = cv2.resize(room, (SIZE.width + 2 * FRAMES, 420))
    scale = 0.35 * SIZE.height / max(actor.shape[:2])
    actor = cv2.resize(actor, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    for index in range(FRAMES):
        layer = cv2.warpAffine(actor, np.float32([[1, 0, 150 + 5 * index], [0, 1, 200]]), SIZE)
        behind = np.ascontiguousarray(room[30:390, 2 * index :][:, : SIZE.width])
        itself = above(layer[..., 3], 127)
        yield over(layer, behind), itself, box_of(itself)


def _spoiled(views: Iterable[View], rng: np.random.Generator) -> Iterator[Shot]:
    conditions = dict(zip(rng.permutation(range(MIN_LOOKS, FRAMES)).tolist(), SPOILED, strict=False))
    for index, (view, truth, box) in enumerate(views):
        image, condition = view.astype(np.float32), conditions.get(index, "clear")
        if condition == "noisy":
            image += rng.normal(0, NOISE_LEVELS, image.shape)
        elif condition == "foggy":
            image = cv2.GaussianBlur(image, (0, 0), 2) * (1 - FOG_SHARE) + 220 * FOG_SHARE
        elif condition == "blank":
            image[:] = 0
        yield Shot(Frame(image.clip(0, 255).astype(np.uint8), index / FPS), condition, truth, box)

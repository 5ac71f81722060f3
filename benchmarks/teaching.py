"""How well taught things and rooms are found again: python -m benchmarks.teaching PART DATA STAGES

Every change of light, angle and place is synthetic. Settings were chosen with --half 0.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.keeping import remembering
from benchmarks.presenters import presenters, with_presenter
from shroudcam.app.shared_models import OnDemand, SharedModels
from shroudcam.app.teaching import examples, words
from shroudcam.app.teaching.lessons import Lessons, Thing
from shroudcam.app.teaching.library import Library
from shroudcam.app.teaching.looks import look_at
from shroudcam.app.teaching.rooms import room_chances
from shroudcam.app.teaching.teacher import Teacher
from shroudcam.filters.buffers import candidates_of
from shroudcam.filters.grid import box_mask, box_of
from shroudcam.filters.rules import BASIC_SCORE, OPTIMAL_SCORE, PERSON
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.matte import SelfieMatte
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Instance, Mask, Size, size_of
from training.coco_data import photos

THRESHOLDS = {"basic": BASIC_SCORE, "optimal": OPTIMAL_SCORE}
SMALLEST, LARGEST = 0.015, 0.3  # a thing's share of the photo
CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


class Case(NamedTuple):
    label: str
    labels: set[str]  # of everything in the photo
    image: Image
    mask: Mask


def relit(image: Image, rng: Generator, strength: float = 1.0) -> Image:
    """Another brightness, contrast and colour, light from one side, and a webcam's noise."""
    gain, gamma = np.exp(strength * rng.uniform([-0.7, -0.3], [0.3, 0.3]))
    side = 1 + strength * rng.uniform(-0.35, 0.35) * np.linspace(-1, 1, image.shape[1])[:, None]
    cast = 1 + strength * rng.uniform(-0.2, 0.2) * np.array([1, 0, -1])
    lit = 255 * (image / 255) ** gamma * gain * side * cast + rng.normal(0, 3, image.shape)
    return lit.clip(0, 255).astype(np.uint8)


def viewpoint(size: Size, rng: Generator, zoom: float, strength: float = 1.0) -> Callable[[Image], Image]:
    """Pans by up to 15% of the photo, rolls by up to 8°, zooms by up to 20%, and tilts."""
    angle, scale = strength * rng.uniform(-0.14, 0.14), zoom * np.exp(strength * rng.uniform(-0.2, 0.2))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    tilted = CORNERS + strength * rng.uniform(-0.08, 0.08, (4, 2))
    seen = (tilted * size) @ turn * scale + (0.5 + strength * rng.uniform(-1, 1, 2) * [0.15, 0.08]) * size
    move = cv2.getPerspectiveTransform(seen.astype(np.float32), ((CORNERS + 0.5) * size).astype(np.float32))
    return lambda layer: cv2.warpPerspective(
        layer, move, size, borderMode=cv2.BORDER_REPLICATE if layer.ndim == 3 else cv2.BORDER_CONSTANT
    )


def camera_moved(case: Case, rng: Generator) -> Case:
    while True:
        warp = viewpoint(size_of(case.image), rng, 1.0)
        mask = warp(case.mask)
        if mask.sum() >= 0.5 * case.mask.sum():
            return case._replace(image=relit(warp(case.image), rng), mask=mask)


def thing_moved(case: Case, elsewhere: Image, rng: Generator) -> Case:
    """Cut out, turned by up to 20°, resized by up to 35% and put down in another photo."""
    x, y, width, height = cv2.boundingRect(case.mask)
    size, centre = size_of(elsewhere), (x + width / 2, y + height / 2)
    move = cv2.getRotationMatrix2D(centre, rng.uniform(-20, 20), np.exp(rng.uniform(-0.3, 0.3)))
    move[:, 2] += rng.uniform(0.25, 0.75, 2) * size - centre
    image, mask = (cv2.warpAffine(layer, move, size) for layer in (case.image, case.mask))
    alpha = cv2.GaussianBlur(mask, (3, 3), 0)[..., None] / 255
    return case._replace(image=relit(image * alpha + elsewhere * (1 - alpha), rng), mask=mask)


def cases_in(data: Path) -> Iterator[Case]:
    """One thing from each photo, chosen by its size alone."""
    for folder in ("val", "train"):
        for image, truths in photos(data / "coco" / folder / "instances.json"):
            for truth in truths:
                if truth.label != PERSON and not truth.crowd and SMALLEST <= truth.box.area <= LARGEST:
                    yield Case(truth.label, {t.label for t in truths}, image, truth.mask(*image.shape[:2]))
                    break


def cover(found: list[Instance], threshold: float, size: Size) -> Mask:
    masks = [box_mask(item.box, size) for item in found if item.score >= threshold]
    return np.max(masks, axis=0) if masks else np.zeros(size[::-1], np.uint8)


def report(title: str, trials: list[tuple[list[Instance], Mask]]) -> None:
    for name, threshold in THRESHOLDS.items():
        covers = [(cover(found, threshold, size_of(mask)) > 0, mask > 127) for found, mask in trials]
        shares = np.array([covered[thing].mean() for covered, thing in covers])
        print(
            f"{title}, {name}: of {len(trials)}, found {np.mean(shares >= 0.5):.0%}, "
            f"nine tenths covered {np.mean(shares >= 0.9):.0%}; "
            f"{np.mean([(covered & ~thing).mean() for covered, thing in covers]):.1%} of the picture lost"
        )


def report_false(title: str, trials: list[list[Instance]]) -> None:
    best = np.array([max((item.score for item in found), default=0) for found in trials])
    rates = (f"{name} {np.mean(best >= threshold):.1%}" for name, threshold in THRESHOLDS.items())
    print(f"false hits in {len(trials)} {title}: {', '.join(rates)}")


def measure_examples(models: SharedModels, options: argparse.Namespace) -> None:
    describe, rng = remembering(models.dino(), options.cache / "dino"), np.random.default_rng(options.half)
    cases = list(islice(cases_in(options.data), options.half, 2 * options.count, 2))
    things = [Thing("it", False, examples.learn(describe, case.image, box_of(case.mask))) for case in cases]
    views = {
        "camera moved": [camera_moved(case, rng) for case in cases],
        "thing moved": [thing_moved(case, cases[at - 1].image, rng) for at, case in enumerate(cases)],
    }
    for title, changed in views.items():
        pairs = zip(changed, things, strict=True)
        report(title, [(examples.find(describe, view.image, [thing], 1), view.mask) for view, thing in pairs])
    others: dict[bool, list[list[Instance]]] = {False: [], True: []}
    for case, thing in zip(cases, things, strict=True):
        for other, view in zip(cases, views["camera moved"], strict=True):
            if other is not case:
                others[case.label in view.labels].append(examples.find(describe, view.image, [thing], 1))
    report_false("photos without its class", others[False])
    report_false("photos with another of its class", others[True])


def measure_words(models: SharedModels, options: argparse.Namespace) -> None:
    propose, rng = remembering(models.owl(), options.cache / "owl"), np.random.default_rng(options.half)
    labels = [label for label in COCO_LABELS if label != PERSON]
    embed = remembering(lambda names: words.learn(models.store, names), options.cache / "words")
    things = [Thing(label, True, vectors) for label, vectors in zip(labels, embed(labels), strict=True)]
    present, absent = [], []
    indoor = photos(options.data / "coco" / "indoor" / "boxes.json")
    for image, truths in islice(indoor, options.half, 2 * options.count, 2):
        size = size_of(image)
        warp = viewpoint(size, rng, 1.0)
        found = words.find(propose, relit(warp(image), rng), things, 1)
        for label in labels:
            named = [item for item in found if item.label == label]
            boxes = [truth.box for truth in truths if truth.label == label]
            masks = [warp(box_mask(box, size)) for box in boxes]
            present += [(named, mask) for mask in masks if SMALLEST <= mask.mean() / 255 <= LARGEST]
            absent += [] if boxes else [named]
    report("camera moved", present)
    report_false("pairs of a photo and a word that is not in it", absent)


def measure_rooms(models: SharedModels, options: argparse.Namespace) -> None:
    """Every pair of the bedrooms is taught in turn, with someone in front who differs afterwards."""
    siglip, matte, rng = models.siglip(), SelfieMatte(models.store), np.random.default_rng(options.half)
    siglip.embed = remembering(siglip.embed, options.cache / "siglip")
    describe = remembering(models.dino(), options.cache / "dino")
    models.dino = OnDemand(lambda: describe)
    people = presenters(options.stages)
    paths = sorted(options.data.glob("rooms/web/bedroom/*"))[options.half :: 2][: options.count]

    def filmed(photo: Image, person: int, strength: float) -> tuple[Image, Mask]:
        frame = with_presenter(viewpoint(size_of(photo), rng, 0.7, strength)(photo), people[person])
        frame = relit(frame, rng, strength)
        return frame, matte(frame)

    later = {}
    with tempfile.TemporaryDirectory() as folder:
        library = Library(Path(folder, "library.sqlite"))
        for number, path in enumerate(paths):
            photo, person = (
                cv2.resize(np.asarray(cv2.imread(str(path))), (640, 360)),
                rng.integers(len(people)),
            )
            # The camera stands all but still while the room is taught, which is the hardest case.
            frames, masks = zip(*(filmed(photo, person, 0.05) for _ in range(2)), strict=True)
            name = Teacher(library, models).teach_room(f"room {number}", frames, masks)
            later[name] = [filmed(photo, person, 1.0) for person in rng.integers(len(people), size=4)]
        rooms = library.lessons.rooms
    looks = {
        name: [look_at(models, *shot, rooms.values()) for shot in shots] for name, shots in later.items()
    }
    alone, among, wrong, strangers = [], [], [], []
    for name, other in ((one, two) for one in rooms for two in rooms if one != two):
        for look in looks[name]:
            chances = room_chances(look, Lessons(rooms={key: rooms[key] for key in (name, other)}), ())
            own = candidates_of(chances).intersection(rooms)
            alone.append(own == {name})
            among.append(name in own)
            wrong.append(own == {other})
            strangers.append(room_chances(look, Lessons(rooms={other: rooms[other]}), ())[other] == 1)
    print(
        f"{len(rooms)} bedrooms, {len(alone)} looks: only the right one {np.mean(alone):.1%}, "
        f"the right one among the candidates {np.mean(among):.1%}, only the wrong one {np.mean(wrong):.1%}; "
        f"an untaught bedroom taken for a taught one {np.mean(strangers):.1%}"
    )


def main() -> None:
    parts = {"examples": measure_examples, "words": measure_words, "rooms": measure_rooms}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, help="the folder that holds coco and rooms")
    parser.add_argument("stages", type=Path, help="webcam videos, each with a NAME.matte.mkv")
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--count", type=int, default=50, help="photos in that half")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the embeddings between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.cache = options.cache or Path(scratch)
        parts[options.part](SharedModels(ModelStore()), options)


if __name__ == "__main__":
    main()

"""Tattoos found and bare skin spared, on unseen subjects: python -m benchmarks.tattoos DATA"""

import argparse
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from shroudcam.filters.grid import above, area, blank, box_mask, grid_for, likelihood, share, strongest
from shroudcam.filters.skin import fill_skin
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.dino import Dino
from shroudcam.models.faces import FaceFinder
from shroudcam.models.store import ModelStore
from shroudcam.models.tattoos import TattooFinder
from shroudcam.values import Image, Instance, Mask, Size, size_of
from training import tattoo_data
from training.files import read
from training.tattoo_data import Split, Tattooed
from training.tattoo_ink import as_webcam, darkened, design, inked
from training.tattoo_people import People, people_in

FRAME = Size(1280, 720)
PATCH_PX = 8  # the paper's stride
DARK_ITA = 10.0  # degrees; below it are the classes called brown and dark
MELANIN = 0.85
# Model-labelled from the test photos, before the head saw them.
DARK_SKINNED = {"phoning_035", "waving_hands_011"}
DARK_SKINNED |= {f"taking_photos_{number:03}" for number in (56, 83, 188)}
DARK_SKINNED |= {f"texting_message_{number:03}" for number in (119, 139)}
DARK_SKINNED |= {f"using_a_computer_{number:03}" for number in (27, 28, 52, 54)}
TATTOOED = {"waving_hands_008", "waving_hands_019"}


class Eye:
    """The detectors as a check runs them."""

    def __init__(self, store: ModelStore) -> None:
        self._segmenter = DetrSegmenter(store)
        self.finder = TattooFinder(cache(lambda: Dino(store)), store)

    def people(self, image: Image) -> list[Instance]:
        found = self._segmenter.segment(image, pixels=640 * 352, masks_for={"person"})
        return [item for item in found if item.label == "person"]

    def mask(self, image: Image) -> Mask:
        size, found = size_of(image), self.finder.find(image, self.people(image))
        return np.maximum.reduce([blank(size), *(above(likelihood(item, size), 127) for item in found)])

    def altered(self, image: Image) -> Mask:
        filled = image.copy()
        fill_skin(filled, self.mask(image))
        return above(strongest(cv2.absdiff(image, filled)), 0)


def as_taken(one: Tattooed, random: Generator, room: Image) -> tuple[Image, tuple[slice, slice]]:
    """Each view gives a picture, and where in it the photo lies."""
    return one.image_bgr, (slice(None), slice(None))


def off_centre(one: Tattooed, random: Generator, room: Image) -> tuple[Image, tuple[slice, slice]]:
    longest = random.uniform(0.4, 0.7) * FRAME.height
    width, height = (round(side * longest / max(one.image_bgr.shape)) for side in size_of(one.image_bgr))
    x, y = random.integers(FRAME.width - width), random.integers(FRAME.height - height)
    frame, place = cv2.resize(room, FRAME), (slice(y, y + height), slice(x, x + width))
    frame[place] = cv2.resize(one.image_bgr, (width, height), interpolation=cv2.INTER_AREA)
    return as_webcam(random, frame), place


def darker(one: Tattooed, random: Generator, room: Image) -> tuple[Image, tuple[slice, slice]]:
    return darkened(one.image_bgr, ~np.zeros_like(one.mask()), MELANIN), (slice(None), slice(None))


def found_tattoos(eye: Eye, data: Path, split: Split) -> None:
    photos, rooms = list(tattoo_data.tattooed(data, split)), tattoo_data.rooms(data, split)
    print(f"{len(photos)} photos of {len({one.name.partition('_')[0] for one in photos})} subjects")
    print(
        "| View | Balanced accuracy | Tattoo patches | Other patches | Tattoos mostly covered |\n"
        + "|---" * 5
        + "|"
    )
    for view in as_taken, off_centre, darker:
        random, counts, covered = np.random.default_rng(0), np.zeros((2, 2)), []
        for one, room in zip(photos, rooms, strict=False):
            image, place = view(one, random, read(room))
            # The room around a photo is left out of the count: it would be too easy.
            mask = cv2.resize(eye.mask(image)[place], size_of(one.image_bgr)) > 127
            centres = slice(PATCH_PX // 2, None, PATCH_PX), slice(PATCH_PX // 2, None, PATCH_PX)
            np.add.at(counts, (one.mask()[centres] // 255, mask[centres].astype(int)), 1)
            covered += [mask[y0:y1, x0:x1].mean() > 0.5 for x0, y0, x1, y1 in one.boxes_xyxy]
        other, tattoo = counts.diagonal() / counts.sum(axis=1)
        rates = " | ".join(f"{rate:.1%}" for rate in ((other + tattoo) / 2, tattoo, other))
        print(f"| {view.__name__} | {rates} | {sum(covered)} of {len(covered)} |")


def found_ink(eye: Eye, designs: list[Image], people: list[People]) -> None:
    """Nearer to a call than close-ups are, but the ink is synthetic."""
    random, covered = np.random.default_rng(0), defaultdict(list)
    for one in people:
        image, place = inked(random, one.image_bgr, one.limbs, design(random, designs))
        if area(place) >= 24**2:
            covered[tone_of(one.image_bgr, one.skin)].append(share(place, inside=eye.mask(image)) > 0.5)
    for tone, results in sorted(covered.items()):
        print(f"Synthetic ink on people, {tone} skin: {sum(results)} of {len(results)} mostly covered")


def printed(designs: list[Image], people: list[People]) -> Iterator[tuple[Image, dict[str, Mask]]]:
    """The hardest print to leave alone is a tattoo's own design."""
    random = np.random.default_rng(0)
    for one in people[::2]:
        image, place = inked(random, one.image_bgr, one.clothes, design(random, designs))
        yield image, {"clothes, printed with a tattoo": place}


def tone_of(image: Image, skin: Mask) -> str:
    """By the individual typology angle of the skin as photographed, so dim light counts as dark too."""
    colour = np.median(image[skin > 0], axis=0).astype(np.float32)[None, None] / 255
    lightness, _, yellowness = cv2.cvtColor(colour, cv2.COLOR_BGR2Lab).ravel()
    return "dark" if math.degrees(math.atan2(lightness - 50, yellowness)) < DARK_ITA else "light"


def untattooed(
    data: Path, split: Split, people: list[People], faces: FaceFinder
) -> Iterator[tuple[Image, dict[str, Mask]]]:
    for image, skin in tattoo_data.bare_arms(data, split):
        yield image, {f"arms, {tone_of(image, skin)} skin": skin}
    for one in people:
        size = size_of(one.image_bgr)
        parts = {"clothes": one.clothes}
        if area(one.skin):
            tone = tone_of(one.image_bgr, one.skin)
            face = np.maximum.reduce(
                [blank(size), *(box_mask(box, size) for box in faces.find(one.image_bgr))]
            )
            parts |= {f"people, {tone} skin": one.skin, f"faces, {tone} skin": face}
            if one.name in DARK_SKINNED:
                parts["people model-labelled as dark-skinned"] = one.skin | face
            if tone == "light":
                yield darkened(one.image_bgr, one.skin, MELANIN), {"people, light skin darkened": one.skin}
        yield one.image_bgr, parts


def false_hits(eye: Eye, pictures: Iterator[tuple[Image, dict[str, Mask]]]) -> None:
    shares = defaultdict(list)
    for image, parts in pictures:
        altered = eye.altered(image)
        for name, part in parts.items():
            if area(part):
                shares[name].append(share(part, inside=altered))
    print("| Part | Photos | Mean share altered | Photos with over 1% altered |\n|---|---|---|---|")
    for name, values in sorted(shares.items()):
        print(f"| {name} | {len(values)} | {np.mean(values):.2%} | {sum(value > 0.01 for value in values)} |")


def cost(eye: Eye, people: list[People]) -> None:
    def cpu_s(work: Callable[[], object], times: int) -> float:
        work()
        start = time.process_time()
        for _ in range(times):
            work()
        return (time.process_time() - start) / times

    frame = np.full((FRAME.height, FRAME.width, 3), 150, np.uint8)
    frame[120:, 340:940] = cv2.resize(people[0].image_bgr, (600, 600))
    found, forearm = eye.people(frame), cv2.line(blank(grid_for(FRAME)), (80, 130), (120, 90), 255, 18)
    print(f"{cpu_s(lambda: eye.finder.find(frame, found), 5):.2f} CPU-s a check at 720p, without DETR")
    print(
        f"{1000 * cpu_s(lambda: fill_skin(frame, forearm, body=~forearm), 200):.1f} CPU-ms to fill a forearm"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tattoos, actions and rooms")
    parser.add_argument(
        "--split", choices=("validation", "test"), default="test", help="tune on validation only"
    )
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    data, split, store = arguments.data, arguments.split, ModelStore()
    eye, people = Eye(store), [one for one in people_in(data, split, store) if one.name not in TATTOOED]
    found_tattoos(eye, data, split)
    designs = [one.design_bgr for one in tattoo_data.tattooed(data, split)]
    found_ink(eye, designs, people)
    false_hits(eye, chain(untattooed(data, split, people, FaceFinder(store)), printed(designs, people)))
    cost(eye, people)


if __name__ == "__main__":
    main()

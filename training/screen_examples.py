"""Sample labelled image regions for the screen head, and extract their features."""

import argparse
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from shroudcam.filters.rules import SCREEN_LABELS
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.dino import Dino
from shroudcam.models.runtime import Array
from shroudcam.models.screen_classifier import crop_with_context, extract_features
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Image
from training.call_screens import get_screen_boxes, is_screen_free
from training.detection_sets import DetectedImage, detect_objects, list_calls, read_call_frames
from training.files import cached, read

POSITIVE_COUNTS = {"tv": 1000, "laptop": 600, "cell phone": 1400}
NEGATIVE_COUNTS = {
    **dict.fromkeys(("chair", "book"), 150),
    **dict.fromkeys(("microwave", "cup", "bottle", "clock", "couch", "oven", "tie"), 70),
    **dict.fromkeys(("refrigerator", "suitcase", "handbag", "mouse", "hair drier", "bed", "person"), 50),
}
INDOOR_LABELS = frozenset({"couch", "bed", "chair", "toilet", "sink", "vase", "refrigerator"})
CONTENT_LABELS = ("person", "dog", "car", "pizza", "couch", "boat", "bird", "cup")
PHONE_ACTIONS = ("phoning", "texting_message")
PHONE_FREE_ACTIONS = ("applauding", "waving_hands", "smoking", "brushing_teeth", "playing_guitar")
MIN_SIDE_RATIO = 0.045  # of a COCO photo: 12 px of 256
ACTION_PIXELS = 320 * 320

type Annotations = dict[str, list[tuple[str, Box]]]  # by photo name


class Example(NamedTuple):
    source: str  # the photo or clip, by which the validation split is made
    image_bgr: Image
    box: Box


class FeatureSet(NamedTuple):
    name: str
    is_screen: bool
    sources: list[str]
    features: Array


def create_box(x: float, y: float, width: float, height: float) -> Box:
    """Return the box with that centre and size, clipped to the image."""
    return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2).clipped()


def read_annotations(label_directory: Path) -> Annotations:
    """Read COCO's boxes from one YOLO-format text file per photo."""
    return {
        path.stem: [
            (COCO_LABELS[int(row[0])], create_box(*map(float, row[1:5])))
            for row in map(str.split, path.read_text("utf-8").splitlines())
        ]
        for path in sorted(label_directory.glob("*.txt"))
    }


class CocoSampler:
    """Yields regions of train2017 photos. Negatives come from photos with no annotated screen."""

    def __init__(self, image_directory: Path, label_directory: Path, keypoint_directory: Path) -> None:
        self._image_directory, self._keypoint_directory = image_directory, keypoint_directory
        self._annotations = read_annotations(label_directory)
        self._screen_free = {
            name: objects
            for name, objects in self._annotations.items()
            if SCREEN_LABELS.isdisjoint(label for label, _ in objects)
        }

    def sample_objects(self, label: str) -> Iterator[Example]:
        for name, objects in (self._annotations if label in SCREEN_LABELS else self._screen_free).items():
            boxes = [box for other, box in objects if other == label]
            if boxes := [box for box in boxes if min(box.width, box.height) >= MIN_SIDE_RATIO]:
                yield Example(name, self._read_photo(name), boxes[0])

    def sample_rectangles(self) -> Iterator[Example]:
        """Yield rectangular contours in rooms: pictures, windows, mirrors and doors have no annotations."""
        for name, objects in self._screen_free.items():
            if not INDOOR_LABELS.isdisjoint(label for label, _ in objects):
                image_bgr = self._read_photo(name)
                yield from (Example(name, image_bgr, box) for box in find_rectangles(image_bgr)[:1])

    def sample_body_parts(self, generator: np.random.Generator) -> Iterator[Example]:
        """Yield hands, and fewer ears and mouths, located by the keypoints of each photo's first person."""
        for name in self._screen_free:
            if not (path := self._keypoint_directory / f"{name}.txt").exists():
                continue
            keypoints = np.array(path.read_text("utf-8").split()[5:56], float).reshape(17, 3)
            side = generator.integers(2)
            ear, elbow, wrist = keypoints[[3 + side, 7 + side, 9 + side]]
            forearm_length = np.linalg.norm(wrist[:2] - elbow[:2])
            if min(elbow[2], wrist[2], keypoints[0, 2]) < 2 or forearm_length < 0.14:
                continue
            centres = [wrist + 0.3 * (wrist - elbow), ear if ear[2] else keypoints[0], keypoints[0]]
            x, y, _ = centres[generator.choice(3, p=(0.75, 0.17, 0.08))]
            box = create_box(x, y, *forearm_length * generator.uniform(0.3, 0.8, 2))
            if min(box.width, box.height) >= MIN_SIDE_RATIO:
                yield Example(name, self._read_photo(name), box)

    def _read_photo(self, name: str) -> Image:
        return read(self._image_directory / f"{name}.jpg")


def find_rectangles(image_bgr: Image) -> list[Box]:
    """Return the bounding boxes of nearly rectangular closed contours, largest first."""
    height, width = image_bgr.shape[:2]
    contours, _ = cv2.findContours(cv2.Canny(image_bgr, 60, 160), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    boxes = []
    for contour in contours:
        x, y, box_width, box_height = cv2.boundingRect(contour)
        box = Box(x / width, y / height, (x + box_width) / width, (y + box_height) / height)
        is_rectangular = cv2.contourArea(contour) > 0.72 * box_width * box_height
        if is_rectangular and min(box.width, box.height) > 0.07 and box.area < 0.4:
            boxes.append(box)
    return sorted(boxes, key=lambda box: -box.area)


def sample_detected_phones(images: Iterable[DetectedImage], min_score: float) -> Iterator[Example]:
    for name, image_bgr, instances in images:
        phones = [item for item in instances if item.score_as(["cell phone"]) >= min_score]
        yield from (Example(name, image_bgr, item.box) for item in phones[:2])


def sample_call_negatives(
    frames: Iterable[DetectedImage], *, are_screen_detections: bool
) -> Iterator[Example]:
    """Yield DETR's false screens, or else up to three of its other detections per frame."""
    for name, image_bgr, instances in frames:
        boxes = [
            item.box
            for item in instances
            if (item.score_as(SCREEN_LABELS) >= 0.03) == are_screen_detections
            and is_screen_free(name, item.box)
        ]
        for box in boxes[:5] if are_screen_detections else boxes[:: len(boxes) // 3 + 1]:
            yield Example(name.split("-")[0], image_bgr, box)


def paste_into_calls(
    examples: Iterable[Example], frames: list[DetectedImage], generator: np.random.Generator
) -> Iterator[Example]:
    """Paste each region into a call, so that a call's background does not predict the label."""
    for source, image_bgr, box in examples:
        frame_bgr = frames[generator.integers(len(frames))].image_bgr.copy()
        target = create_box(*generator.uniform(0.15, 0.85, 2), *generator.uniform(0.12, 0.4, 2))
        region = target.cut_from(frame_bgr)
        region[:] = cv2.resize(box.cut_from(image_bgr), region.shape[1::-1])
        yield Example(source, frame_bgr, target)


def replace_screen_content(screens: Iterable[Example], contents: Iterable[Example]) -> Iterator[Example]:
    """Fill each screen inside its bezel with another region, so that content does not predict the label."""
    for screen, content in zip(screens, contents, strict=False):
        region = screen.box.grown(-0.08).cut_from(screen.image_bgr)
        content_bgr = content.box.cut_from(content.image_bgr)
        region[:] = cv2.resize(content_bgr, region.shape[1::-1], interpolation=cv2.INTER_AREA)
        yield screen


def augment_crop(example: Example, generator: np.random.Generator) -> Image:
    """Return the crop with box jitter and, at random, truncation, blur and underexposure."""
    _, image_bgr, box = example
    jitter = generator.normal(0, 0.05, 4) * ([box.width, box.height] * 2)
    crop = crop_with_context(image_bgr, Box(*(box + jitter).tolist()).clipped())
    crop = np.ascontiguousarray(crop[:, :: generator.choice((-1, 1))])
    if min(crop.shape[:2]) > 30 and generator.random() < 0.2:  # cut off by the frame's edge
        kept_ratio = generator.uniform(0.4, 0.7)
        crop = (Box(0, 0, 1, kept_ratio) if generator.random() < 0.6 else Box(0, 0, kept_ratio, 1)).cut_from(
            crop
        )
    crop = cv2.resize(crop, (112, 112), interpolation=cv2.INTER_AREA if len(crop) > 112 else cv2.INTER_LINEAR)
    if generator.random() < 0.2:  # motion blur
        crop = cv2.blur(crop, generator.permutation([1, generator.integers(4, 12)]).tolist())
    if generator.random() < 0.3:
        noise = generator.normal(0, 1.5, crop.shape)
        crop = np.clip(crop * generator.uniform(0.3, 0.8) + noise, 0, 255).astype(np.uint8)
    return crop


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the directory that contains calls and actions")
    parser.add_argument("--coco-images", type=Path, required=True, help="train2017's photos, at any size")
    parser.add_argument("--coco-labels", type=Path, required=True, help="their boxes, in YOLO format")
    parser.add_argument("--coco-keypoints", type=Path, required=True, help="their keypoints, in YOLO format")
    parser.add_argument("--stanford", type=Path, required=True, help="Stanford 40's JPEGImages directory")
    parser.add_argument("--cache", type=Path, required=True, help="a directory for detections and features")


def load_feature_sets(arguments: argparse.Namespace) -> Iterator[FeatureSet]:
    """Yield the features of each kind of example, from the cache directory where it has them."""
    dino, generator = Dino(ModelStore()), np.random.default_rng(0)
    coco = CocoSampler(arguments.coco_images, arguments.coco_labels, arguments.coco_keypoints)
    call_paths = list_calls(arguments.data, is_test=False)
    calls = list(detect_objects(read_call_frames(call_paths), arguments.cache))
    test_names = {path.name for path in (arguments.data / "actions").rglob("*.jpg")}

    def detect_in_actions(actions: Iterable[str], count_per_action: int) -> Iterator[DetectedImage]:
        for action in actions:
            paths = [
                p for p in sorted(arguments.stanford.glob(f"{action}_*.jpg")) if p.name not in test_names
            ]
            images = ((path.stem, read(path)) for path in paths[:count_per_action])
            yield from detect_objects(images, arguments.cache, ACTION_PIXELS)

    def compute_features(examples: Iterable[Example], repeat_count: int) -> tuple[list[str], Array]:
        rows = [
            (example.source, extract_features(dino, augment_crop(example, generator)))
            for example in examples
            for _ in range(repeat_count)
        ]
        return [source for source, _ in rows], np.array([features for _, features in rows])

    def sample_large_tvs(count: int) -> Iterator[Example]:
        return islice((one for one in coco.sample_objects("tv") if one.box.area > 0.04), count)

    contents = chain.from_iterable(zip(*map(coco.sample_objects, CONTENT_LABELS), strict=False))
    call_screens = (
        Example(name.split("-")[0], image_bgr, box)
        for name, image_bgr, _ in calls
        for box in get_screen_boxes(name)
    )
    sets = [
        *(
            (label, label in SCREEN_LABELS, islice(coco.sample_objects(label), count), 1)
            for label, count in (POSITIVE_COUNTS | NEGATIVE_COUNTS).items()
        ),
        ("rectangles", False, islice(coco.sample_rectangles(), 1000), 1),
        ("body parts", False, islice(coco.sample_body_parts(generator), 800), 1),
        ("pasted tvs", True, paste_into_calls(sample_large_tvs(200), calls, generator), 1),
        ("call screens", True, call_screens, 4),
        ("call false screens", False, sample_call_negatives(calls, are_screen_detections=True), 3),
        ("call objects", False, sample_call_negatives(calls, are_screen_detections=False), 1),
        ("action phones", True, sample_detected_phones(detect_in_actions(PHONE_ACTIONS, 70), 0.9), 3),
        (
            "action false phones",
            False,
            sample_detected_phones(detect_in_actions(PHONE_FREE_ACTIONS, 40), 0.1),
            2,
        ),
        ("tvs showing photos", True, replace_screen_content(sample_large_tvs(400), contents), 1),
    ]
    for name, is_screen, examples, repeat_count in sets:
        compute = partial(compute_features, examples, repeat_count)
        yield FeatureSet(name, is_screen, *cached(arguments.cache / f"features-{name}.pickle", compute))

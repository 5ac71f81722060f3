"""Merge one image's segments into a label map, leaving what is uncertain unlabelled."""

from dataclasses import dataclass

import cv2
import numpy as np

from training.presenter.dataset import (
    ADJACENT_OBJECT_IDS,
    BACKGROUND_OBJECT_IDS,
    HELD_OBJECT_IDS,
    NOT_PERSON,
    PERSON_IDS,
    UNKNOWN,
)

MIN_PERSON_SCORE, MIN_OBJECT_SCORE, MIN_MASK_QUALITY = 0.8, 0.6, 0.72
MAX_DUPLICATE_RATIO = 0.6
MAX_BACKGROUND_LOGIT, PUBLISHED_LOGIT = -1.2, 10.0
MIN_HELD_RATIO = 0.35  # of an object, inside a person's convex hull
WORN_CLASSES = {"tie", "backpack", "handbag"}  # left as part of the person or the background
FURNITURE_CLASSES = {
    "bed",
    "bench",
    "chair",
    "couch",
    "dining table",
    "oven",
    "refrigerator",
    "sink",
    "toilet",
}


@dataclass
class Segment:
    class_name: str
    score: float
    quality: float  # of the mask, from 0 to 1
    logits: np.ndarray
    box: list[int]

    @property
    def mask(self) -> np.ndarray:
        return self.logits > 0

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    def compute_overlap_ratio(self, mask: np.ndarray) -> float:
        return np.count_nonzero(self.mask & mask) / max(self.area, 1)


def build_label_map(
    segments: list[Segment], shape: tuple[int, ...], published_mask: np.ndarray | None = None
) -> np.ndarray:
    """`segments` are ordered by score. `published_mask` marks all people, with whatever they hold."""
    people, uncertain = select_people(segments, shape)
    if published_mask is not None and len(people) == 1 and not uncertain.any():
        people[0].logits = np.where(published_mask > 0, PUBLISHED_LOGIT, -PUBLISHED_LOGIT)
    labels = np.where(uncertain, UNKNOWN, 0).astype(np.uint8)
    if published_mask is not None:
        labels[published_mask > 0] = UNKNOWN
    hulls = np.zeros(shape, np.uint8)
    for person in people:
        contours = cv2.findContours(np.uint8(person.mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if contours:
            cv2.fillConvexPoly(hulls, cv2.convexHull(np.concatenate(contours)), 1)
            holes = cv2.drawContours(np.zeros(shape, np.uint8), contours, -1, 1, cv2.FILLED) > 0
            labels[holes] = UNKNOWN  # a gap under an arm, an undetected object, or a fault in the mask
    if people:
        logits = np.stack([person.logits for person in people])
        labels[logits.max(axis=0) > MAX_BACKGROUND_LOGIT] = UNKNOWN
        labels = np.where(logits.max(axis=0) > 0, PERSON_IDS.start + logits.argmax(axis=0), labels).astype(
            np.uint8
        )
    objects = [one for one in segments if one.class_name not in {"person", *WORN_CLASSES, *FURNITURE_CLASSES}]
    _add_objects(labels, objects, hulls > 0, max((person.area for person in people), default=0))
    return labels


def select_people(segments: list[Segment], shape: tuple[int, ...]) -> tuple[list[Segment], np.ndarray]:
    """Return the reliable people, and the pixels that may belong to others."""
    people, covered, uncertain = [], np.zeros(shape, bool), np.zeros(shape, bool)
    for segment in segments:
        if segment.class_name != "person" or segment.compute_overlap_ratio(covered) > MAX_DUPLICATE_RATIO:
            continue
        if segment.score >= MIN_PERSON_SCORE and segment.quality >= MIN_MASK_QUALITY:
            people.append(segment)
            covered |= segment.mask
        else:
            x0, y0, x1, y1 = segment.box
            uncertain[y0:y1, x0:x1] = True
    return people, uncertain


def _add_objects(labels: np.ndarray, objects: list[Segment], hulls: np.ndarray, person_area: int) -> None:
    is_person = (labels > 0) & (labels < PERSON_IDS.stop)
    near_person = cv2.dilate(np.uint8(is_person), np.ones((7, 7), np.uint8)) > 0
    for index, item in enumerate(sorted(objects, key=lambda one: -one.area)):
        touches = bool((item.mask & near_person).any())
        is_held = (
            touches and item.compute_overlap_ratio(hulls) >= MIN_HELD_RATIO and item.area < 0.7 * person_area
        )
        if item.score < MIN_OBJECT_SCORE or item.quality < MIN_MASK_QUALITY:
            labels[item.mask & (is_held | (touches & ~is_person))] = UNKNOWN if is_held else NOT_PERSON
        elif is_held:
            labels[item.mask] = HELD_OBJECT_IDS[index]
        else:
            labels[item.mask & ~is_person] = (ADJACENT_OBJECT_IDS if touches else BACKGROUND_OBJECT_IDS)[
                index
            ]

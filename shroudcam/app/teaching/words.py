"""Find things that were named in words."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from shroudcam.app.teaching.calibration import LEAST_SCORE, Calibration
from shroudcam.app.teaching.lessons import Thing, Vectors
from shroudcam.models.owl import Proposals
from shroudcam.models.patches import grid_of
from shroudcam.models.phrases import thing_phrases
from shroudcam.models.store import ModelStore
from shroudcam.values import Box, Image, Instance, Size

type Propose = Callable[[Image, Size], Proposals]

PATCHES = 400  # in a whole frame
CALIBRATION = Calibration(basic=-3.0, optimal=-2.0)
TEMPLATES = ("a photo of a {}", "a {}", "a {} in a room")
_PADDING = 0.06  # boxes run a little tight
_SAME_OVERLAP = 0.5


def learn(store: ModelStore, descriptions: Sequence[str]) -> list[Vectors]:
    rows = thing_phrases(store, [template.format(words) for words in descriptions for template in TEMPLATES])
    sums = rows.reshape(len(descriptions), len(TEMPLATES), -1).sum(axis=1)
    return [{"owlvit.phrase": row / np.linalg.norm(row)} for row in sums]


def find(propose: Propose, image: Image, things: Sequence[Thing], share: float) -> list[Instance]:
    """`image` is that share of a frame."""
    proposals = propose(image, grid_of(image, round(PATCHES * share)))
    corners = proposals.corners
    rectangles = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).tolist()
    found = []
    for thing in things:
        scores = list(map(CALIBRATION.score, proposals.logits(thing.vectors["owlvit.phrase"]).tolist()))
        for index in cv2.dnn.NMSBoxes(rectangles, scores, LEAST_SCORE, _SAME_OVERLAP):
            found.append(
                Instance.boxed(thing.name, scores[index], Box(*corners[index].tolist()).grown(_PADDING))
            )
    return found

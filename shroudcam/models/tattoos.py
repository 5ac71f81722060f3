"""Find tattoos: a look at the whole picture, closer ones at people, and a second at any hint."""

import math
from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from shroudcam.models.dino import Dino
from shroudcam.models.faces import FaceFinder
from shroudcam.models.patches import grid_of
from shroudcam.models.pictures import resized
from shroudcam.models.runtime import Array
from shroudcam.models.store import ModelStore
from shroudcam.models.tattoo_head import TattooHead
from shroudcam.models.tattoo_skin import shows_skin
from shroudcam.models.tattoo_views import View, second_views, views_of
from shroudcam.values import Box, Image, Instance, Mask, size_of

TATTOOS = "tattoos"
MASK_CELLS = 320 * 180
# Log odds. A tattoo needs a sure place somewhere, and then takes in the doubtful ones around it.
EDGE, SURE, SURE_WITHOUT_PERSON, SURE_WITHOUT_SKIN = 0.0, 1.0, 4.0, 7.5
HINT, CLOSER_SAY = -1.0, 0.7  # what earns a second look, and how much that look counts
PORTRAIT = 1.0  # a face that is tattoo all over is a tattoo of a face
BODY_FRINGE = 20  # out of 255
OPENING_CELLS, CLOSING_CELLS = 3, 11
MARGIN_CELLS = 2  # the outline moves by part of a patch with the grid's alignment, and would cut off strokes


class TattooFinder:
    def __init__(self, dino: Callable[[], Dino], store: ModelStore) -> None:
        self._dino, self._head, self._faces = dino, TattooHead(), FaceFinder(store)

    def find(self, image_bgr: Image, people: Sequence[Instance]) -> list[Instance]:
        size = size_of(image_bgr)
        scale = math.sqrt(MASK_CELLS / max(size.width * size.height, 1))
        odds = np.zeros([max(round(side * scale), 1) for side in size[::-1]], np.float32)
        views, faces = views_of(people, size), []
        for view in views:
            cells = _window(view.box, odds)
            odds[cells] = self._odds(image_bgr, view, odds[cells].shape)
            if odds[cells].max() > HINT:
                faces += [
                    face.placed(view.box)
                    for face in self._faces.find(image_bgr[_window(view.box, image_bgr)])
                ]
        hints = [box for box, _, _ in _parts((odds > HINT).view(np.uint8))]
        for view in second_views(hints, views, size):
            cells = _window(view.box, odds)
            odds[cells] += CLOSER_SAY * (self._odds(image_bgr, view, odds[cells].shape) - odds[cells])
        faces = [face for face in faces if np.median(odds[_window(face, odds)]) < PORTRAIT]
        return list(_tattoos(image_bgr, odds, faces, _bodies(people, odds.shape)))

    def _odds(self, image_bgr: Image, view: View, shape: tuple[int, ...]) -> Array:
        seen = image_bgr[_window(view.box, image_bgr)]
        return cv2.resize(self._head(self._dino()(seen, grid_of(seen, view.patches)).patches), shape[::-1])


def _tattoos(image_bgr: Image, odds: Array, faces: list[Box], bodies: Array) -> Iterator[Instance]:
    core = _cleaned((odds > EDGE).view(np.uint8))
    mask = cv2.dilate(core, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * MARGIN_CELLS + 1,) * 2))
    for face in faces:
        mask[_window(face, odds)] = 0
    small = resized(image_bgr, size_of(odds))
    for box, cells, part in _parts(mask):
        inner = part & (core[cells] > 0)  # the margin is no evidence of a tattoo or of skin
        own = odds[cells][inner]
        peak = float(own.max(initial=EDGE))
        if (own >= np.where(bodies[cells][inner], SURE, SURE_WITHOUT_PERSON)).any() and (
            peak >= SURE_WITHOUT_SKIN
            or shows_skin(small[cells][inner], [small[_window(face, small)] for face in faces])
        ):
            yield Instance({TATTOOS: 1 / (1 + math.exp(-peak))}, box, part * np.uint8(255), box)


def _bodies(people: Sequence[Instance], shape: tuple[int, ...]) -> Array:
    """Generously, since outlines are least sure of arms."""
    bodies = np.zeros(shape, bool)
    for person in people:
        x0, y0, x1, y1 = np.multiply(person.mask_box, shape[::-1] * 2)
        across, down = np.maximum((x1 - x0, y1 - y0), 1) / person.mask.shape[::-1]
        move = np.array([[across, 0, x0 + across / 2], [0, down, y0 + down / 2]])
        bodies |= cv2.warpAffine(person.mask, move, shape[::-1], flags=cv2.INTER_NEAREST) > BODY_FRINGE
    return bodies


def _cleaned(mask: Mask) -> Mask:
    for operation, side in (cv2.MORPH_OPEN, OPENING_CELLS), (cv2.MORPH_CLOSE, CLOSING_CELLS):
        mask = cv2.morphologyEx(mask, operation, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
    return mask


def _parts(mask: Mask) -> Iterator[tuple[Box, tuple[slice, slice], Array]]:
    """For each connected part: its box, the cells of that box, and which of them are its own."""
    _, parts, places, _ = cv2.connectedComponentsWithStats(mask)
    rows, columns = mask.shape
    for index, (x, y, width, height, _) in enumerate(places[1:].tolist(), 1):
        cells = slice(y, y + height), slice(x, x + width)
        yield (
            Box(x / columns, y / rows, (x + width) / columns, (y + height) / rows),
            cells,
            parts[cells] == index,
        )


def _window(box: Box, array: Array) -> tuple[slice, slice]:
    """At least one element, inside the array."""

    def span(start: float, end: float, length: int) -> slice:
        first = min(max(round(start * length), 0), length - 1)
        return slice(first, max(round(end * length), first + 1))

    return span(box.y0, box.y1, array.shape[0]), span(box.x0, box.x1, array.shape[1])

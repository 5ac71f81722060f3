"""Find whatever can be read: writing, QR codes and bar codes."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from shroudcam.models.runtime import Array
from shroudcam.models.store import ModelStore
from shroudcam.models.text_codes import codes_in
from shroudcam.models.text_letters import Letters
from shroudcam.models.text_lines import LineFinder, Spine
from shroudcam.models.text_model import upright
from shroudcam.values import Box, Image, Instance, Size, size_of

TEXT = "text"
SCORE = 0.9  # doubt is settled here, where it leans towards covering
MASK_SIDE = 640
GAP_CELLS = 9
TINY_PX = 3.4  # the spine of a 5 px font; nothing under 6 px could be read
READING_PADDING, COVER_PADDING = 1.6, 2.4
SMALL_PX, LARGE_PX = 15.0, 70.0  # of a spine, which is about half as thick as its letters are tall
SLENDER, LONG, SURE = 3.5, 7.0, 0.8
SMUDGE_CONTRAST = 22.0
CLOSE_UP_PIXELS = 320 * 160
LEAST_LETTERS = 2
LETTER_CHANCES = 0.4, 0.87  # for small and for large: a wrong cover costs more, and real letters are clearer
MOST_QUESTIONS = 10  # for the recogniser; whatever is left over is covered


class TextFinder:
    def __init__(self, store: ModelStore, *, threads: int = 1) -> None:
        self._lines = LineFinder(store, threads=threads)
        self._letters = Letters(store, threads=threads)

    def find(self, image_bgr: Image, *, thorough: bool = False) -> list[Instance]:
        """One instance for each block, already padded. `thorough` adds a finer look, at thrice the cost."""
        outlines = [spine.corners(COVER_PADDING) for spine in self._writing(image_bgr, thorough)]
        return _blocks([*outlines, *codes_in(image_bgr)], size_of(image_bgr))

    def _writing(self, image_bgr: Image, thorough: bool) -> Iterator[Spine]:
        """The detector takes a door handle, or a person before a plain wall, for a large letter."""
        doubtful = []
        for spine in self._lines.find(image_bgr, thorough=thorough):
            if spine.thickness_px >= TINY_PX:
                if _is_plainly_writing(spine) and not _is_smudge(image_bgr, spine):
                    yield spine
                else:
                    doubtful.append(spine)
        doubtful.sort(key=lambda spine: -spine.thickness_px)
        for spine in doubtful[:MOST_QUESTIONS]:
            if self._has_letters(image_bgr, spine) or self._has_small_print(image_bgr, spine):
                yield spine
        yield from doubtful[MOST_QUESTIONS:]

    def _has_letters(self, image_bgr: Image, spine: Spine) -> bool:
        needed = np.interp(spine.thickness_px, (SMALL_PX, LARGE_PX), LETTER_CHANCES)
        readings = self._letters.chances(image_bgr, spine.corners(READING_PADDING))
        return any((chances >= needed).sum() >= LEAST_LETTERS for chances in readings)

    def _has_small_print(self, image_bgr: Image, spine: Spine) -> bool:
        """A paragraph of it passes for one thick line, which the recogniser cannot read."""
        patch = upright(image_bgr, spine.corners(COVER_PADDING))
        if patch.shape[0] > patch.shape[1]:
            patch = cv2.rotate(patch, cv2.ROTATE_90_CLOCKWISE)
        scale = min(math.sqrt(CLOSE_UP_PIXELS / (patch.shape[0] * patch.shape[1])), 4)
        lines = self._lines.find_enlarged(patch, scale) if scale > 1 else ()
        return any(
            line.slenderness >= LONG and line.chance >= SURE and line.thickness_px >= TINY_PX
            for line in lines
        )


def _is_smudge(image_bgr: Image, spine: Spine) -> bool:
    """Print too fine for the camera runs together into grey."""
    if spine.thickness_px > SMALL_PX or spine.slenderness >= LONG:
        return False
    return bool(upright(image_bgr, spine.corners(0)).std(axis=(0, 1)).max() < SMUDGE_CONTRAST)


def _is_plainly_writing(spine: Spine) -> bool:
    """A clear line needs no second opinion, which keeps scripts that the recogniser does not know covered."""
    if spine.thickness_px <= SMALL_PX:
        return spine.slenderness >= SLENDER or spine.chance >= SURE
    return spine.slenderness >= SLENDER and spine.chance >= SURE


def _blocks(outlines: list[Array], size: Size) -> list[Instance]:
    """Neighbours are joined: it looks calmer, and takes in a word that was missed between them."""
    scale = min(MASK_SIDE / max(size), 1)
    grid = Size(*(max(round(side * scale), 1) for side in size))
    canvas = np.zeros((grid.height, grid.width), np.uint8)
    for outline in outlines:
        cv2.fillConvexPoly(canvas, np.rint(outline * np.divide(grid, size)).astype(np.int32), 255)
    joined = cv2.morphologyEx(canvas, cv2.MORPH_CLOSE, np.ones((GAP_CELLS, GAP_CELLS), np.uint8))
    blocks = []
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        mask = cv2.drawContours(
            np.zeros((height, width), np.uint8), [contour], 0, 255, cv2.FILLED, offset=(-x, -y)
        )
        box = Box(x / grid.width, y / grid.height, (x + width) / grid.width, (y + height) / grid.height)
        blocks.append(Instance({TEXT: SCORE}, box, mask, box))
    return blocks

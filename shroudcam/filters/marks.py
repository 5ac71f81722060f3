"""Follow the text and tattoos on the people who are shown live, and notice what no check has seen on them."""

from dataclasses import dataclass

import cv2
import numpy as np

from shroudcam.filters.cover import SEAMLESS_STYLES, draw_cover, surroundings
from shroudcam.filters.difference import beyond, edges
from shroudcam.filters.findings import Findings
from shroudcam.filters.grid import above, area, blank, blobs, close, dense, grow, pare, share, shrink, union
from shroudcam.filters.motion import Flow, Trail
from shroudcam.filters.outline import NOTICEABLE
from shroudcam.filters.rules import TATTOOS, TEXT
from shroudcam.filters.skin import fill_skin, skin_of
from shroudcam.filters.stencil import blend
from shroudcam.values import Image, Mask, Size, Style, size_of

LASTS_CHECKS = 3  # so that one miss does not make a cover flicker
NEW_LEVELS = 14
SLIP_CELLS = 1  # the flow may be off by this much without the picture counting as new
INK_CELLS, INK_LEVELS = 3, 25
LARGEST_INK_CELLS = 600


@dataclass(frozen=True, eq=False)
class Marked:
    """What to cover on the live people in one frame."""

    text: Mask
    tattoos: Mask
    new_detail: Mask  # might be writing
    new_skin: Mask  # might have ink on it
    clothes: Mask  # a cover that took the neck's colour would look like a bare chest

    @property
    def unexamined_cells(self) -> int:
        return area(self.new_detail | self.new_skin)


class Marks:
    """Everything is kept as it was in the examined frame and carried in one step, so nothing wears away."""

    def __init__(self, grid: Size) -> None:
        self._grid = grid
        self._examined = cv2.merge([blank(grid)] * 3)
        self._places = self._at_request = self._examined  # checks left for text and for tattoos, and heads
        self._trail = Trail()
        self._inked_checks = 0  # left until the skin counts as unmarked again

    def follow(self, steady: Image, flow: Flow, live: Mask, ticked: frozenset[str]) -> Marked:
        self._trail.extend(flow)
        since = self._trail.flow(self._grid)
        text_left, tattoos_left, heads = cv2.split(since.carry(self._places))
        nothing = blank(self._grid)
        text = above(text_left, 0) if TEXT in ticked else nothing
        tattoos = above(tattoos_left, 0) if TATTOOS in ticked else nothing
        new = above(beyond(steady, since.carry_smoothly(self._examined), SLIP_CELLS), NEW_LEVELS)
        new = grow(dense(new & pare(live, 1) & ~grow(heads, 2), 1, 0.2), 2) & live
        skin: Mask = skin_of(steady, pare(heads, 3)) & live
        bare, near_skin = pare(close(skin, INK_CELLS), 1), grow(_filled(skin), INK_CELLS + 1)
        islands = nothing
        if self._inked_checks:
            # A quick arm outruns the flow and takes its ink along, right up to the cuff.
            bare = near_skin
        elif TATTOOS not in ticked:
            # Writing is darker than what it is on, so most of a moving hand is spared.
            new &= ~bare | grow(_darker_than_around(steady, INK_CELLS, INK_LEVELS), 1)
        if TATTOOS in ticked:
            broad = grow(pare(_darker_than_around(steady, 3 * INK_CELLS, 2 * INK_LEVELS), 2), 2)
            islands = _islands_in(close(skin, 1) & ~broad, new & ~tattoos)
        # A mask that the arm has left behind must not paint skin on the clothes.
        strayed = tattoos & ~near_skin & (new | ~above(tattoos_left, LASTS_CHECKS - 1))
        new_detail = (
            new & edges(steady) & pare(live, 2) & ~bare & ~grow(text, 1) if TEXT in ticked else nothing
        )
        new_skin: Mask = new & bare & ~tattoos
        return Marked(
            text=grow(text, SLIP_CELLS) & pare(live, 1),
            tattoos=grow((tattoos & ~strayed) | islands, SLIP_CELLS) & grow(live, 1),
            new_detail=new_detail | (strayed & pare(live, 1)),
            new_skin=new_skin | islands,
            clothes=live & ~grow(cv2.max(skin, heads), 1),
        )

    def start_check(self) -> None:
        self._at_request = self._trail.flow(self._grid).carry(self._places)

    def learn(self, steady: Image, found: Findings, since: Trail, *, acquits: bool) -> None:
        """`steady` is the frame that was examined."""
        text, tattoos, _ = (cv2.max(left, 1) - 1 if acquits else left for left in cv2.split(self._at_request))
        renewed = (
            cv2.max(left, cv2.min(found.marks[kind], LASTS_CHECKS))
            for kind, left in ((TEXT, text), (TATTOOS, tattoos))
        )
        bare = skin_of(steady, pare(found.heads, 3)) & ~grow(found.heads, 3)
        is_inked = area(found.marks[TATTOOS]) or area(found.marks[TEXT] & bare) >= NOTICEABLE
        self._inked_checks = 2 * LASTS_CHECKS if is_inked else max(self._inked_checks - acquits, 0)
        self._examined, self._places, self._trail = steady, cv2.merge([*renewed, found.heads]), since


def _darker_than_around(image: Image, radius: int, levels: int) -> Mask:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return above(cv2.subtract(close(grey, radius), grey), levels)


def _filled(skin: Mask) -> Mask:
    return union(blobs(skin, NOTICEABLE), size_of(skin))


def _islands_in(skin: Mask, new: Mask) -> Mask:
    """Ink too broad to be smoothed away. Larger islands are the clothes between two arms."""
    islands = np.zeros_like(skin)
    if area(new):
        for hole in blobs(_filled(skin) & ~skin, NOTICEABLE):
            if area(hole) < LARGEST_INK_CELLS and area(hole & new) > 0.2 * area(hole):
                islands |= hole
    return islands


def draw_marked(picture: Image, marked: Marked, live: Mask, style: Style, source: Image) -> None:
    """In place. What is merely new gets the least noticeable cover, whatever the style."""
    if area(marked.new_skin):
        # Closing takes out ink, which is darker than the skin around it, and keeps the shading.
        cells, pixels = surroundings(marked.new_skin, size_of(picture))
        part, new = picture[pixels], marked.new_skin[cells]
        smooth = cv2.GaussianBlur(close(shrink(part, size_of(new)), INK_CELLS), (7, 7), 0)
        blend(part, smooth, cv2.max(new, cv2.blur(new, (3, 3))))
    fill_skin(picture, marked.tattoos, body=live)
    writing = marked.new_detail | marked.text
    if not area(writing):
        return
    is_on_clothes = share(grow(writing, 6) & ~grow(writing, 2) & live, inside=pare(marked.clothes, 2)) > 0.3
    ground = marked.clothes if is_on_clothes else live
    draw_cover(picture, writing, Style.BLUR, source, on=ground)
    if style not in SEAMLESS_STYLES:
        draw_cover(picture, marked.text, style, source, on=ground)

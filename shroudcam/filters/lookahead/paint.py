"""Draw a frame's covers on the camera's own pixels."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from shroudcam.filters.camera_pose import Pose, warp
from shroudcam.filters.cover import SEAMLESS_STYLES, create_replacement_background, draw_cover, feather, fill
from shroudcam.filters.grid import above, area, grid_for, grow, pare, shrink
from shroudcam.filters.marks import Marked, draw_marked
from shroudcam.filters.rules import TATTOOS, TEXT, Rules
from shroudcam.filters.stencil import blend
from shroudcam.filters.zones import mask_of
from shroudcam.values import Image, Mask, Size, Style, size_of

FRESH_SHARE = 0.12  # of a mark's fill, in each frame


@dataclass(frozen=True, eq=False)
class Cover:
    """What to hide in one frame."""

    secret: Mask
    labels: frozenset[str] = frozenset()
    shown: Mask | None = None  # the whole room is hidden, and this much of each place is the presenter
    scenery: Mask | None = None  # where the checked room shows
    move: Pose | None = None  # of the camera since the frame before, if it is known
    spared: Mask | None = None  # how much of each place is the presenter, who shows through the margins
    marked: Marked | None = None  # text and tattoos
    wearers: Mask | None = None  # whom those are on
    time_s: float = 0.0
    situation: str | None = None  # a private one
    is_photographed: bool = False  # someone is taking a photo


def labels_on(marked: Marked | None) -> frozenset[str]:
    places = {TEXT: marked.text, TATTOOS: marked.tattoos} if marked else {}
    return frozenset(kind for kind, place in places.items() if area(place))


class _SteadyFill:
    """A fill takes its colours from its outline, which shifts with each frame: alone, it would flicker."""

    def __init__(self) -> None:
        self._last: tuple[Image, Mask] | None = None

    def calm(self, picture: Image, place: Mask) -> None:
        """In place, on a picture in which `place` has been filled."""
        last, self._last = self._last, None
        if not area(inside := pare(place, 1)):
            return
        layer = fill(shrink(picture, size_of(place)), inside)
        if last and area(last[1] & place):
            layer = cv2.addWeighted(layer, FRESH_SHARE, last[0], 1 - FRESH_SHARE, 0)
            blend(picture, layer, cv2.max(cv2.blur(grow(place, 2), (3, 3)), grow(place, 1)))
        self._last = layer, place


class Painter:
    def __init__(self, rules: Rules, size: Size) -> None:
        self._style, self._backdrop, self._size = rules.style, rules.backdrop_bgr, size
        self._skin, self._ground = _SteadyFill(), _SteadyFill()
        self._plate: tuple[Image, Mask] | None = None
        self._zones = mask_of(rules.zones, grid_for(size))

    @cached_property
    def _room(self) -> Image:
        return create_replacement_background(self._size, self._backdrop)

    def paint(self, image: Image, cover: Cover) -> Image:
        """The image itself if there is nothing to hide."""
        if cover.marked and cover.wearers is not None:
            # First, so that sparing the presenter cannot bring a mark back.
            image, source = image.copy(), image
            draw_marked(image, cover.marked, cover.wearers, self._style, source)
            self._skin.calm(image, cover.marked.tattoos)
            if self._style in SEAMLESS_STYLES:
                self._ground.calm(image, cover.marked.text)
        zones = cv2.resize(self._zones, size_of(cover.secret), interpolation=cv2.INTER_NEAREST)
        hidden: Mask = cover.secret | zones
        picture = image.copy() if area(hidden) or cover.shown is not None else image
        if cover.shown is not None:
            blend(picture, self._room, ~cover.shown)
        draw_cover(picture, hidden, self._style, image if cover.shown is None else picture)
        if self._style is Style.ERASE and cover.shown is None:
            self._erase(picture, hidden, cover.scenery, cover.move)
        if cover.spared is not None:
            alpha: Mask = cover.spared & grow(above(feather(hidden), 0), 1) & ~above(feather(zones), 0)
            blend(picture, image, alpha if cover.shown is None else cv2.min(alpha, cover.shown))
        return picture

    def interrupt(self) -> None:
        """A frame was left out, and the camera may have moved in it."""
        self._plate = None

    def _erase(self, picture: Image, hidden: Mask, scenery: Mask | None, move: Pose | None) -> None:
        """Put back the room as it was last shown. Only pixels that went out uncovered are kept."""
        if scenery is None or move is None:
            self._plate = None
            return
        plate, known = self._plate or (np.zeros_like(picture), np.zeros_like(hidden))
        grid = size_of(hidden)
        plate, known = warp(plate, move, grid), warp(known, move, grid, is_mask=True)
        touched = feather(hidden)
        visible = pare(scenery & ~above(touched, 0), 1)
        blend(plate, picture, grow(visible, 1))
        self._plate = plate, known | visible
        blend(picture, plate, cv2.min(grow(touched, 2), cv2.blur(pare(known, 1), (3, 3))))

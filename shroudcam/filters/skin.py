"""Tell skin by its colour, and paint it over a tattoo without reading the tattoo."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.filters.grid import above, area, blank, grid_for, grow
from shroudcam.filters.stencil import blend
from shroudcam.values import Image, Mask, Size, size_of

type Floats = NDArray[Any]  # float32
type Cells = NDArray[Any]  # integers, n × 2, x first

PLAIN_SKIN_BGR = np.array([105, 128, 170], np.float32)  # for when none is in view at all
OUTLINE_SAMPLES, BODY_SAMPLES, NODES = 96, 128, 256
SOLID_CELLS, REACH_CELLS = 1, 4
# Blue, green and red logarithms to lightness, redness and yellowness. Shading changes only the first.
_AXES = np.array([[0, 0, -1], [0.5, -1, 1], [0.5, 1, 0]], np.float32)
_SPREAD = np.array([0.4, 0.09, 0.09], np.float32)  # of one person's skin, along those axes
_CORNERS = np.array([[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]])


def fill_skin(picture_bgr: Image, mask: Mask, *, body: Mask | None = None) -> None:
    """Paint over the mask in place, with colour interpolated from the skin on its outline.

    Both masks span the frame, at any resolution. `body` tells skin from a wall of the same colour, and offers
    the face's tone where an arm is tattooed from edge to edge.
    """
    if not area(mask):
        return
    size, grid = size_of(picture_bgr), grid_for(size_of(picture_bgr))
    if size.width < 2 * grid.width or size.height < 2 * grid.height:
        grid = size
    solid = grow(_on_grid(mask, grid), SOLID_CELLS)
    usable = ~solid if body is None else above(cv2.resize(body, grid), 127) & ~solid
    elsewhere = np.empty((0, 3), np.float32)
    if body is not None:
        elsewhere = _colours_at(picture_bgr, 3 * _some_of(usable[::3, ::3], BODY_SAMPLES), grid)
    # Each tattoo by itself, since two may be on different people.
    for outline in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        x0, y0 = max(x - REACH_CELLS, 0), max(y - REACH_CELLS, 0)
        x1, y1 = min(x + width + REACH_CELLS, grid.width), min(y + height + REACH_CELLS, grid.height)
        window = Size(x1 - x0, y1 - y0)
        part: Mask = cv2.drawContours(blank(window), [outline], 0, 255, cv2.FILLED, offset=(-x0, -y0))
        part &= solid[y0:y1, x0:x1]
        rim = grow(part, 2)
        cells = _some_of(rim & usable[y0:y1, x0:x1], OUTLINE_SAMPLES)
        colours = _colours_at(picture_bgr, cells + np.array([x0, y0]), grid)
        rows = slice(y0 * size.height // grid.height, math.ceil(y1 * size.height / grid.height))
        columns = slice(x0 * size.width // grid.width, math.ceil(x1 * size.width / grid.width))
        alpha = cv2.max(cv2.blur(grow(part, 1), (5, 5)), part)
        blend(picture_bgr[rows, columns], _interpolated(cells, colours, elsewhere, window), alpha)


def skin_of(small_bgr: Image, face: Mask) -> Mask:
    """Where the picture has the colour of that face, in light or shade. Without a face, of anyone's skin."""
    x, y, width, height = cv2.boundingRect(face)
    step = max(round(math.sqrt(width * height / BODY_SAMPLES)), 1)
    window = slice(y, y + height, step), slice(x, x + width, step)
    colours = small_bgr[window][face[window] > 0].astype(np.float32)
    # Taking blue for red moves skin's hues away from where the circle wraps round.
    hsv = cv2.cvtColor(small_bgr, cv2.COLOR_RGB2HSV)
    if not len(colours):
        return cv2.inRange(hsv, (102, 35, 30), (127, 185, 255))
    tone = _usual(colours, _skin_likeness(colours))
    hue, saturation, value = (
        cv2.cvtColor(cv2.convertScaleAbs(tone[None, None]), cv2.COLOR_RGB2HSV).ravel().tolist()
    )
    slack = 5 + 40_000 / max(saturation * value, 2000)  # a dark or pale colour has an unsteady hue
    least = hue - slack, 0.5 * saturation, 0.4 * value
    most = hue + slack, 1.4 * saturation + 20, 1.6 * value + 40  # palms are lighter than a dark face
    return cv2.inRange(hsv, least, most)


def _on_grid(mask: Mask, grid: Size) -> Mask:
    """Every cell that the mask touches."""
    mask = above(mask, 0)
    if size_of(mask) == grid:
        return mask
    if (step := max(mask.shape[1] / grid.width, mask.shape[0] / grid.height)) > 1:
        mask = grow(mask, math.ceil(step / 2))
    return above(cv2.resize(mask, grid), 0)


def _some_of(mask: Mask, count: int) -> Cells:
    rows, columns = np.divmod(np.flatnonzero(mask > 0), mask.shape[1])
    # An irrational stride, so that the choice never falls into step with the rows.
    chosen = (np.arange(count) * 0.618034 % 1 * len(rows)).astype(int) if len(rows) > count else slice(None)
    return np.column_stack([columns[chosen], rows[chosen]])


def _colours_at(picture: Image, cells: Cells, grid: Size) -> Floats:
    """From pixels inside each cell only: shrinking the picture would let its neighbours in."""
    pixels = ((cells + _CORNERS[:, None]) * np.divide(size_of(picture), grid)).astype(int)
    colours: Floats = picture[pixels[..., 1], pixels[..., 0]].sum(axis=0, dtype=np.float32) / len(_CORNERS)
    return colours


def _along_axes(colours: Floats) -> Floats:
    places: Floats = np.log(colours + 4) @ _AXES
    return places


def _skin_likeness(colours: Floats) -> Floats:
    """From near 0 to 1. All skin lies on one ridge of redness and yellowness, however dark it is."""
    _, redness, yellowness = _along_axes(colours).T
    off_ridge = (yellowness - 0.65 * redness + 0.04) / 0.16
    likeness: Floats = np.exp(-(off_ridge**2) - ((redness - 0.38) / 0.27) ** 6)
    return likeness + 1e-3  # in a grey picture, whatever is commonest has to do


def _agreement(colours: Floats, others: Floats) -> Floats:
    """How well each of the colours would pass for the same skin as each of the others."""
    closeness: Floats = np.exp(
        -0.5 * _squared_distances(*(_along_axes(c) / _SPREAD for c in (colours, others)))
    )
    return closeness


def _squared_distances(points: Floats, others: Floats) -> Floats:
    squares: Floats = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * points @ others.T
    return squares


def _usual(colours: Floats, weights: Floats) -> Floats:
    """The colour that most of the weight agrees on. It shifts smoothly, or it would flicker."""
    if not len(colours):
        return PLAIN_SKIN_BGR
    support = _agreement(colours, colours) @ weights
    weights = weights * (support / support.max()) ** 4
    usual: Floats = weights @ colours / weights.sum()
    return usual


def _interpolated(cells: Cells, colours: Floats, elsewhere: Floats, window: Size) -> Image:
    """Inverse distance weighting over the window, at a few nodes, since the result is smooth."""
    everything = np.vstack([colours, elsewhere[::2]])
    likeness = _skin_likeness(everything)
    usual = _usual(everything, likeness)
    trust = likeness[: len(colours)] / likeness.max(initial=1e-3) * _agreement(colours, usual[None])[:, 0]
    step = max(math.sqrt(window.width * window.height / NODES), 1)
    xs, ys = ((np.arange(n := math.ceil(side / step)) + 0.5) * side / n - 0.5 for side in window)
    nodes = np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))]).astype(np.float32)
    distances = np.sqrt(_squared_distances(nodes, cells.astype(np.float32)) + step**2)
    # The cube lets the near side win, so the fill meets the skin without a seam.
    closeness = 1 / (distances * distances * distances)
    weights = closeness * trust
    fallback = 0.03 * closeness.sum(axis=1, keepdims=True) + 1e-12  # where the near outline is not skin
    layer = (weights @ colours + fallback * usual) / (weights.sum(axis=1, keepdims=True) + fallback)
    smooth = cv2.resize(layer.reshape(len(ys), len(xs), 3), window, interpolation=cv2.INTER_CUBIC)
    rounded: Image = cv2.convertScaleAbs(smooth)
    return rounded

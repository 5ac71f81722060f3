"""A stopgap for the minutes in which the large models are still arriving."""

import cv2

from shroudcam.filters.cover import create_replacement_background, draw_cover
from shroudcam.filters.grid import above, area, blobs, grid_for, grow, shrink
from shroudcam.filters.rules import PERSON, Rules
from shroudcam.filters.stencil import blend
from shroudcam.filters.zones import mask_of
from shroudcam.values import Frame, Image, Matte, size_of


def presenter_only(frame: Frame, matte: Matte, rules: Rules) -> Image:
    """The largest figure on a hidden room. Nothing is checked: whatever touches them shows too."""
    image = frame.image_bgr
    grid = grid_for(size_of(image))
    outline = matte(shrink(image, grid))
    picture = create_replacement_background(size_of(image), rules.backdrop_bgr)
    figure = max(blobs(above(outline, 127)), key=area, default=None)
    if figure is not None and PERSON not in rules.ticks_in(None):
        blend(picture, image, cv2.min(outline, grow(figure, 1)))
    draw_cover(picture, mask_of(rules.zones, grid), rules.style, picture)
    return picture

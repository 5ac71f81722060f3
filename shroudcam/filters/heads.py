"""Where the faces of the people on show are. They change all the time, and are never smoothed for it."""

from collections.abc import Iterable, Sequence

import cv2

from shroudcam.filters.grid import area, blank, blobs, head_of, pare
from shroudcam.values import Box, Mask, size_of

WIDTH_FACTOR, HEIGHT_FACTOR, RAISE_SHARE = 1.4, 1.7, 0.15  # a face's box leaves out hair, ears and chin


def heads_of(people: Iterable[Mask], faces: Sequence[Box], within: Mask) -> Mask:
    """Without a face, as in profile, the thickest part at the top stands in: a raised arm is thinner."""
    size, heads = size_of(within), blank(size_of(within))
    for face in faces:
        width, height = (face.x1 - face.x0) * size.width, (face.y1 - face.y0) * size.height
        centre = face.x0 * size.width + width / 2, face.y0 * size.height + (0.5 - RAISE_SHARE) * height
        cv2.ellipse(heads, (centre, (WIDTH_FACTOR * width, HEIGHT_FACTOR * height), 0), 255, cv2.FILLED)
    for person in people:
        if not area(pare(heads, 2) & person):
            heads |= max(blobs(head_of(person)), key=lambda part: area(pare(part, 3)), default=0)
    return heads & within

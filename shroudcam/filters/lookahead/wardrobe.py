"""What the presenter looked like a while ago, so that what they have picked up since stands out."""

import cv2
import numpy as np

from shroudcam.filters import palette
from shroudcam.filters.grid import above, area, dense
from shroudcam.values import Image, Mask, size_of

FAMILIAR = 12  # out of 255, where 255 is a colour that fills one cell of the presenter
FADING = 0.95
SURPLUS = 5.0  # times as much of a colour as there ever was
FOUND_CORRELATION = 0.75


class Wardrobe:
    def __init__(self) -> None:
        self.counts = self._expected = np.zeros(palette.BINS, np.float32)
        self._portrait: tuple[Image, Mask] | None = None

    def learn(self, steady: Image, own: Mask) -> None:
        if area(own):
            colours = palette.colours_of(steady)
            self.counts = np.maximum(self.counts * FADING, palette.count(colours, own))
            # Without skin in other lights, every raised hand would be a new thing.
            self._expected = np.maximum(self.counts, palette.count_skin(colours, own))
            self._portrait = steady, own

    def strange(self, colours: Image) -> Mask:
        """Where the colours are none that the presenter has worn."""
        return dense(~above(palette.look_up(colours, self._expected, 255.0), FAMILIAR), 2, 0.55)

    def novel(self, colours: Image, body: Mask) -> Mask:
        """Where the body shows far more of a colour than it used to."""
        now = palette.count(colours, body)
        odds = palette.look_up(colours, now / (now + SURPLUS * self._expected + 1e-3), 255.0)
        return dense(above(odds, 127) & body, 2, 0.55)

    def holds(self, steady: Image, thing: Mask) -> bool:
        """Whether the presenter had this on before, unticked: a badge or a print that passes for a phone."""
        if self._portrait is None:
            return False
        portrait, own = self._portrait
        found = find_again(steady, thing, portrait)
        return found is not None and area(found & own) > area(found) / 2


def find_again(image: Image, thing: Mask, other: Image) -> Mask | None:
    """The place of a rigid thing in another picture, however far it has moved."""
    x, y, width, height = cv2.boundingRect(thing)
    scores = cv2.matchTemplate(other, image[y : y + height, x : x + width], cv2.TM_CCOEFF_NORMED)
    _, best, _, (left, top) = cv2.minMaxLoc(scores)
    if not best >= FOUND_CORRELATION or scores.min() == best:  # a flat patch matches everywhere
        return None
    return cv2.warpAffine(thing, np.array([[1.0, 0, left - x], [0, 1, top - y]]), size_of(thing))

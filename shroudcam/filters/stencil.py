"""Lay one picture over another through a mask that is on the grid."""

import cv2
import numpy as np

from shroudcam.filters.grid import area, grow, pare
from shroudcam.values import Image, Mask, Size, size_of

STRIP_CELLS = 12

type Tile = tuple[slice, slice]


class Stencil:
    """Mixing costs twenty times as much as copying, so it is done only in the tiles along an edge."""

    def __init__(self, alpha: Mask, size: Size) -> None:
        self._solid: list[Tile] = []
        self._mixed: list[tuple[Tile, Image, Image]] = []
        weights = cv2.resize(alpha, size)
        tops = np.arange(0, len(alpha), STRIP_CELLS)
        kinds = np.zeros((len(tops), alpha.shape[1] + 2), np.int8)
        kinds[:, 1:-1] = np.maximum.reduceat(grow(alpha, 1), tops) > 0
        kinds[:, 1:-1] += np.minimum.reduceat(pare(alpha, 1), tops) == 255
        strips, starts = np.nonzero(np.diff(kinds))
        ys = np.rint(np.append(tops, len(alpha)) * size.height / len(alpha)).astype(int).tolist()
        xs = np.rint(starts * size.width / alpha.shape[1]).astype(int).tolist()
        for strip, kind, x0, x1 in zip(
            strips.tolist(), kinds[strips, starts + 1].tolist(), xs, xs[1:], strict=False
        ):
            tile = slice(ys[strip], ys[strip + 1]), slice(x0, x1)
            if kind == 2:
                self._solid.append(tile)
            elif kind and weights[tile].size:
                weight = cv2.cvtColor(weights[tile], cv2.COLOR_GRAY2BGR)
                self._mixed.append((tile, weight, cv2.bitwise_not(weight)))

    def lay(self, layer: Image, base: Image) -> None:
        """In place on `base`."""
        for tile in self._solid:
            base[tile] = layer[tile]
        for tile, weight, rest in self._mixed:
            # Copies, since OpenCV works through a view one short row at a time.
            over, under = layer[tile].copy(), base[tile].copy()
            cv2.multiply(over, weight, over, 1 / 255)
            cv2.multiply(under, rest, under, 1 / 255)
            base[tile] = cv2.add(over, under, under)


def blend(base: Image, layer: Image, alpha: Mask) -> None:
    """Lay `layer` over `base`, in place. `layer` may be on the grid too."""
    if area(alpha):
        size = size_of(base)
        Stencil(alpha, size).lay(layer if layer.shape == base.shape else cv2.resize(layer, size), base)

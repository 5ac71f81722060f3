"""The first layer of a vision transformer, for a grid of any size."""

import math
from collections.abc import Sequence

import numpy as np

from shroudcam.models.graph import Graph
from shroudcam.models.runtime import Array


def embed_patches(
    graph: Graph,
    projection: tuple[Array, Array],
    class_token: Array,
    positions: Array,
    normalisation: tuple[Sequence[float], Sequence[float]],
) -> str:
    """The class token, then one token for each patch. `normalisation` is the colours' mean and spread."""
    weight, bias = projection
    width, (mean, spread) = len(weight), 255 * np.array(normalisation, np.float32)
    weight = weight.transpose(0, 2, 3, 1) / spread
    bias = bias - (weight * mean).sum(axis=(1, 2, 3))
    patches = graph.input("patches_rgb", np.uint8, [1, "patches", weight[0].size])
    x = graph.affine(graph.to_float(patches), weight.reshape(width, -1), bias, exact=True)

    positions = positions.reshape(-1, width)
    side = math.isqrt(len(positions) - 1)
    sizes = graph.op("Concat", np.array([1, width], np.int64), graph.input("grid", np.int64, [2]), axis=0)
    table = graph.op("Resize", positions[1:].T.reshape(1, width, side, side), "", "", sizes, mode="cubic")
    x = graph.op("Add", x, graph.op("Transpose", graph.reshape(table, 1, width, -1), perm=[0, 2, 1]))
    return graph.op("Concat", class_token.reshape(1, 1, width) + positions[0], x, axis=1)

"""The large models in floats, for GPUs. They are saved unoptimised, since each provider fuses differently."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from safetensors.numpy import load_file

from shroudcam.models import dino_graph, owl_graph, siglip_graph
from shroudcam.models.detr_graph import PROJECTIONS_FILE, DetrGraph
from shroudcam.models.half_precision import in_half_precision


class Builders:
    def __init__(self, graph_of: Callable[[Path], bytes]) -> None:
        self._graph_of = graph_of

    def fp32(self, target: Path, weights: Path) -> None:
        target.write_bytes(self._graph_of(weights))

    def fp16(self, target: Path, weights: Path) -> None:
        target.write_bytes(in_half_precision(self._graph_of(weights)))


def _detr(weights: Path) -> bytes:
    detr = DetrGraph(weights, ranges=None)
    return detr.graph.finish(detr.detections | detr.mask_features(load_file(PROJECTIONS_FILE)))


DETR = Builders(_detr)
SIGLIP_IMAGE = Builders(partial(siglip_graph.image_tower, int8=False))
DINO = Builders(partial(dino_graph.dino, int8=False))
OWL_IMAGE = Builders(partial(owl_graph.image_tower, int8=False))

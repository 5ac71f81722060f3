"""DINOv2 small as an ONNX graph that takes a picture of any size."""

from pathlib import Path

from shroudcam.models.graph import Graph
from shroudcam.models.patches_graph import embed_patches
from shroudcam.models.runtime import Array, save_optimised

_LAYERS, _HEADS = 12, 6
_EPSILON = 1e-6
_NORMALISATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def prepare(target: Path, weights: Path) -> None:
    save_optimised(dino(weights, int8=True), target)


def dino(weights: Path, *, int8: bool) -> bytes:
    graph = Graph(weights, int8=int8)
    x = embed_patches(
        graph,
        graph.parameters("embeddings.patch_embeddings.projection"),
        graph.weight("embeddings.cls_token"),
        graph.weight("embeddings.position_embeddings"),
        _NORMALISATION,
    )
    for index in range(_LAYERS):
        x = _layer(graph, x, f"encoder.layer.{index}")
    x = graph.layer_norm(x, "layernorm", _EPSILON)
    return graph.finish({"tokens": graph.op("LpNormalization", x, axis=2)})


def _layer(graph: Graph, x: str, layer: str) -> str:
    y = graph.layer_norm(x, f"{layer}.norm1", _EPSILON)
    query, key, value = (
        graph.linear(y, f"{layer}.attention.attention.{n}") for n in ("query", "key", "value")
    )
    y = graph.attention(query, key, value, _HEADS)
    x = graph.op("Add", x, graph.affine(y, *_scaled(graph, layer, "attention.output.dense", 1)))
    y = graph.op("Gelu", graph.linear(graph.layer_norm(x, f"{layer}.norm2", _EPSILON), f"{layer}.mlp.fc1"))
    return graph.op("Add", x, graph.affine(y, *_scaled(graph, layer, "mlp.fc2", 2), per_token=True))


def _scaled(graph: Graph, layer: str, part: str, number: int) -> tuple[Array, Array]:
    weight, bias = graph.parameters(f"{layer}.{part}")
    scale = graph.weight(f"{layer}.layer_scale{number}.lambda1")
    return weight * scale[:, None], bias * scale

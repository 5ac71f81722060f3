"""SigLIP's two towers as ONNX graphs."""

from pathlib import Path

import numpy as np

from shroudcam.models.graph import Graph
from shroudcam.models.runtime import save_optimised

_LAYERS, _HEADS, _WIDTH = 12, 12, 768
_PATCH, _PATCHES = 16, 14
_TOKENS = 64
_EPSILON = 1e-6


def prepare_image_tower(target: Path, weights: Path) -> None:
    save_optimised(image_tower(weights, int8=True), target)


def prepare_text_tower(target: Path, weights: Path) -> None:
    save_optimised(text_tower(weights), target)


def image_tower(weights: Path, *, int8: bool) -> bytes:
    graph = Graph(weights, int8=int8)
    side = _PATCH * _PATCHES
    x = graph.reshape(graph.input("image_rgb", np.uint8, [side, side, 3]), _PATCHES, _PATCH, _PATCHES, -1)
    x = graph.reshape(graph.op("Transpose", x, perm=[0, 2, 1, 3]), 1, _PATCHES**2, -1)
    weight, bias = graph.parameters("vision_model.embeddings.patch_embedding")
    weight = weight.transpose(0, 2, 3, 1).reshape(_WIDTH, -1)
    # The model expects pixels from -1 to 1, which folds into its first layer.
    x = graph.affine(graph.to_float(x), weight / 127.5, bias - weight.sum(axis=1), exact=True)
    x = graph.op("Add", x, graph.weight("vision_model.embeddings.position_embedding.weight"))
    x = graph.layer_norm(_encode(graph, x, "vision_model"), "vision_model.post_layernorm", _EPSILON)
    return graph.finish({"embedding": _unit(graph, _pool(graph, x))})


def text_tower(weights: Path) -> bytes:
    """In floats: it runs once for each phrase, so accuracy is worth more than speed."""
    graph = Graph(weights)
    tokens = graph.input("tokens", np.int64, [1, _TOKENS])
    x = graph.op("Gather", graph.weight("text_model.embeddings.token_embedding.weight"), tokens)
    x = graph.op("Add", x, graph.weight("text_model.embeddings.position_embedding.weight"))
    x = graph.layer_norm(_encode(graph, x, "text_model"), "text_model.final_layer_norm", _EPSILON)
    last = graph.op("Gather", x, np.int64(_TOKENS - 1), axis=1)
    return graph.finish({"embedding": _unit(graph, graph.linear(last, "text_model.head"))})


def _encode(graph: Graph, x: str, tower: str) -> str:
    for index in range(_LAYERS):
        layer = f"{tower}.encoder.layers.{index}"
        y = graph.layer_norm(x, f"{layer}.layer_norm1", _EPSILON)
        query, key, value = (graph.linear(y, f"{layer}.self_attn.{part}_proj") for part in "qkv")
        y = graph.linear(graph.attention(query, key, value, _HEADS), f"{layer}.self_attn.out_proj")
        x = graph.op("Add", x, y)
        y = graph.layer_norm(x, f"{layer}.layer_norm2", _EPSILON)
        x = graph.op("Add", x, _feed_forward(graph, y, f"{layer}.mlp"))
    return x


def _feed_forward(graph: Graph, x: str, layer: str) -> str:
    x = graph.op("Gelu", graph.linear(x, f"{layer}.fc1"), approximate="tanh")
    return graph.linear(x, f"{layer}.fc2", per_token=True)


def _pool(graph: Graph, x: str) -> str:
    head = "vision_model.head"
    weights = np.split(graph.weight(f"{head}.attention.in_proj_weight"), 3)
    biases = np.split(graph.weight(f"{head}.attention.in_proj_bias"), 3)
    query = graph.op("Identity", graph.weight(f"{head}.probe") @ weights[0].T + biases[0])
    key, value = (graph.affine(x, weights[part], biases[part]) for part in (1, 2))
    x = graph.linear(graph.attention(query, key, value, _HEADS), f"{head}.attention.out_proj")
    y = graph.layer_norm(x, f"{head}.layernorm", _EPSILON)
    return graph.op("Add", x, _feed_forward(graph, y, f"{head}.mlp"))


def _unit(graph: Graph, x: str) -> str:
    return graph.op("LpNormalization", graph.reshape(x, _WIDTH), axis=0)

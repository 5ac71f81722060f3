"""OWL-ViT's two towers as ONNX graphs."""

from pathlib import Path

import numpy as np

from shroudcam.models.graph import CONTRIB, Graph
from shroudcam.models.patches_graph import embed_patches
from shroudcam.models.runtime import save_optimised

_LAYERS = 12
_EPSILON = 1e-5
_NORMALISATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


def prepare_image_tower(target: Path, weights: Path) -> None:
    save_optimised(image_tower(weights, int8=True), target)


def image_tower(weights: Path, *, int8: bool) -> bytes:
    """For each patch: a box, and `rows` and `shifts` such that row · phrase + shift is the phrase's logit."""
    graph, tower = Graph(weights, int8=int8), "owlvit.vision_model"
    projection = graph.weight(f"{tower}.embeddings.patch_embedding.weight")
    x = embed_patches(
        graph,
        (projection, np.zeros(len(projection), np.float32)),
        graph.weight(f"{tower}.embeddings.class_embedding"),
        graph.weight(f"{tower}.embeddings.position_embedding.weight"),
        _NORMALISATION,
    )
    x = _encode(graph, graph.layer_norm(x, f"{tower}.pre_layernorm", _EPSILON), tower, heads=12)
    x = graph.layer_norm(x, f"{tower}.post_layernorm", _EPSILON)
    whole = graph.op("Gather", x, np.int64(0), axis=1)
    x = graph.op("Slice", x, *np.array([[1], [np.iinfo(np.int64).max], [1]], np.int64))
    x = graph.layer_norm(graph.op("Mul", x, whole), "layer_norm", _EPSILON)

    def head(source: str, layer: str) -> str:
        return graph.linear(source, layer, exact=True)

    scale = graph.op("Add", graph.op("Elu", head(x, "class_head.logit_scale")), np.float32(1))
    rows = graph.op("LpNormalization", head(x, "class_head.dense0"), axis=2)
    y = graph.op("Gelu", head(graph.op("Gelu", head(x, "box_head.dense0")), "box_head.dense1"))
    return graph.finish(
        {
            "rows": graph.op("Mul", rows, scale),
            "shifts": graph.op("Mul", head(x, "class_head.logit_shift"), scale),
            "box_logits": head(y, "box_head.dense2"),
        }
    )


def text_tower(weights: Path) -> bytes:
    graph, tower = Graph(weights), "owlvit.text_model"

    def look_up(table: str) -> str:
        indices = graph.input(f"{table}s", np.int64, [1, "length"])
        return graph.op("Gather", graph.weight(f"{tower}.embeddings.{table}_embedding.weight"), indices)

    x = _encode(graph, graph.op("Add", look_up("token"), look_up("position")), tower, heads=8, causal=True)
    last = graph.op(
        "Gather", graph.layer_norm(x, f"{tower}.final_layer_norm", _EPSILON), np.int64(-1), axis=1
    )
    x = graph.op("MatMul", last, graph.weight("owlvit.text_projection.weight").T)
    return graph.finish({"embedding": graph.op("LpNormalization", x, axis=1)})


def _encode(graph: Graph, x: str, tower: str, *, heads: int, causal: bool = False) -> str:
    for index in range(_LAYERS):
        layer = f"{tower}.encoder.layers.{index}"
        y = graph.layer_norm(x, f"{layer}.layer_norm1", _EPSILON)
        parts = [graph.linear(y, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        y = graph.op(
            "MultiHeadAttention", *parts, domain=CONTRIB, num_heads=heads, unidirectional=int(causal)
        )
        x = graph.op("Add", x, graph.linear(y, f"{layer}.self_attn.out_proj"))
        y = graph.linear(graph.layer_norm(x, f"{layer}.layer_norm2", _EPSILON), f"{layer}.mlp.fc1")
        y = graph.op("QuickGelu", y, domain=CONTRIB, alpha=1.702)
        x = graph.op("Add", x, graph.linear(y, f"{layer}.mlp.fc2", per_token=True))
    return x

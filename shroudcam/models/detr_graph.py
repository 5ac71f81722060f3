"""DETR as an ONNX graph that takes a picture of any size."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from shroudcam.models.graph import Graph
from shroudcam.models.recipe import DATA
from shroudcam.models.resnet_graph import Ranges, ResNet
from shroudcam.models.runtime import Array, save_optimised

RANGES_FILE = DATA / "detr_ranges.json"
PROJECTIONS_FILE = DATA / "mask_projections.safetensors"
_LAYERS, _HEADS, _WIDTH, _QUERIES = 6, 8, 256, 100
_EPSILON = 1e-5


def prepare(target: Path, weights: Path) -> None:
    detr = DetrGraph(weights, shipped_ranges())
    features = detr.mask_features(load_file(PROJECTIONS_FILE))
    save_optimised(detr.graph.finish(detr.detections | features), target)


def shipped_ranges() -> Ranges:
    ranges: Ranges = json.loads(RANGES_FILE.read_text("utf-8"))
    return ranges


class DetrGraph:
    """Without `ranges` everything stays in floats."""

    def __init__(self, weights: Path, ranges: Ranges | None) -> None:
        self.graph = graph = Graph(weights, int8=ranges is not None)
        self.backbone = ResNet(graph, ranges)
        self.stages = self.backbone.stages(graph.input("image_rgb", np.uint8, [1, "height", "width", 3]))
        self._positions = graph.input("positions", np.float32, [1, "places", _WIDTH])
        weight, bias = graph.parameters("model.input_projection")
        tokens = self.backbone.project(self.stages[-1], weight[:, :, 0, 0], bias)
        self.memory = self._encode(graph.reshape(tokens, 1, -1, _WIDTH))
        self.queries, self.attention = self._decode(self.memory)
        self.detections = {
            "logits": graph.linear(self.queries, "class_labels_classifier", exact=True),
            "boxes": self._boxes(self.queries),
        }

    def mask_features(self, projections: Mapping[str, Array]) -> dict[str, str]:
        """What the mask head reads. The maps are narrowed here, while they are still integers."""

        def layer(name: str) -> tuple[Array, Array]:
            return projections[f"{name}.weight"].astype(np.float32), projections[f"{name}.bias"]

        features = {
            f"stage{n}": self.backbone.project(self.stages[n - 1], *layer(f"stage{n}")) for n in (1, 2, 3)
        }
        memory = self.graph.affine(self.memory, *layer("memory"), exact=True)
        return features | {"memory": memory, "queries": self.queries, "attention": self.attention}

    def _encode(self, x: str) -> str:
        for index in range(_LAYERS):
            layer = f"model.encoder.layers.{index}"
            placed = self.graph.op("Add", x, self._positions)
            x, _, _ = self._attend(x, f"{layer}.self_attn", placed, placed, x)
            x = self._feed_forward(x, layer)
        return x

    def _decode(self, memory: str) -> tuple[str, str]:
        graph = self.graph
        slots = graph.op("Identity", graph.weight("model.query_position_embeddings.weight")[None])
        keys = graph.op("Add", memory, self._positions)
        x = graph.op("Identity", np.zeros((1, _QUERIES, _WIDTH), np.float32))
        for index in range(_LAYERS):
            layer = f"model.decoder.layers.{index}"
            placed = graph.op("Add", x, slots)
            x, _, _ = self._attend(x, f"{layer}.self_attn", placed, placed, x)
            x, query, key = self._attend(x, f"{layer}.encoder_attn", graph.op("Add", x, slots), keys, memory)
            x = self._feed_forward(x, layer)
        return graph.layer_norm(x, "model.decoder.layernorm", _EPSILON), self._attention_map(query, key)

    def _attend(self, x: str, layer: str, query: str, key: str, value: str) -> tuple[str, str, str]:
        graph = self.graph
        query, key = graph.linear(query, f"{layer}.q_proj"), graph.linear(key, f"{layer}.k_proj")
        found = graph.attention(query, key, graph.linear(value, f"{layer}.v_proj"), _HEADS)
        x = graph.op("Add", x, graph.linear(found, f"{layer}.out_proj"))
        return graph.layer_norm(x, f"{layer}_layer_norm", _EPSILON), query, key

    def _feed_forward(self, x: str, layer: str) -> str:
        graph = self.graph
        y = graph.linear(graph.op("Relu", graph.linear(x, f"{layer}.fc1")), f"{layer}.fc2")
        return graph.layer_norm(graph.op("Add", x, y), f"{layer}.final_layer_norm", _EPSILON)

    def _attention_map(self, query: str, key: str) -> str:
        """Heads × queries × places, before the softmax: it tells apart two things that share a box."""
        graph, depth = self.graph, _WIDTH // _HEADS
        query = graph.op("Transpose", graph.reshape(query, -1, _HEADS, depth), perm=[1, 0, 2])
        key = graph.op("Transpose", graph.reshape(key, -1, _HEADS, depth), perm=[1, 2, 0])
        return graph.op("Mul", graph.op("MatMul", query, key), np.float32(depth**-0.5))

    def _boxes(self, x: str) -> str:
        for index, activation in enumerate(("Relu", "Relu", "Sigmoid")):
            x = self.graph.op(activation, self.graph.linear(x, f"bbox_predictor.layers.{index}", exact=True))
        return x

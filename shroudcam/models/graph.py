"""Write ONNX graphs straight from published weights, which spares users PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from safetensors import safe_open

from shroudcam.models.quantisation import ROTATION_BLOCK_SIZE, build_rotation, quantise_weights
from shroudcam.models.runtime import Array

CONTRIB = "com.microsoft"  # ONNX Runtime's own fused operators
_MIN_TOKEN_SCALE = np.float32(1e-6)  # avoids 0 / 0 for an all-zero token


class Graph:
    """Tensors are passed around by name; arrays given as inputs become constants."""

    def __init__(self, weights: Path, *, int8: bool = False) -> None:
        self.int8 = int8
        self._weights: Any = safe_open(weights, "np")
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._rotated: dict[str, str] = {}  # by input tensor, so that query, key and value share a rotation

    def weight(self, name: str) -> Array:
        return np.asarray(self._weights.get_tensor(name), np.float32)

    def parameters(self, layer: str) -> tuple[Array, Array]:
        return self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int | str]) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def op(self, kind: str, *inputs: str | Array | np.generic, domain: str = "", **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape, np.int64))

    def to_float(self, x: str) -> str:
        return self.op("Cast", x, to=TensorProto.FLOAT)

    def linear(self, x: str, layer: str, *, exact: bool = False, per_token: bool = False) -> str:
        return self.affine(x, *self.parameters(layer), exact=exact, per_token=per_token)

    def affine(
        self, x: str, weight: Array, bias: Array, *, exact: bool = False, per_token: bool = False
    ) -> str:
        """`exact` keeps a sensitive layer in fp32 even in an int8 graph.

        The runtime quantises `x` with one scale. `per_token` normalises each token first, for inputs in
        which a few tokens are many times larger than the rest, such as an MLP's hidden activations.
        """
        if exact or not self.int8:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        rotated_weight = weight.reshape(-1, ROTATION_BLOCK_SIZE) @ build_rotation()
        integers, scale = quantise_weights(rotated_weight.reshape(weight.shape))
        x = self._rotate_channels(x)
        if not per_token:
            return self.op("DynamicQuantizeMatMul", x, integers.T, scale, "", bias, domain=CONTRIB)
        token_scale = self.op(
            "Max", self.op("ReduceMax", self.op("Abs", x), np.array([-1])), _MIN_TOKEN_SCALE
        )
        x = self.op("Div", x, token_scale)
        product = self.op("DynamicQuantizeMatMul", x, integers.T, scale, domain=CONTRIB)
        return self.op("Add", self.op("Mul", product, token_scale), bias)

    def layer_norm(self, x: str, layer: str, epsilon: float) -> str:
        return self.op("LayerNormalization", x, *self.parameters(layer), epsilon=epsilon)

    def attention(self, query: str, key: str, value: str, heads: int) -> str:
        return self.op("MultiHeadAttention", query, key, value, domain=CONTRIB, num_heads=heads)

    def finish(self, outputs: Mapping[str, str]) -> bytes:
        renames = [helper.make_node("Identity", [tensor], [name]) for name, tensor in outputs.items()]
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes + renames, "graph", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())

    def _rotate_channels(self, x: str) -> str:
        if x not in self._rotated:
            blocks = self.op("MatMul", self.reshape(x, -1, ROTATION_BLOCK_SIZE), build_rotation())
            self._rotated[x] = self.op("Reshape", blocks, self.op("Shape", x))
        return self._rotated[x]

    def _constant(self, value: Array | np.generic) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

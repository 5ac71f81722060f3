"""Turn one of our fp32 graphs into mixed precision, with the same inputs and outputs.

Products run in fp16. Norms and the sums that layers add to stay in fp32, which is where fp16 overflows.
"""

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

_ALWAYS_HALF = {"Conv", "MatMul", "MultiHeadAttention"}
_NEVER_HALF = {"LayerNormalization", "LpNormalization", "Sigmoid"}


def in_half_precision(graph: bytes) -> bytes:
    model = onnx.load_from_string(graph)
    nodes = _Rewriter(model.graph).nodes
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return bytes(model.SerializeToString())


class _Rewriter:
    """Relies on what `Graph` writes: nodes in order, one output each, and no constant used twice."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.nodes: list[NodeProto] = []
        self._constants = {constant.name: constant for constant in graph.initializer}
        self._results = {output.name for output in graph.output}
        self._pixels = {node.output[0] for node in graph.node if node.op_type == "Cast"}
        self._halves: set[str] = set()
        self._casts: dict[str, str] = {}
        for node in graph.node:
            is_half = self._suits_half(node)
            node.input[:] = [self._as(name, half=is_half) for name in node.input]
            self.nodes.append(node)
            if is_half:
                self._halves.add(node.output[0])

    def _suits_half(self, node: NodeProto) -> bool:
        # Weights that take raw pixels have the scaling folded in, which makes them too small for fp16.
        if node.op_type in _NEVER_HALF or node.output[0] in self._results or node.input[0] in self._pixels:
            return False
        computed = {name for name in node.input if name not in self._constants}
        return node.op_type in _ALWAYS_HALF or (bool(computed) and computed <= self._halves)

    def _as(self, name: str, *, half: bool) -> str:
        if constant := self._constants.get(name):
            if half and constant.data_type == TensorProto.FLOAT:
                constant.CopyFrom(
                    numpy_helper.from_array(numpy_helper.to_array(constant).astype(np.float16), name)
                )
            return name
        if (name in self._halves) == half:
            return name
        if name not in self._casts:
            self._casts[name] = f"{name}_cast"
            to = TensorProto.FLOAT16 if half else TensorProto.FLOAT
            self.nodes.append(helper.make_node("Cast", [name], [self._casts[name]], to=to))
        return self._casts[name]

"""A room model in the format of `train-rooms`, small enough for any test and made without PyTorch."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from shroudcam.models.onnx_rooms import INPUT, OUTPUT, room_metadata

SIDE = 32


def write_room_file(path, rooms=("bathroom", "kitchen", "office"), *, weights=None, metadata=None):
    """The first room is red, the second green and the third blue. Any others never win."""
    weights = np.eye(3, len(rooms)) / 32 if weights is None else weights
    graph = helper.make_graph(
        [
            helper.make_node("Cast", [INPUT], ["values"], to=TensorProto.FLOAT),
            helper.make_node("ReduceMean", ["values"], ["colour"], axes=[1, 2], keepdims=0),
            helper.make_node("MatMul", ["colour", "weights"], ["logits"]),
            helper.make_node("Softmax", ["logits"], [OUTPUT]),
        ],
        "rooms",
        [helper.make_tensor_value_info(INPUT, TensorProto.UINT8, ["pictures", SIDE, SIDE, 3])],
        [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["pictures", weights.shape[1]])],
        [numpy_helper.from_array(weights.astype(np.float32), "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, room_metadata(rooms, SIDE) if metadata is None else metadata)
    onnx.save(model, path)
    return path

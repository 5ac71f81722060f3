"""Write a checkpoint as the ONNX file that the package ships.

python -m training.presenter.export CHECKPOINT [TARGET]
"""

import argparse
import warnings
from io import BytesIO
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from training.presenter.network import CLASS_COUNT, HEAD, PRESENTER, PresenterNetwork

DEFAULT_TARGET = Path(__file__).parents[2] / "shroudcam" / "models" / "data" / "presenter.onnx"
MIN_HALF_PRECISION_SIZE = 1000  # smaller tensors include biases and constants, which stay exact


class InferenceNetwork(nn.Module):
    """Takes one BGR image, and gives the probabilities of presenter, other person, held object and head."""

    def __init__(self, network: PresenterNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image_bgr: Tensor, anchor: Tensor) -> Tensor:
        logits = self.network(image_bgr.permute(2, 0, 1)[None, [2, 1, 0]].float() / 255, anchor[None])[0]
        odds = logits[:CLASS_COUNT].clamp(-40, 40).exp()  # ONNX Runtime's softmax is slow across channels
        return torch.cat([odds[PRESENTER:] / odds.sum(0), logits[HEAD:].sigmoid()])


def store_weights_in_half_precision(graph: onnx.GraphProto) -> None:
    """Halve the file. ONNX Runtime folds the casts as it loads, so it still computes in fp32."""
    for tensor in graph.initializer:
        values = onnx.numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size >= MIN_HALF_PRECISION_SIZE:
            name = tensor.name
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.fp16"))
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("target", type=Path, nargs="?", default=DEFAULT_TARGET)
    arguments = parser.parse_args()
    network = PresenterNetwork()
    network.load_state_dict(torch.load(arguments.checkpoint, map_location="cpu"))
    graph = BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            InferenceNetwork(network).eval(),
            (torch.zeros(144, 256, 3, dtype=torch.uint8), torch.tensor([128.0, 60.0, 20.0])),
            graph,
            input_names=["image_bgr", "anchor"],
            output_names=["probabilities"],
            dynamic_axes={"image_bgr": {0: "height", 1: "width"}, "probabilities": {1: "rows", 2: "columns"}},
            opset_version=18,
            dynamo=False,  # the newer exporter writes source paths into the file
        )
    model = onnx.load_model_from_string(graph.getvalue())
    store_weights_in_half_precision(model.graph)
    arguments.target.write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()

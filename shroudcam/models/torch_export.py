"""Write a PyTorch network as an ONNX file. Only training imports this."""

import warnings
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

import onnx
import torch


def export_onnx(
    network: torch.nn.Module,
    examples: Mapping[str, torch.Tensor],
    output: str,
    target: Path,
    *,
    free_axes: Mapping[int, str],
    metadata: Mapping[str, str] | None = None,
) -> None:
    """`examples` holds each input by name, in order. `free_axes` vary in every input and in the output."""
    graph = BytesIO()
    # The newer exporter, which PyTorch urges, needs another package and writes source paths into the file.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network,
            tuple(examples.values()),
            graph,
            input_names=list(examples),
            output_names=[output],
            dynamic_axes={name: dict(free_axes) for name in (*examples, output)},
            opset_version=18,
            dynamo=False,
        )
    model = onnx.load_model_from_string(graph.getvalue())
    onnx.helper.set_model_props(model, dict(metadata or {}))
    target.write_bytes(model.SerializeToString())

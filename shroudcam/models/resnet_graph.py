"""DETR's ResNet-50 backbone, in floats or, given activation ranges, in 8-bit integers throughout."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from shroudcam.models.graph import CONTRIB, Graph
from shroudcam.models.quantisation import quantise_weights
from shroudcam.models.runtime import Array

type Ranges = Mapping[str, Sequence[float]]  # the lowest and highest value of each activation

_PREFIX = "model.backbone.conv_encoder.model"
_BLOCKS = (3, 4, 6, 3)
_MEAN_RGB = np.array([0.485, 0.456, 0.406], np.float32) * 255
_DEVIATION_RGB = np.array([0.229, 0.224, 0.225], np.float32) * 255


class Activation(NamedTuple):
    tensor: str
    scale: np.float32 = np.float32(1)
    zero: np.uint8 = np.uint8(0)


class ResNet:
    def __init__(self, graph: Graph, ranges: Ranges | None) -> None:
        self._graph = graph
        self._ranges = ranges
        self.activations: dict[str, str] = {}  # every tensor that needs a range, for calibration

    def stages(self, image_rgb: str) -> list[Activation]:
        """The feature maps at strides 4, 8, 16 and 32, channels first."""
        x = self._stem(self._normalise(image_rgb))
        pooled = self._graph.op("MaxPool", x.tensor, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        x = x._replace(tensor=pooled)
        stages = []
        for stage, blocks in enumerate(_BLOCKS, 1):
            for block in range(blocks):
                stride = 2 if stage > 1 and block == 0 else 1
                x = self._bottleneck(x, f"layer{stage}.{block}", stride, widens=block == 0)
            stages.append(x)
        return stages

    def floats(self, x: Activation) -> str:
        """The map as real numbers, channels last."""
        tensor = self._graph.op("Transpose", x.tensor, perm=[0, 2, 3, 1])
        return self._graph.op("DequantizeLinear", tensor, x.scale, x.zero) if self._ranges else tensor

    def project(self, x: Activation, weight: Array, bias: Array) -> str:
        """A linear layer at every place, channels last."""
        graph = self._graph
        if not self._ranges:
            return graph.affine(self.floats(x), weight, bias)
        integers, scale = quantise_weights(weight)
        tensor = graph.op("Transpose", x.tensor, perm=[0, 2, 3, 1])
        return graph.op(
            "MatMulIntegerToFloat", tensor, integers.T, x.scale, scale, x.zero, "", bias, domain=CONTRIB
        )

    def _normalise(self, image_rgb: str) -> str:
        graph = self._graph
        # Broadcasting over three channels is ten times slower than over runs of 32 pixels.
        x = graph.to_float(graph.reshape(image_rgb, -1, 3 * 32))
        x = graph.op("Mul", graph.op("Sub", x, np.tile(_MEAN_RGB, 32)), np.tile(1 / _DEVIATION_RGB, 32))
        if self._ranges:
            x = graph.op("QuantizeLinear", x, *self._grid("input"))
        return graph.op("Reshape", x, graph.op("Shape", image_rgb))

    def _stem(self, pixels: str) -> Activation:
        """The 7×7 layer at stride 2, as a 4×4 one over blocks of 2×2 pixels.

        The sums are the same, but the runtime's fast kernels need channels in fours.
        """
        graph = self._graph
        rows = graph.reshape(graph.reshape(pixels, 1, 0, -1, 6), -1, 2, 0, 6)
        blocks = graph.reshape(graph.op("Transpose", rows, perm=[0, 2, 1, 3]), 0, 0, 12)
        x = graph.op("Transpose", graph.op("Unsqueeze", blocks, np.array([0])), perm=[0, 3, 1, 2])
        weight, bias = self._folded("conv1", "bn1")
        weight = np.pad(weight, [(0, 0), (0, 0), (1, 0), (1, 0)]).reshape(-1, 3, 4, 2, 4, 2)
        weight = weight.transpose(0, 3, 5, 1, 2, 4).reshape(-1, 12, 4, 4)
        blocked = self._activation("input", x, relu=False)
        return self._convolve(blocked, "conv1", weight, bias, relu=True, pads=[2, 2, 1, 1])

    def _bottleneck(self, x: Activation, name: str, stride: int, *, widens: bool) -> Activation:
        y = self._conv(x, f"{name}.conv1", f"{name}.bn1")
        y = self._conv(y, f"{name}.conv2", f"{name}.bn2", stride=stride)
        y = self._conv(y, f"{name}.conv3", f"{name}.bn3", relu=False)
        if widens:
            x = self._conv(x, f"{name}.downsample.0", f"{name}.downsample.1", stride=stride, relu=False)
        if self._ranges:
            total = self._graph.op("QLinearAdd", *x, *y, *self._grid(name), domain=CONTRIB)
        else:
            total = self._graph.op("Add", x.tensor, y.tensor)
        return self._activation(name, total, relu=True)

    def _conv(self, x: Activation, name: str, norm: str, *, stride: int = 1, relu: bool = True) -> Activation:
        weight, bias = self._folded(name, norm)
        pads = [weight.shape[-1] // 2] * 4
        return self._convolve(x, name, weight, bias, relu=relu, strides=[stride] * 2, pads=pads)

    def _convolve(
        self, x: Activation, name: str, weight: Array, bias: Array, *, relu: bool, **shape: list[int]
    ) -> Activation:
        graph = self._graph
        if not self._ranges:
            return self._activation(name, graph.op("Conv", x.tensor, weight, bias, domain="", **shape), relu)
        # A channel that training switched off has tiny weights, on whose scale its bias would overflow.
        integers, scale = quantise_weights(weight)
        floor = np.abs(bias) / x.scale / 2**30
        integers[scale < floor] = 0
        scale = np.maximum(scale, floor)
        kernel = (integers, scale, np.zeros(len(scale), np.int8))
        offset = np.rint(bias / (scale * x.scale)).astype(np.int32)
        y = graph.op("QLinearConv", *x, *kernel, *self._grid(name), offset, domain="", **shape)
        return self._activation(name, y, relu)

    def _folded(self, conv: str, norm: str) -> tuple[Array, Array]:
        gain, shift, mean, variance = (
            self._graph.weight(f"{_PREFIX}.{norm}.{part}")
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = gain / np.sqrt(variance + 1e-5)
        return self._graph.weight(f"{_PREFIX}.{conv}.weight") * gain[:, None, None, None], shift - mean * gain

    def _activation(self, name: str, tensor: str, relu: bool) -> Activation:
        if self._ranges:  # a range that starts at zero is the ReLU
            return Activation(tensor, *self._grid(name))
        self.activations[name] = self._graph.op("Relu", tensor) if relu else tensor
        return Activation(self.activations[name])

    def _grid(self, name: str) -> tuple[np.float32, np.uint8]:
        assert self._ranges
        low, high = self._ranges[name]
        scale = (high - low) / 255
        return np.float32(scale), np.uint8(round(-low / scale))

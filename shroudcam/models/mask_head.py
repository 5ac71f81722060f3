"""Give DETR's boxes an outline, with a small network of our own that reads DETR's features."""

from collections.abc import Mapping
from dataclasses import replace

from shroudcam.models.detections import sigmoid, soft_mask
from shroudcam.models.mask_input import head_inputs, widened
from shroudcam.models.recipe import DATA
from shroudcam.models.runtime import Array, Network
from shroudcam.values import Instance


class MaskHead:
    def __init__(self) -> None:
        self._network = Network(DATA / "mask_head.onnx")  # too small to gain from threads

    def outlined(
        self, instance: Instance, query: int, image_rgb: Array, features: Mapping[str, Array]
    ) -> Instance:
        window = widened(instance.box, image_rgb)
        inputs = head_inputs(image_rgb, features, query, window)
        logits = self._network.run({name: value[None] for name, value in inputs.items()})["logits"][0]
        return replace(instance, mask=soft_mask(sigmoid(logits)), mask_box=window)

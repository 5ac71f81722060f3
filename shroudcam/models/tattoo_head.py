"""Judge each of DINOv2's patches with a small network of our own."""

from shroudcam.models.recipe import DATA
from shroudcam.models.runtime import Array, Network

HEAD_FILE = DATA / "tattoo_head.onnx"


class TattooHead:
    def __init__(self) -> None:
        self._network = Network(HEAD_FILE)  # too small to gain from threads

    def __call__(self, patches: Array) -> Array:
        """The log odds of a tattoo, rows × columns."""
        logits: Array = self._network.run({"patches": patches[None]})["logits"][0]
        return logits

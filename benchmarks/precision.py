"""How the int8 and fp16 graphs differ from fp32, and what each takes: python -m benchmarks.precision PHOTOS

The float graphs run on the GPU if there is one that works.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnx import TensorProto, helper

from shroudcam.app.perception import QUICK_PIXELS
from shroudcam.models import accelerator, dino, owl, recipes
from shroudcam.models.detr_input import detr_inputs
from shroudcam.models.patches import grid_of, patch_inputs
from shroudcam.models.pictures import resized
from shroudcam.models.recipe import Recipe
from shroudcam.models.runtime import Array, Network
from shroudcam.models.siglip import IMAGE_SIZE
from shroudcam.models.store import ModelStore
from shroudcam.values import Image

type Tensors = dict[str, Array]
BASIC_SCORE = 0.3


def score_gaps(found: Tensors, right: Tensors) -> Array:
    """For each class that either graph gives the basic score, how far their best scores lie apart."""

    def best(outputs: Tensors) -> Array:
        odds = np.exp(outputs["logits"][0] - outputs["logits"][0].max(axis=1, keepdims=True))
        return (odds / odds.sum(axis=1, keepdims=True))[:, :-1].max(axis=0)

    ours, theirs = best(found), best(right)
    return np.abs(ours - theirs)[np.maximum(ours, theirs) >= BASIC_SCORE]


def angle_gaps(name: str) -> Callable[[Tensors, Tensors], Array]:
    """One minus the cosine, for each vector."""

    def gaps(found: Tensors, right: Tensors) -> Array:
        a, b = (one[name] / np.linalg.norm(one[name], axis=-1, keepdims=True) for one in (found, right))
        return np.ravel(1 - (a * b).sum(axis=-1))

    return gaps


def patches(count: int, side: int) -> Callable[[Image], Tensors]:
    return lambda image: patch_inputs(image, grid_of(image, count), side)


MODELS = {
    recipes.DETR: (lambda image: detr_inputs(image, QUICK_PIXELS), score_gaps),
    recipes.SIGLIP_IMAGE: (
        lambda image: {"image_rgb": cv2.cvtColor(resized(image, IMAGE_SIZE), cv2.COLOR_BGR2RGB)},
        angle_gaps("embedding"),
    ),
    recipes.DINO: (patches(256, dino.PATCH), angle_gaps("tokens")),
    recipes.OWL_IMAGE: (patches(144, owl.PATCH), angle_gaps("rows")),
}


def answers(network: Network, inputs: list[Tensors]) -> tuple[list[Tensors], float]:
    outputs, times_ms = [], []
    for one in inputs:
        started_s = time.perf_counter()
        outputs.append(network.run(one))
        times_ms.append((time.perf_counter() - started_s) * 1000)
    return outputs, float(np.median(times_ms))


def largest_half(graph: Path, inputs: list[Tensors]) -> float:
    """A processor may work out fp16 layers in fp32, which would hide an overflow past 65504."""
    model = onnx.load(graph)
    halves = {item.name for item in model.graph.initializer if item.data_type == TensorProto.FLOAT16}
    del model.graph.output[:]
    for node in list(model.graph.node):
        is_cast = node.op_type == "Cast"
        if node.attribute[0].i == TensorProto.FLOAT16 if is_cast else halves.intersection(node.input):
            halves.add(name := node.output[0])
            model.graph.node.append(helper.make_node("Abs", [name], [f"{name}_size"]))
            model.graph.node.append(helper.make_node("ReduceMax", [f"{name}_size"], [f"{name}_peak"]))
            model.graph.output.append(helper.make_empty_tensor_value_info(f"{name}_peak"))
    outputs, _ = answers(Network(model.SerializeToString()), inputs)
    return max(float(peak.max()) for one in outputs for peak in one.values())


def compare(store: ModelStore, recipe: Recipe, images: list[Image]) -> None:
    feed, gaps_of = MODELS[recipe]
    inputs = [feed(image) for image in images]
    full, half = (store.prepared(recipes.gpu_recipe(recipe, half=half)) for half in (False, True))
    right, time_ms = answers(Network(full, gpu_graph=full), inputs)
    print(f"| {recipe.name} | fp32 | {accelerator.provider()} | {time_ms:.0f} | | | |")
    for name, graph, gpu_graph in (("fp16", half, half), ("int8", store.prepared(recipe), None)):
        found, time_ms = answers(Network(graph, gpu_graph=gpu_graph), inputs)
        gaps = np.concatenate([gaps_of(*pair) for pair in zip(found, right, strict=True)])
        place = accelerator.provider() if gpu_graph else "CPU"
        peak = f"{largest_half(half, inputs):.0f}" if gpu_graph else ""
        figures = f"{time_ms:.0f} | {gaps.mean():.1e} | {gaps.max():.1e} | {peak}"
        print(f"| {recipe.name} | {name} | {place} | {figures} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEG photos")
    parser.add_argument("--count", type=int, default=20)
    arguments = parser.parse_args()
    images = [cv2.imread(str(path)) for path in sorted(arguments.photos.glob("*.jpg"))[: arguments.count]]
    if not images:
        parser.error(f"{arguments.photos} holds no .jpg file")
    images += [np.full((360, 640, 3), level, np.uint8) for level in (0, 255)]  # a covered lens, and glare
    print("| Model | Precision | On | Median ms | Mean gap | Largest gap | Largest fp16 value |")
    print("|---" * 7 + "|")
    for recipe in MODELS:
        compare(ModelStore(), recipe, images)


if __name__ == "__main__":
    main()

"""Run the shipped detector over the training photos once, keeping what the mask head learns from."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from shroudcam.models.detr import boxed_instances
from shroudcam.models.detr_graph import DetrGraph, shipped_ranges
from shroudcam.models.detr_input import detr_inputs
from shroudcam.models.mask_input import STRIDES, cut_picture, head_inputs, widened
from shroudcam.models.runtime import Array, Network
from shroudcam.values import Box, Mask
from training.coco_data import matches, photos

CHANNELS = {"stage1": 16, "stage2": 32, "stage3": 64, "memory": 64}
PIXELS = 640 * 352


@dataclass(frozen=True)
class Example:
    image_rgb: Array
    features: dict[str, Array]
    query: int
    box: Box  # as detected, since that is what the head will be given
    mask: Mask

    def sample(self, random: np.random.Generator) -> tuple[dict[str, Array], Array]:
        # DETR was trained on these photos, so its boxes are better here than they will be in use.
        sides = np.array([self.box.width, self.box.height] * 2)
        box = Box(*(np.array(self.box) + sides * random.uniform(-0.05, 0.05, 4)).tolist())
        window = widened(box, self.image_rgb)
        inputs = head_inputs(self.image_rgb, self.features, self.query, window)
        return inputs, cut_picture(self.mask, window).astype(np.float32) / 255


def fit_projections(weights: Path, annotations: Path) -> dict[str, Array]:
    """Whitened principal components of each map: a few hundred photos are too few to learn these."""
    detr = DetrGraph(weights, shipped_ranges())
    maps = {f"stage{n}": detr.backbone.floats(detr.stages[n - 1]) for n in (1, 2, 3)}
    network = Network(detr.graph.finish(maps | {"memory": detr.memory}))
    random = np.random.default_rng(0)
    samples: dict[str, list[Array]] = {name: [] for name in STRIDES}
    for image, _ in islice(photos(annotations), 0, None, 6):
        for name, values in network.run(detr_inputs(image, PIXELS)).items():
            samples[name].append(random.choice(values.reshape(-1, values.shape[-1]), 200))
    projections = {}
    for name, count in CHANNELS.items():
        rows = np.concatenate(samples[name])
        variances, axes = np.linalg.eigh(np.cov(rows.T))
        weight = np.ascontiguousarray((axes[:, -count:] / np.sqrt(variances[-count:])).T, np.float16)
        projections[f"{name}.weight"] = weight
        projections[f"{name}.bias"] = -weight.astype(np.float32) @ rows.mean(axis=0)
    return projections


def collect(weights: Path, annotations: Path, projections: dict[str, Array]) -> list[Example]:
    """Each photo as it is, and mirrored at another size."""
    detr = DetrGraph(weights, shipped_ranges())
    network = Network(detr.graph.finish(detr.detections | detr.mask_features(projections)))
    random = np.random.default_rng(0)
    examples = []
    for image, truths in photos(annotations):
        for mirrored in (False, True):
            pixels = int(PIXELS * random.uniform(0.4, 1.2)) if mirrored else PIXELS
            inputs = detr_inputs(cv2.flip(image, 1) if mirrored else image, pixels)
            features = network.run(inputs, release_memory=True)
            found = boxed_instances(features["logits"][0], features["boxes"][0])
            queries = {instance: query for query, instance in found.items()}
            seen = [replace(truth, box=_mirror(truth.box)) for truth in truths] if mirrored else truths
            for instance, truth in matches(list(queries), seen):
                mask = truth.mask(*image.shape[:2])
                mask = cv2.flip(mask, 1) if mirrored else mask
                examples.append(
                    Example(inputs["image_rgb"][0], features, queries[instance], instance.box, mask)
                )
    return examples


def _mirror(box: Box) -> Box:
    return Box(1 - box.x1, box.y0, 1 - box.x0, box.y1)

"""Find and outline things with the user's own ONNX file, in RF-DETR-Seg's export format."""

import math
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import cv2
import numpy as np

from shroudcam.models.class_names import labels_among
from shroudcam.models.detections import (
    LEAST_OBJECTNESS,
    boxed,
    corners_of,
    needs_mask,
    outlined,
    sigmoid,
    soft_mask,
)
from shroudcam.models.errors import ModelError
from shroudcam.models.mask_input import widened
from shroudcam.models.pictures import require_picture
from shroudcam.models.rfdetr_export import (
    BOXES,
    LOGITS,
    Export,
    column_names,
    not_an_export,
    read_export,
    require_named,
)
from shroudcam.models.runtime import Array, Network
from shroudcam.values import Box, Image, Instance, ShroudcamError

_TRIAL_PIXELS = 384 * 384
_MASK_ZOOM = 4  # masks come at a quarter of the input's size, and an edge lies where the logits cross zero


class IndependentlyScored(Instance):
    """Each label has a sigmoid of its own, so a thing can be 0.8 a tv and 0.7 a laptop."""

    def score_as(self, labels: Iterable[str]) -> float:
        """The chance that at least one of the labels is right."""
        chance = 0.0
        for label in sorted(self.scores.keys() & labels):
            chance += (1 - chance) * self.scores[label]
        return chance


def labels_of(path: Path) -> tuple[str, ...]:
    export = read_export(path)
    labels = labels_among(column_names(path, export))
    if export.masks_name is None:
        # A presenter who filled their whole box would shield whatever else stands in it.
        labels = tuple(label for label in labels if label != "person")
    if not labels:
        raise ModelError(
            f"{path} finds only people, and gives no masks for them. Export an RF-DETR-Seg model."
        )
    return labels


class RfDetrSegmenter:
    def __init__(self, path: Path, *, threads: int = 1) -> None:
        self.labels = labels_of(path)
        self._path, self._export = path, read_export(path)
        self._names = column_names(path, self._export)
        self._columns = [np.flatnonzero(np.array(self._names) == label) for label in self.labels]
        try:
            self._network = Network(path, threads=threads, gpu_graph=path)
        except Exception as error:  # the runtime's errors share no type
            raise ModelError(f"{path} cannot be loaded: {error}") from error
        if self._export.column_count is None:  # only a run shows whether the names fit
            self.segment(np.zeros((1, 1, 3), np.uint8), pixels=_TRIAL_PIXELS, masks_for=())

    def segment(
        self, image_bgr: Image, *, pixels: int, masks_for: Collection[str] | None = None
    ) -> list[Instance]:
        """A file that was exported for one size examines every picture at that size."""
        boxes, logits, masks = self._run(network_input(image_bgr, self._export, pixels))
        chances = sigmoid(np.stack([logits[:, columns].max(axis=1) for columns in self._columns], axis=1))
        corners = corners_of(boxes)
        found = []
        for query in np.argsort(-chances.max(axis=1), kind="stable"):
            instance = boxed(self.labels, chances[query], Box(*corners[query].tolist()), IndependentlyScored)
            if instance.score_as(instance.scores) < LEAST_OBJECTNESS:
                continue
            if masks is not None and needs_mask(instance, masks_for):
                instance = _outlined(instance, masks[query])
            found.append(instance)
        return found

    def _run(self, picture: Array) -> tuple[Array, Array, Array | None]:
        try:
            outputs = self._network.run({self._export.input_name: picture})
        except ShroudcamError:
            raise
        except Exception as error:
            raise ModelError(f"{self._path} cannot be run: {error}") from error
        self._require_shapes(outputs)
        masks = outputs[self._export.masks_name][0] if self._export.masks_name else None
        return outputs[BOXES][0].astype(np.float32), outputs[LOGITS][0].astype(np.float32), masks

    def _require_shapes(self, outputs: Mapping[str, Array]) -> None:
        boxes, logits = outputs[BOXES], outputs[LOGITS]
        if logits.ndim != 3 or logits.dtype.kind != "f":
            raise not_an_export(self._path, f"{LOGITS} should hold batch × queries × classes logits")
        if boxes.shape != (*logits.shape[:2], 4) or np.any(boxes[..., :2] > 4):  # or they are in pixels
            raise not_an_export(self._path, f"{BOXES} should hold batch × queries × 4 shares of the picture")
        if name := self._export.masks_name:
            masks = outputs[name]
            if masks.ndim != 4 or masks.shape[:2] != logits.shape[:2] or masks.dtype.kind != "f":
                raise not_an_export(self._path, f"{name} should hold batch × queries × height × width logits")
        require_named(self._path, self._names, logits.shape[2])


def network_input(image_bgr: Image, export: Export, pixels: int) -> Array:
    """As rfdetr prepares it: squeezed to the network's shape, with no smoothing first."""
    require_picture(image_bgr)
    batch, _, height, width = export.input_shape
    metadata = export.metadata
    block = metadata.patch_size * metadata.num_windows
    side = max(1, round(math.sqrt(pixels) / block)) * block
    rgb = _sampled(_sampled(image_bgr, 0, height or side), 1, width or side)[..., ::-1]
    planes = ((rgb / 255 - metadata.means) / metadata.stds).transpose(2, 0, 1)
    return np.repeat(np.asarray(planes[None], export.input_type), batch or 1, axis=0)


def _sampled(image: Array, axis: int, count: int) -> Array:
    """Linearly along one axis. OpenCV would round to bytes, which is enough to reorder the queries."""
    length = image.shape[axis]
    places = ((np.arange(count) + 0.5) * length / count - 0.5).clip(0, length - 1)
    before, after = (
        image.take(near(places).astype(int), axis).astype(np.float32) for near in (np.floor, np.ceil)
    )
    share = (places % 1).astype(np.float32).reshape(count, *[1] * (2 - axis))
    sampled: Array = before + (after - before) * share
    return sampled


def _outlined(instance: Instance, logits: Array) -> Instance:
    """The logits span the whole picture. Their faint haze far from the thing is left out."""
    rows, columns = logits.shape
    near = np.multiply(widened(instance.box, logits), (columns, rows) * 2)
    x, y, width, height = cv2.boundingRect((logits > 0).astype(np.uint8))
    if not width:
        return instance
    x0, y0 = np.floor(np.minimum(near[:2], (x - 2, y - 2))).astype(int).clip(0).tolist()
    x1, y1 = np.ceil(np.maximum(near[2:], (x + width + 2, y + height + 2))).astype(int).tolist()
    x1, y1 = min(x1, columns), min(y1, rows)
    fine = cv2.resize(logits[y0:y1, x0:x1].astype(np.float32), None, fx=_MASK_ZOOM, fy=_MASK_ZOOM)
    return outlined(instance, soft_mask(sigmoid(fine)), Box(x0 / columns, y0 / rows, x1 / columns, y1 / rows))

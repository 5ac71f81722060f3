"""Find and outline things with Detectron2's Mask R-CNN R50-FPN, the paper's segmenter.

PyTorch and Detectron2 are optional, so the modules that need them are imported late.
"""

import copy
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from shroudcam.models import accelerator, downloads
from shroudcam.models.class_names import labels_among, names_file, typed_names
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.detectron2_checkpoint import read_weights
from shroudcam.models.errors import ModelError
from shroudcam.models.providers import CPU, CUDA, switch_position
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Instance

_HOW_TO_INSTALL = (
    "Make an environment with "
    "`conda create -n shroudcam -c conda-forge python=3.14 detectron2 torchvision pip`, "
    "activate it, and run `pip install .` in Shroudcam's folder."
)


def labels_of(checkpoint: Path | None) -> tuple[str, ...]:
    """Leaves the checkpoint unread. Loading it shows whether it has that many classes."""
    return labels_among(_class_names(checkpoint))


def require_detectron2() -> None:
    if find_spec("detectron2") is None:
        raise ModelError(f"Detectron2 is not installed. {_HOW_TO_INSTALL}")


class Detectron2Segmenter:
    """Without a `checkpoint` it is the model zoo's. It uses CUDA if PyTorch has it, until that fails."""

    def __init__(self, checkpoint: Path | None, store: ModelStore, *, threads: int = 1) -> None:
        require_detectron2()
        try:
            import torch

            from shroudcam.models.detectron2_model import class_count, mask_rcnn
        except ImportError as error:
            raise ModelError(f"Detectron2 does not work here ({error}). {_HOW_TO_INSTALL}") from error

        self._names, self._threads = _class_names(checkpoint), threads
        self.labels = labels_among(self._names)
        torch.set_num_threads(threads)
        path = checkpoint or store.downloaded(downloads.MASK_RCNN_WEIGHTS)
        weights = read_weights(path)
        _require_named(path, self._names, class_count(path, weights))
        self._model = mask_rcnn(path, weights)
        self._model_on_gpu = cache(lambda: copy.deepcopy(self._model).cuda())
        has_cuda = switch_position() is not False and torch.cuda.is_available()
        self._gpu = accelerator.Gpu(CUDA) if has_cuda else None

    @property
    def device(self) -> str:
        return (CUDA if self._gpu and not self._gpu.problem else CPU).title

    def segment(
        self, image_bgr: Image, *, pixels: int, masks_for: Collection[str] | None = None
    ) -> list[Instance]:
        import torch

        from shroudcam.models.detectron2_inference import find, network_input

        picture = network_input(image_bgr, pixels)

        def examine(model: Any) -> list[Instance]:
            torch.set_num_threads(self._threads)  # each calling thread has a count of its own
            return find(model, picture, self._names, masks_for)

        if (gpu := self._gpu) and not gpu.problem:
            try:
                patience_s = accelerator.PATIENCE_S if gpu.has_model else accelerator.FIRST_PATIENCE_S
                found = gpu.do(lambda: examine(self._model_on_gpu()), patience_s)
                gpu.has_model = True
                return found
            except Exception as error:  # the driver's errors share no type
                gpu.give_up(error)
        return examine(self._model)


def _class_names(checkpoint: Path | None) -> tuple[str, ...]:
    return (checkpoint and typed_names(checkpoint)) or COCO_LABELS


def _require_named(path: Path, names: tuple[str, ...], count: int) -> None:
    if len(names) != count:
        listing = names_file(path)
        fault = f"{listing.name} lists {len(names)}" if listing.exists() else "a checkpoint holds no names"
        raise ModelError(
            f"{path} has {count} classes, but {fault}. "
            f"Write their names in {listing}, one a line, in the order of `thing_classes`."
        )

"""Build Detectron2's Mask R-CNN R50-FPN round a checkpoint, and refuse one that does not fit it."""

import warnings
from collections.abc import Mapping
from functools import reduce
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
import yaml
from detectron2.config import CfgNode, get_cfg
from detectron2.modeling import build_model

from shroudcam.models.detectron2_inference import guard_proposals
from shroudcam.models.errors import ModelError
from shroudcam.models.runtime import Array

ZOO_CONFIG = "COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_3x.yaml"
_CLASS_SCORES = "roi_heads.box_predictor.cls_score.bias"
_NOT_WEIGHTS = ("anchor_generator.cell_anchors", "num_batches_tracked", "pixel_mean", "pixel_std")

# With another value for most of these the weights would still fit, and find nothing.
_TRAINING_SETTINGS = (
    "INPUT.FORMAT",
    "MODEL.PIXEL_MEAN",
    "MODEL.PIXEL_STD",
    "MODEL.RESNETS.STRIDE_IN_1X1",
    "MODEL.FPN.FUSE_TYPE",
    "MODEL.ANCHOR_GENERATOR.SIZES",
    "MODEL.ANCHOR_GENERATOR.ASPECT_RATIOS",
    "MODEL.ANCHOR_GENERATOR.OFFSET",
    "MODEL.RPN.BBOX_REG_WEIGHTS",
    "MODEL.ROI_BOX_HEAD.BBOX_REG_WEIGHTS",
    "MODEL.ROI_BOX_HEAD.CLS_AGNOSTIC_BBOX_REG",
    "MODEL.ROI_BOX_HEAD.POOLER_TYPE",
    "MODEL.ROI_MASK_HEAD.CLS_AGNOSTIC_MASK",
    "MODEL.ROI_MASK_HEAD.POOLER_RESOLUTION",
    "MODEL.ROI_MASK_HEAD.POOLER_TYPE",
)


def class_count(path: Path, weights: Mapping[str, Array]) -> int:
    if _CLASS_SCORES not in weights:
        raise _misfit(path, f"it lacks {_CLASS_SCORES}")
    return weights[_CLASS_SCORES].size - 1  # the last is the background


def zoo_config(classes: int) -> Any:
    """Detectron2's own ways to read it need pkg_resources, or go through iopath's telemetry logger."""
    config, base = get_cfg(), files("detectron2") / "model_zoo" / "configs" / "Base-RCNN-FPN.yaml"
    config.merge_from_other_cfg(CfgNode(yaml.safe_load(base.read_bytes())))
    config.MODEL.MASK_ON = True
    config.MODEL.DEVICE, config.MODEL.ROI_HEADS.NUM_CLASSES = "cpu", classes
    config.TEST.DETECTIONS_PER_IMAGE = -1  # the usual 100 would leave part of a crowd uncovered
    return config


def mask_rcnn(path: Path, weights: Mapping[str, Array]) -> Any:
    """On the CPU and ready to infer. Training leaves a `config.yaml` beside its checkpoints, which counts."""
    warnings.filterwarnings("ignore", "torch.meshgrid")  # about Detectron2's code, and no use to a user
    config, saved = zoo_config(class_count(path, weights)), path.with_name("config.yaml")
    try:
        config.merge_from_list(_training_settings(saved) if saved.exists() else [])
        model = build_model(config)
    except Exception as error:  # Detectron2 checks its settings with all kinds of errors
        raise ModelError(f"The settings in {saved} cannot be used for {path.name}: {error}") from error
    _load(model, path, weights)
    guard_proposals(model)
    return model.eval()


def _training_settings(path: Path) -> list[Any]:
    """Names and values in turn. Detectron2's own reader would run code that the file names."""
    document = yaml.safe_load(path.read_bytes())
    settings: list[Any] = []
    for name in _TRAINING_SETTINGS:
        value = reduce(lambda table, key: (table or {}).get(key), name.split("."), document)
        if value is not None:
            settings += [name, value]
    return settings


def _load(model: Any, path: Path, weights: Mapping[str, Array]) -> None:
    """Detectron2's own loader only logs a misfit, and leaves random weights that would find nothing."""
    for name, expected in model.state_dict().items():
        if name in weights and weights[name].shape != expected.shape:
            raise _misfit(path, f"{name} has the shape {weights[name].shape}, not {tuple(expected.shape)}")
    tensors = {name: torch.from_numpy(values) for name, values in weights.items()}
    missing, unexpected = model.load_state_dict(tensors, strict=False)
    if missing:
        raise _misfit(path, f"it lacks {missing[0]}")
    if extra := [name for name in unexpected if not any(part in name for part in _NOT_WEIGHTS)]:
        raise _misfit(path, f"it also has {extra[0]}")


def _misfit(path: Path, cause: str) -> ModelError:
    return ModelError(f"{path} is not a Mask R-CNN R50-FPN: {cause}. Train from Detectron2's {ZOO_CONFIG}.")

"""The ways in which ONNX Runtime reaches a GPU, and what each of them needs."""

import os
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from shroudcam.models.errors import ModelError

SWITCH = "SHROUDCAM_GPU"
_MARKER = "use-gpu.txt"  # `run.py --gpu` leaves it in the environment
_ANSWERS = dict.fromkeys(("1", "on", "yes", "true"), True) | dict.fromkeys(("0", "off", "no", "false"), False)


class Provider(NamedTuple):
    title: str
    name: str
    options: Mapping[str, str] = {}
    takes_half: bool = True  # graphs in fp16, not fp32
    needs_one_shape: bool = False


CPU = Provider("CPU", "CPUExecutionProvider")
CUDA = Provider(
    "CUDA",
    "CUDAExecutionProvider",
    # By default cuDNN tries every algorithm on each new size, and the arena doubles as it grows.
    {"cudnn_conv_algo_search": "HEURISTIC", "arena_extend_strategy": "kSameAsRequested"},
)
DIRECTML = Provider(
    "DirectML",
    "DmlExecutionProvider",
    {"performance_preference": "high_performance", "device_filter": "gpu"},  # a laptop's first is its weakest
)
# What Core ML cannot take runs on the processor, where fp16 is slow.
CORE_ML = Provider(
    "Core ML",
    "CoreMLExecutionProvider",
    {"ModelFormat": "MLProgram", "RequireStaticInputShapes": "1"},
    takes_half=False,
    needs_one_shape=True,
)


def switch_position() -> bool | None:
    value = os.environ.get(SWITCH, "").strip()
    if value and value.lower() not in _ANSWERS:
        raise ModelError(f"{SWITCH} is “{value}”. Set it to on or off, or leave it out.")
    return _ANSWERS.get(value.lower())


def wanted_gpu(offered: Collection[str]) -> Provider | None:
    """Installing a build for CUDA or DirectML is asking for it, but every Mac's build offers Core ML."""
    position = switch_position()
    if position is False:
        return None
    was_asked = position or Path(sys.prefix, _MARKER).exists()
    candidates = (CUDA, DIRECTML, CORE_ML) if was_asked else (CUDA, DIRECTML)
    return next((provider for provider in candidates if provider.name in offered), None)

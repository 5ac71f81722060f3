"""The weights that AlexNet's training starts from. Needs PyTorch."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torchvision.models import alexnet

from shroudcam.models.downloads import Download, WebFile
from shroudcam.models.errors import ModelError, ModelUnavailableError
from shroudcam.models.store import ModelStore

type Weights = Mapping[str, torch.Tensor]

_URL = "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth"
IMAGENET = Download(
    "alexnet-owt-7be5be79.pth",
    244_408_911,
    "7be5be791159472b1fbf3c69796f7cb30dca7ad8466c2df70058c37116cdee02",
    WebFile(_URL),
)
_LAST_LAYER = "classifier.6."


def imagenet_weights(store: ModelStore) -> Weights:
    try:
        return read_weights(store.downloaded(IMAGENET))
    except ModelUnavailableError as error:  # its advice is for the app's models
        cause = str(error).partition(". ")[0]
        raise ModelUnavailableError(
            f"{cause}. Get {_URL} another way and name it with --weights, or pass --from-scratch."
        ) from error


def read_weights(path: Path) -> Weights:
    """Every layer but the last, whatever that was trained to name. No code in the file is run."""
    stored = _tensors_in(path)
    with torch.device("meta"):  # only the shapes are wanted
        layers = alexnet().state_dict()
    shapes = {name: layer.shape for name, layer in layers.items() if not name.startswith(_LAST_LAYER)}
    for name, shape in shapes.items():
        if name not in stored:
            raise _misfit(path, f"it has no {name}")
        if stored[name].shape != shape:
            raise _misfit(path, f"{name} is {list(stored[name].shape)}, not {list(shape)}")
        if not stored[name].is_floating_point() or not stored[name].isfinite().all():
            raise _misfit(path, f"{name} holds invalid numbers")
    return {name: stored[name] for name in shapes}


def _tensors_in(path: Path) -> Weights:
    try:
        with warnings.catch_warnings(action="ignore"):  # of pickle protocols
            is_safetensors = path.suffix.lower() == ".safetensors"
            stored = load_file(path) if is_safetensors else torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # the readers' errors share no type
        raise _misfit(path, "it is damaged, or holds something other than a state_dict") from error
    if not isinstance(stored, Mapping):
        raise _misfit(path, "it holds no state_dict")
    # A training checkpoint wraps its weights, and one from several GPUs renames them.
    parts = [stored, *(part for part in stored.values() if isinstance(part, Mapping))]
    return {
        str(name).replace("module.", ""): tensor
        for part in reversed(parts)
        for name, tensor in part.items()
        if isinstance(tensor, torch.Tensor)
    }


def _misfit(path: Path, reason: str) -> ModelError:
    return ModelError(f"{path} does not hold weights for torchvision's AlexNet: {reason}.")

"""Read the weights in a Detectron2 checkpoint. It is a pickle, and nothing that it asks for is run."""

import pickle
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from shroudcam.models.errors import ModelError
from shroudcam.models.runtime import Array

_NUMBER_TYPES = {code: np.dtype(code) for code in ("f2", "f4", "f8", "i4", "i8")}


def read_weights(path: Path) -> dict[str, Array]:
    """From a `.pkl` in the model zoo's format, or the `.pth` that training saves."""
    try:
        saved = _read_zoo_file(path) if path.suffix.lower() == ".pkl" else _read_torch_file(path)
        tensors: Mapping[str, Any] = saved.get("model", saved)
        # Training on several GPUs adds that prefix.
        weights = {name.removeprefix("module."): _as_array(tensor) for name, tensor in tensors.items()}
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f"{path} cannot be read ({error.strerror}).") from error
    except Exception as error:  # a damaged pickle can raise anything
        raise ModelError(
            f"{path} is not a whole Detectron2 checkpoint, or holds objects that could run code. "
            'If you trust it, save its weights alone with `torch.save({"model": model.state_dict()}, FILE)`.'
        ) from error
    for name, values in weights.items():
        if not np.isfinite(values).all():
            raise ModelError(f"{path} has invalid numbers in {name}, as after a training run that diverged.")
    return weights


def _read_torch_file(path: Path) -> Any:
    import torch

    if torch.__version__ < "2.6":  # compared as versions; until then `weights_only` could be got round
        raise ModelError(f"Only PyTorch 2.6 or newer can read {path} safely. Update it.")
    with path.open("rb") as file:
        return torch.load(file, map_location="cpu", weights_only=True)


def _read_zoo_file(path: Path) -> Any:
    with path.open("rb") as file:
        return _ArrayUnpickler(file, encoding="latin1").load()


def _as_array(tensor: Any) -> Array:
    values: Array = tensor.values if isinstance(tensor, _PickledArray) else tensor.detach().float().numpy()
    return values


class _PickledType:
    """Stands in for NumPy's dtype, whose own state can be set so that numbers pass for pointers."""

    def __init__(self, code: str, *_: object) -> None:
        self.dtype = _NUMBER_TYPES[code]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _PickledArray:
    def __init__(self, *_: object) -> None:
        self.values: Array

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, kind, is_fortran, content = state
        self.fill(content, kind, shape, "F" if is_fortran else "C")

    def fill(self, content: bytes | str, kind: _PickledType, shape: Any, order: Any) -> _PickledArray:
        content = _as_bytes(content) if isinstance(content, str) else content  # Python 2 wrote text
        self.values = np.frombuffer(content, kind.dtype).reshape(shape, order=order).astype(np.float32)
        return self


def _as_bytes(text: str, encoding: object = None) -> bytes:
    return text.encode("latin1")


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return {
            ("collections", "OrderedDict"): OrderedDict,
            ("_codecs", "encode"): _as_bytes,
            ("numpy", "dtype"): _PickledType,
            ("numpy", "ndarray"): None,
            ("numpy", "_reconstruct"): _PickledArray,
            ("numpy", "_frombuffer"): lambda *parts: _PickledArray().fill(*parts),
        }[module.partition(".")[0], name]

"""SHA-256 digests of everything that determines the content of an output file."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from shroudcam.app.model_choice import ROOM_RECOGNISERS, SEGMENTERS, ModelChoice
from shroudcam.app.storage import stamp_of
from shroudcam.models.class_names import names_file

CHUNK_SIZE_BYTES = 1 << 20
_PACKAGE_DIRECTORY = Path(__file__).parents[2]


def hash_file(path: Path, check_cancelled: Callable[[], None] = lambda: None) -> str:
    """Return the digest of the file's content. `check_cancelled` runs once per chunk, and may raise."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_SIZE_BYTES):
            check_cancelled()
            digest.update(chunk)
    return digest.hexdigest()


def hash_optional_file(path: Path) -> str | None:
    """Return the cached digest of the file's content, or None if it is missing or unreadable."""
    return _hash_file_cached(path, stamp_of(path))


def hash_path(path: Path) -> str:
    """Return the digest of the absolute path. A symbolic link in the last component is not resolved."""
    return hashlib.sha256(os.fsencode(os.path.normcase(path.parent.resolve() / path.name))).hexdigest()


def hash_value(value: object) -> str:
    """Return a digest of nested dataclasses, collections and arrays that is the same in every process."""
    return hashlib.sha256(json.dumps(value, default=_encode_value).encode()).hexdigest()


def hash_models(choice: ModelChoice) -> str:
    """Return a digest of the chosen models. `CODE_DIGEST` covers the pinned weights of built-in ones."""
    return hash_value(
        [
            name if name in options.built_in else list(_hash_model_files(Path(name).expanduser()))
            for name, options in ((choice.segmenter, SEGMENTERS), (choice.rooms, ROOM_RECOGNISERS))
        ]
    )


def _hash_model_files(model_path: Path) -> Iterator[str | None]:
    """Yield digests of the model, its class names, and ONNX external data or Detectron2's configuration."""
    is_onnx = model_path.suffix.lower() == ".onnx"
    auxiliary_path = model_path.with_name(f"{model_path.name}.data" if is_onnx else "config.yaml")
    for path in (model_path, names_file(model_path), auxiliary_path):
        yield hash_optional_file(path)


@lru_cache(maxsize=16)
def _hash_file_cached(path: Path, file_signature: object) -> str | None:
    """`file_signature` invalidates the cache."""
    try:
        return hash_file(path)
    except OSError:
        return None


def _encode_value(value: object) -> object:
    if isinstance(value, np.ndarray):
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, set | frozenset):
        return sorted(map(hash_value, value))
    if isinstance(value, Mapping):
        return frozenset(map(hash_value, value.items()))
    if is_dataclass(value):
        # JSON would write a dict in insertion order, and would refuse keys that are not strings.
        members = ((field.name, getattr(value, field.name)) for field in fields(value))
        return {name: _encode_value(item) if isinstance(item, dict) else item for name, item in members}
    raise TypeError(f"Cannot hash a value of type {type(value).__name__}.")


def _hash_code() -> str:
    """Return a digest of the package's modules and bundled weights, except the user interface."""
    paths = [*_PACKAGE_DIRECTORY.rglob("*.py"), *(_PACKAGE_DIRECTORY / "models" / "data").iterdir()]
    ui_directory = _PACKAGE_DIRECTORY / "ui"
    return hash_value(
        frozenset(hash_file(path) for path in paths if path.is_file() and ui_directory not in path.parents)
    )


# Computed on import: after an upgrade, a running process must not claim the new code's digest.
CODE_DIGEST = _hash_code()

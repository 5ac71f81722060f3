"""Keep slow answers on disk between runs of a benchmark."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from training.files import cached


def kept[T](folder: Path | None, name: str, make: Callable[[], T]) -> T:
    """Without a folder, it is made anew."""
    if folder is None:
        return make()
    folder.mkdir(parents=True, exist_ok=True)
    return cached(folder / f"{name}.pickle", make)


def remembering[T](model: Callable[..., T], folder: Path) -> Callable[..., T]:
    """The model, but it meets the same inputs only once."""

    def answer(*inputs: Any) -> T:
        content = b"".join(np.asarray(item).tobytes() for item in inputs)
        return kept(folder, hashlib.sha256(content).hexdigest(), lambda: model(*inputs))

    return answer

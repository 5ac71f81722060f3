"""What can go wrong with a model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shroudcam.values import ShroudcamError


class ModelError(ShroudcamError):
    """A model cannot be prepared, loaded or trusted."""


class ModelUnavailableError(ModelError):
    """A download is neither on this machine nor within reach."""


class ModelOutputError(ModelError):
    """A model answered with something other than numbers, so nothing has been checked."""


def require_finite(values: NDArray[Any], name: str) -> None:
    # NaN is below every threshold, so it would read as "nothing to hide".
    if not np.isfinite(values).all():
        raise ModelOutputError(f"A model gave invalid {name}. Restart Shroudcam, and report it if it recurs.")

"""Scripts that reproduce the files in shroudcam/models/data."""

import shroudcam  # noqa: F401  # before NumPy loads, or its threads spin

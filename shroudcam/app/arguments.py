"""Type checks for the arguments of the public API."""

from os import PathLike
from types import UnionType


def require_type(name: str, value: object, expected: type | UnionType, description: str) -> None:
    """Raise TypeError, naming the argument `name` and `description`, unless `value` is an `expected`."""
    if not isinstance(value, expected):
        actual = "None" if value is None else f"{type(value).__module__}.{type(value).__qualname__}"
        raise TypeError(f"{name} must be {description}, not {actual.removeprefix('builtins.')}.")


def require_path(name: str, value: object, *, optional: bool = False) -> None:
    """Raise TypeError unless `value` is a path, or is None and `optional` is set."""
    if value is not None or not optional:
        require_type(name, value, str | PathLike, "a str or os.PathLike")

"""Adapt pydantic to hand-written files: scalars in place of lists, and errors in the file's own terms."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from shroudcam.app.ticks import split_names
from shroudcam.values import ShroudcamError

# By pydantic's error type, or by its first word. The fields come from the error's context.
_EXPECTED_VALUES = {
    "string": "text in quotes",
    "path": "a path in quotes",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number, such as 0.5",
    "finite": "a finite number",
    **dict.fromkeys(("list", "tuple", "set", "frozen"), "a list"),
    **dict.fromkeys(("model", "dict", "mapping"), "a table of keys and values"),
    **dict.fromkeys(("datetime", "timezone"), "a time with its UTC offset, such as 2026-03-20T08:00:00Z"),
    "enum": "{expected}",
    "greater_than": "a number above {gt:g}",
    "greater_than_equal": "a number of at least {ge:g}",
    "less_than": "a number below {lt:g}",
    "less_than_equal": "a number of at most {le:g}",
    "too_short": "a list with a length of at least {min_length}",
    "too_long": "a list with a length of at most {max_length}",
}


class InvalidValueError(ShroudcamError, ValueError):
    """A setting has a value that cannot be used."""


def wrap_scalars(value: Any, annotation: Any) -> Any:
    """Where `annotation` is a collection, turn a scalar into a list of one and split a string at commas."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return wrap_scalars(value, arguments[0])
    if origin in (Mapping, dict) and isinstance(value, Mapping):
        return {key: wrap_scalars(item, arguments[1]) for key, item in value.items()}
    if origin in (list, tuple, frozenset):
        if isinstance(value, str):
            return split_names(value)
        if isinstance(value, Mapping | BaseModel) or not isinstance(value, Iterable):
            return [value]
    return value


def explain_validation_error(error: ValidationError) -> str:
    """Name the key, the expected value and the actual value of the first error."""
    first = error.errors()[0]
    kind, context = first["type"], first.get("ctx", {})
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
    if kind == "missing":
        return f"{key!r} is required, but missing."
    if kind == "value_error":
        cause = str(context["error"])
    else:
        expected = _EXPECTED_VALUES.get(kind) or _EXPECTED_VALUES.get(kind.split("_")[0], "another value")
        cause = f"Expected {expected.format_map(context)}, not {_describe_value(first['input'])}."
    return f"In {key!r}: {cause}" if key else cause


@contextmanager
def translate_validation_errors() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InvalidValueError(explain_validation_error(error)) from None


def _describe_value(value: object) -> str:
    if isinstance(value, str | bytes):
        return repr(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping | BaseModel):
        return "a table"
    return "a list" if isinstance(value, Iterable) else str(value)

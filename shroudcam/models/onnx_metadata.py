"""Read an ONNX file's metadata at once, by stepping over its weights."""

import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from shroudcam.models.errors import ModelError

_GRAPH, _METADATA = 7, 14  # fields of ModelProto
_KEY, _VALUE = 1, 2
_NUMBER, _BYTES = 0, 2  # protobuf's wire types


def metadata_of(path: Path) -> dict[str, str]:
    """Raises ModelError unless it is a whole ONNX file."""
    metadata, has_graph = {}, False
    try:
        with path.open("rb") as file:
            for field, length in _fields(file):
                has_graph |= field == _GRAPH
                if field == _METADATA:
                    entry = BytesIO(file.read(length))
                    texts = {part: entry.read(size).decode() for part, size in _fields(entry)}
                    metadata[texts.get(_KEY, "")] = texts.get(_VALUE, "")
        if not has_graph:
            raise ValueError("no graph")
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise ModelError(f"{path} is damaged, or is not an ONNX file.") from error
    return metadata


def _fields(message: BinaryIO) -> Iterator[tuple[int, int]]:
    """The number and length of each field that holds bytes, with `message` at the first of them."""
    end, position = message.seek(0, os.SEEK_END), 0
    while message.seek(position) < end:
        field, kind = divmod(_varint(message), 8)
        value = _varint(message)
        position = message.tell() + (value if kind == _BYTES else 0)
        if not field or kind not in (_NUMBER, _BYTES) or position > end:
            raise ValueError("not a whole message")
        if kind == _BYTES:
            yield field, value


def _varint(message: BinaryIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        (byte,) = message.read(1)  # a ValueError at the end
        value |= (byte & 127) << shift
        if byte < 128:
            return value
    raise ValueError("not a number")

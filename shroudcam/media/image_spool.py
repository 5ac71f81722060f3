"""A list of images whose memory use is bounded."""

import tempfile
import weakref
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from shroudcam.media.output_file import writing
from shroudcam.values import Image

MAX_MEMORY_BYTES = 32 * 2**20


class _Record(NamedTuple):
    offset: int
    byte_count: int
    shape: tuple[int, ...]


class ImageSpool:
    """Hold images in memory up to MAX_MEMORY_BYTES, and the rest compressed in an unnamed temporary file.

    The first image always stays in memory. Store filtered images only, because they may reach the disk.
    """

    def __init__(self) -> None:
        self._entries: list[Image | _Record] = []
        self._total_bytes = self._file_bytes = 0

    @cached_property
    def _file(self) -> BinaryIO:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def append(self, image: Image) -> None:
        """Raise SinkError if the temporary directory is full."""
        self._total_bytes += image.nbytes
        if not self._entries or self._total_bytes <= MAX_MEMORY_BYTES:
            self._entries.append(image)
            return
        with writing(Path(tempfile.gettempdir())):
            self._file.seek(self._file_bytes)
            byte_count = self._file.write(zlib.compress(image.tobytes(), level=1))
            self._file.flush()
        self._entries.append(_Record(self._file_bytes, byte_count, image.shape))
        self._file_bytes += byte_count

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: int) -> Image:
        entry = self._entries[index]
        if not isinstance(entry, _Record):
            return entry
        self._file.seek(entry.offset)
        return np.frombuffer(zlib.decompress(self._file.read(entry.byte_count)), np.uint8).reshape(
            entry.shape
        )

    def __iter__(self) -> Iterator[Image]:
        return map(self.__getitem__, range(len(self)))

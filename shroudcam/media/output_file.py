"""Write a file so that it is either whole or absent."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import av

from shroudcam.media.ports import SinkError

PARTIAL_PATTERN = ".shroudcam-*.part"
_commit_observer: ContextVar[Callable[[Path], None] | None] = ContextVar("commit_observer", default=None)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a full disk and the like under the name that the user gave."""
    try:
        yield
    except (OSError, av.FFmpegError) as error:
        raise SinkError(f"Cannot write {path}: {error.strerror or error}.") from error


def check_output(path: Path, *, source: Path | None = None, overwrite: bool = False) -> None:
    """Raise SinkError now for an output that would be refused after the work is done."""
    with writing(path):
        if not path.parent.is_dir():
            raise SinkError(f"Cannot write {path}: there is no folder {path.parent}.")
        if not path.exists(follow_symlinks=False):
            return
        if source and source.exists() and path.exists() and path.samefile(source):
            raise SinkError(f"{path} is the input, which is never overwritten. Choose another name.")
        if path.exists() and not path.is_file():
            raise SinkError(f"Cannot write {path}: it is not a file.")
        if not overwrite:
            raise SinkError(f"{path} exists already. Choose another name, or replace it with --force.")


def is_same_path(first: Path, second: Path) -> bool:
    """Return whether the two paths, which need not exist, may name one file on some file system."""
    if first.exists() and second.exists():
        return first.samefile(second)
    return str(first.resolve()).casefold() == str(second.resolve()).casefold()


@contextmanager
def observe_commits(observer: Callable[[Path], None]) -> Iterator[None]:
    """Pass `observer` each complete temporary file of this thread's `atomic_output`, before its rename.

    If `observer` raises, the file is discarded.
    """
    with _commit_observer.set(observer):
        yield


@contextmanager
def atomic_output(path: Path, *, source: Path | None = None, overwrite: bool = False) -> Iterator[Path]:
    """Give a temporary file that becomes `path` if the block ends well, and vanishes otherwise."""
    check_output(path, source=source, overwrite=overwrite)
    # Beside the output, since only a rename within one file system is atomic.
    partial = path.with_name(PARTIAL_PATTERN.replace("*", secrets.token_hex(6)))
    try:
        with writing(path):
            partial.touch(exist_ok=False)
        yield partial
        with writing(path):
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            if observer := _commit_observer.get():
                observer(partial)
            # Another process may have created `path` during a long job.
            check_output(path, source=source, overwrite=overwrite)
            partial.replace(path)
    finally:
        with suppress(OSError):  # it was renamed, or a read-only file system refused to create it
            partial.unlink()

"""List an input directory, and name and clean up output directories."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from shroudcam.app.files.report import Outcome, Status
from shroudcam.media.formats import kind_of
from shroudcam.media.ports import SinkError, SourceError

OUTPUT_MARK = "-filtered"


def output_beside(source: Path) -> Path:
    """A name for the filtered copy, for callers who were given none."""
    if source.is_dir():
        source = source.resolve()
        return source.with_name(source.name + OUTPUT_MARK)
    return source.with_stem(source.stem + OUTPUT_MARK)


def scan_directory(input_directory: Path, output_directory: Path) -> tuple[list[Path], list[Outcome]]:
    """Return the photos and videos under `input_directory`, and an outcome for every other entry.

    Links to directories are reported and not followed: they may lead to files that were never meant
    to be shared, or form a cycle.
    """
    if output_directory.exists() and not output_directory.is_dir():
        raise SinkError(
            f"{input_directory} is a directory, so the output must be one too, and {output_directory} is not."
        )
    if input_directory.resolve().is_relative_to(output_directory.resolve()):
        # This includes parents: in/in/a.jpg would be written over in/a.jpg.
        raise SinkError(
            f"{output_directory} holds the input, which is never overwritten. Choose another directory."
        )
    try:
        entries = list(_scan_entries(input_directory, output_directory.resolve()))
    except OSError as error:
        raise SourceError(f"Cannot read {input_directory}: {error.strerror}.") from error
    return (
        [entry for entry in entries if isinstance(entry, Path)],
        [entry for entry in entries if isinstance(entry, Outcome)],
    )


def remove_empty_directories(output_directory: Path, outputs: Iterable[Path]) -> None:
    """Remove the empty parents of `outputs`, whose names would reveal where photos were withheld."""
    parents = {parent for output in outputs for parent in output.relative_to(output_directory).parents[:-1]}
    for parent in sorted(parents, reverse=True):
        if not (output_directory / parent).is_symlink() and not (output_directory / parent).is_junction():
            with suppress(OSError):
                (output_directory / parent).rmdir()


def _scan_entries(directory: Path, excluded_directory: Path) -> Iterator[Path | Outcome]:
    for path in sorted(directory.iterdir()):
        try:
            if not path.is_dir():
                yield _classify_file(path)
            elif path.is_symlink() or path.is_junction():
                yield Outcome(
                    path, None, Status.IGNORED, reason="a link to a directory, which is not followed"
                )
            elif path.resolve() != excluded_directory:
                yield from _scan_entries(path, excluded_directory)
        except OSError as error:
            yield Outcome(path, None, Status.FAILED, reason=f"Cannot read {path}: {error.strerror}.")


def _classify_file(path: Path) -> Path | Outcome:
    """A broken link with a media extension is a source, and fails when it is read."""
    if path.name.startswith("._"):
        return Outcome(path, None, Status.IGNORED, reason="macOS metadata")
    if kind_of(path):
        return path
    path.lstat()  # raises in a directory without search permission, where this may be a subdirectory
    return Outcome(path, None, Status.IGNORED, reason=None if path.exists() else "a broken link")

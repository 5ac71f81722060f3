"""Decide whether a file that exists in the output directory is skipped, replaced or reported."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from shroudcam.app.files.fingerprints import CODE_DIGEST, hash_file, hash_path
from shroudcam.app.files.output_records import (
    OutputRecord,
    lock_output,
    read_record,
    read_verified_record,
    write_record,
)
from shroudcam.app.files.report import Outcome, Status
from shroudcam.app.storage import stamp_of
from shroudcam.media.containers import require_file
from shroudcam.media.formats import kind_of
from shroudcam.media.output_file import PARTIAL_PATTERN, check_output, observe_commits, writing
from shroudcam.media.ports import SinkError


class OutputConflictError(SinkError):
    """The output path holds a file that this run must not replace."""


@dataclass(frozen=True)
class OutputClaim:
    """Exclusive access to one output path."""

    is_current: bool  # the existing file is what this run would write
    overwrite: bool
    delete_existing: Callable[[], None]  # does nothing unless `overwrite` is set


@dataclass(frozen=True)
class RerunPolicy:
    """Compare existing outputs with their records, and record new outputs.

    Args:
        hash_settings: Returns the digest of the effective rules. Teaching can change it during a run.
        force: Replace any existing output.
        check_cancelled: Called during long waits, and may raise.
    """

    hash_settings: Callable[[], str]
    force: bool
    check_cancelled: Callable[[], None]

    @contextmanager
    def claim_output(self, source: Path, output: Path) -> Iterator[OutputClaim]:
        """Lock `output`, and record the file that the block writes there with `atomic_output`.

        Raises:
            OutputConflictError: `output` exists, is not an unmodified output of `source`, and `force` is off.
        """
        require_file(source)
        with lock_output(output, self.check_cancelled):
            check_output(output, source=source, overwrite=True)
            source_content = hash_file(source, self.check_cancelled)
            expected = OutputRecord("", hash_path(source), source_content, self.hash_settings(), CODE_DIGEST)
            verified_signature = stamp_of(output)
            is_current = self._resolve_existing(output, expected)
            overwrite = self.force or output.exists()

            def require_unmodified() -> None:
                if not self.force and output.exists() and stamp_of(output) != verified_signature:
                    raise _create_conflict(output, "was modified during this run")

            def delete_existing() -> None:
                require_unmodified()
                if overwrite:
                    with writing(output):
                        output.unlink(missing_ok=True)

            def record_output(partial: Path) -> None:
                output_content = hash_file(partial, self.check_cancelled)
                require_unmodified()
                settings = expected.settings if expected.settings == self.hash_settings() else ""
                write_record(output, replace(expected, output_content=output_content, settings=settings))

            # Recording precedes the rename, so a killed process leaves no finished output unrecorded.
            with observe_commits(record_output):
                yield OutputClaim(is_current, overwrite, delete_existing)

    def _resolve_existing(self, output: Path, expected: OutputRecord) -> bool:
        """Return whether `output` is current. Delete it if it is outdated and can be made again."""
        if not output.exists(follow_symlinks=False):
            return False
        record = read_verified_record(output, self.check_cancelled)
        if record and record.source_content == expected.source_content:
            if (record.settings, record.code) != (expected.settings, expected.code):
                # Deleted first, so that it cannot outlast a redo that fails or is cancelled.
                with writing(output):
                    output.unlink()
                return False
            if record.source_path != expected.source_path:
                write_record(output, replace(record, source_path=expected.source_path))
            return not self.force
        # The output of an edited source stays until its replacement is complete: it may be the last copy.
        if self.force or (record and record.source_path == expected.source_path):
            return False
        if record:
            raise _create_conflict(output, "was made from another source file")
        if read_record(output):
            raise _create_conflict(output, "was modified after Shroudcam wrote it")
        raise _create_conflict(output, "there is no record that Shroudcam wrote it")

    def report_other_files(
        self, input_directory: Path, output_directory: Path, outputs: Collection[Path]
    ) -> Iterator[Outcome]:
        """Report the photos and videos in `output_directory` that are not in `outputs`. None is deleted."""
        unchecked: list[Path] = []
        settings = self.hash_settings()
        for path in _list_media_files(output_directory):
            self.check_cancelled()
            if path in outputs:
                continue
            source, record = input_directory / path.relative_to(output_directory), read_record(path)
            if not record or record.source_path != hash_path(source):
                unchecked.append(path)
            elif record.settings == settings and read_verified_record(path, self.check_cancelled):
                reason = f"no longer an input; {path} follows the same rules and was kept"
                yield Outcome(source, None, Status.IGNORED, reason=reason)
            else:
                reason = (
                    f"{path} does not follow the current rules, and cannot be redone because {source} "
                    "is no longer an input. Delete it or move it away."
                )
                yield Outcome(source, None, Status.FAILED, reason=reason)
        if unchecked:
            reason = f"not checked: {len(unchecked)} other file(s) in it, such as {min(unchecked)}"
            yield Outcome(output_directory, None, Status.IGNORED, reason=reason)


def find_earlier_outputs(
    input_directory: Path, sources: Collection[Path], check_cancelled: Callable[[], None]
) -> set[Path]:
    """Return those of `sources` that are unmodified outputs of files in `input_directory`."""
    source_paths = set(map(hash_path, sources))

    def is_earlier_output(path: Path) -> bool:
        if (record := read_record(path)) is None:
            return False
        # The source of in/out/a.jpg may have been deleted since. It was then in/a.jpg.
        parts = path.relative_to(input_directory).parts
        deleted_paths = (
            hash_path(input_directory.joinpath(*parts[index:])) for index in range(1, len(parts))
        )
        is_from_input = record.source_path in source_paths or record.source_path in deleted_paths
        return is_from_input and read_verified_record(path, check_cancelled) is not None

    return set(filter(is_earlier_output, sources))


def _list_media_files(directory: Path) -> Iterator[Path]:
    """Yield photos, videos, and the partial files that a killed process leaves."""
    for parent, _, names in os.walk(directory):
        for path in (Path(parent, name) for name in sorted(names)):
            if (kind_of(path) and not path.name.startswith("._")) or path.match(PARTIAL_PATTERN):
                yield path


def _create_conflict(output: Path, cause: str) -> OutputConflictError:
    return OutputConflictError(
        f"{output} exists already and {cause}, so it may show what should be hidden. "
        "Move it away, or replace it with --force."
    )

"""A private record of each output file that Shroudcam wrote, and of what it was made from.

Records are in the settings directory, never beside the outputs: a recipient could test guessed rules
against the digests. They hold no file names. A missing or damaged record proves nothing, so the
output is then neither skipped nor replaced.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from shroudcam.app.files.fingerprints import hash_file, hash_path
from shroudcam.app.storage import config_folder, write_atomically

FORMAT_VERSION = 1
LOCK_POLL_INTERVAL_S = 0.1


@dataclass(frozen=True)
class OutputRecord:
    """Every field is a SHA-256 digest, or empty if it is unknown or does not apply."""

    output_content: str
    source_path: str = ""
    source_content: str = ""
    settings: str = ""
    code: str = ""


def read_record(output: Path) -> OutputRecord | None:
    """Return the record for the path `output`, or None if it is missing, damaged or of another format."""
    try:
        values = json.loads(_get_record_path(output).read_bytes())
        return OutputRecord(**values["record"]) if values["version"] == FORMAT_VERSION else None
    except OSError, ValueError, KeyError, TypeError:
        return None


def read_verified_record(
    output: Path, check_cancelled: Callable[[], None] = lambda: None
) -> OutputRecord | None:
    """Return the record for `output` only if the file still has the recorded content."""
    with suppress(OSError):
        record = read_record(output)
        is_regular_file = output.is_file() and not output.is_symlink()
        if record and is_regular_file and hash_file(output, check_cancelled) == record.output_content:
            return record
    return None


def write_record(output: Path, record: OutputRecord) -> None:
    """Store `record` atomically. With a read-only settings directory, the output stays unrecorded."""
    with suppress(OSError):
        content = json.dumps({"version": FORMAT_VERSION, "record": asdict(record)})
        write_atomically(_get_record_path(output), content.encode())


@contextmanager
def lock_output(output: Path, check_cancelled: Callable[[], None]) -> Iterator[None]:
    """Wait until no other thread or process is writing `output`, and exclude them during the block."""
    lock_path = _get_record_path(output).with_suffix(".lock")
    lock = FileLock(lock_path, mode=0o600)
    with suppress(OSError):  # where no lock can be created, no record can be written either
        for directory in (config_folder(), lock_path.parent):
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        while not lock.is_locked:
            check_cancelled()
            with suppress(Timeout):
                lock.acquire(timeout=LOCK_POLL_INTERVAL_S)
    try:
        yield
    finally:
        lock.release()


def _get_record_path(output: Path) -> Path:
    return config_folder() / "outputs" / f"{hash_path(output)}.json"

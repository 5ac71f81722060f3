"""Remember that a file was hashed, so that a warm start need not read a gigabyte again."""

import hashlib
import json
from pathlib import Path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_receipt(receipt: Path, path: Path, sha256: str) -> None:
    draft = receipt.with_suffix(".draft")
    draft.write_text(json.dumps({"path": str(path), "sha256": sha256, "state": _state(path)}), "utf-8")
    draft.replace(receipt)


def vouched_for(receipt: Path, *, renew: bool = False) -> Path | None:
    """The file that the receipt names, if it still has the contents it had then."""
    try:
        record = json.loads(receipt.read_text("utf-8"))
        path = Path(record["path"])
        if _state(path) == record["state"]:
            return path
        if sha256_of(path) != record["sha256"]:
            return None
        if renew:  # only touched, as by a backup
            write_receipt(receipt, path, record["sha256"])
    except OSError, ValueError, KeyError, TypeError:
        return None
    return path


def _state(path: Path) -> list[int]:
    # A program can put the modification time back, but on Unix not the change time.
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]

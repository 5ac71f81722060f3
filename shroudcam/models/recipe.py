"""How to turn downloads into a file that loads quickly. Run as a module, it follows one recipe."""

import hashlib
import os
import pkgutil
import platform
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from shroudcam.models.downloads import Download
from shroudcam.models.errors import ModelError

_HERE = Path(__file__).parent
DATA = _HERE / "data"


@dataclass(frozen=True)
class Recipe:
    name: str
    builder: str  # "module:function", called with the target and then the path of each download
    downloads: tuple[Download, ...] = ()
    sources: tuple[str, ...] = ()  # files of this package that shape the result

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that would change the result, so nobody has a version to remember."""
        facts = [self.builder, platform.machine(), _runtime_version(), *(d.sha256 for d in self.downloads)]
        digest = hashlib.sha256(" ".join(facts).encode())
        for source in self.sources:
            digest.update((_HERE / source).read_bytes())
        return digest.hexdigest()[:16]

    def build(self, target: Path, inputs: Sequence[Path]) -> None:
        """Building takes several times the memory of running, so a child process does it."""
        search_path = filter(None, [str(_HERE.parents[1]), os.environ.get("PYTHONPATH")])
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, self.builder, target, *inputs],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        if child.returncode:
            reason = child.stderr.strip().rpartition("\n")[2] or f"exit status {child.returncode}"
            raise ModelError(
                f"Could not prepare {self.name} ({reason}). "
                "Check that 2 GB of memory and 1 GB of disk are free, then try again."
            )


def _runtime_version() -> str:
    try:
        return version("onnxruntime")
    except PackageNotFoundError:  # the GPU builds go by other names
        from shroudcam.models.sessions import import_onnxruntime

        return str(import_onnxruntime().__version__)


if __name__ == "__main__":
    pkgutil.resolve_name(sys.argv[1])(*map(Path, sys.argv[2:]))

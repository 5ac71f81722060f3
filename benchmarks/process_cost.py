"""What a whole process costs, start-up included."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def cost_of(command: Sequence[str | Path], **options: Any) -> tuple[int, dict[str, float]]:
    """Its exit status, and the figures. The options are those of `Popen`."""
    started_s = time.monotonic()
    child = subprocess.Popen(command, **options)
    _, status, usage = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), {
        "wall_s": round(time.monotonic() - started_s, 2),
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mb": usage.ru_maxrss // 1024,
    }

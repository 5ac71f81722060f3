"""Watch a process of our own from outside, so that its native libraries and its children are seen too."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="it needs Linux's strace")

# A name with a question mark is missing on some processors.
_CALLS = "socket,connect,io_uring_setup,?open,?creat,openat,?openat2"
_NAME_SERVICE = ("/etc/hosts", "/etc/host.conf", "/etc/resolv.conf", "/etc/gai.conf")


class Trace:
    def __init__(self, log, command, *, options=(), **how):
        strace = [
            "strace",
            "-f",
            "-qq",
            "-y",
            "-e",
            f"trace={_CALLS}",
            "-o",
            log,
            *(options or ["--seccomp-bpf"]),
        ]
        self.done = subprocess.run([*strace, *command], capture_output=True, text=True, timeout=600, **how)
        self._text = Path(log).read_text()

    @property
    def network_sockets(self):
        """Any connection needs one of these. An io_uring could make its own, unseen."""
        return re.findall(r"\b(?:socket\((?!AF_UNIX)|io_uring_setup\().*", self._text)

    @property
    def local_connections(self):
        return re.findall(r'\bconnect\(.*sun_path=@?"(.*?)"', self._text)

    @property
    def look_ups(self):
        """Even one that is answered without a network reads the resolver's files."""
        return [name for name in _NAME_SERVICE if f'"{name}"' in self._text]

    @property
    def nameless_files(self):
        return self._text.count("O_TMPFILE")

    @property
    def written(self):
        opened = re.findall(r'\b(open|creat|openat2?)\((?:\w+<(.*?)>, )?"(.*?)"(.*)', self._text)
        return {
            Path(folder, name)
            for call, folder, name, flags in opened
            if call == "creat" or (re.search("O_WRONLY|O_RDWR|O_CREAT", flags) and "O_TMPFILE" not in flags)
        }

"""Talk to the running app, over a socket that only this user can reach.

Every running instance listens in one private folder, so that `cover` reaches whichever feeds the call.
This imports nothing heavy: a key bound to `shroudcam cover` must act at once.
"""

import hashlib
import json
import os
import secrets
import stat
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any

PATIENCE_S = 3.0
_LONGEST_COMMAND = 64
_ABANDONED_AFTER_S = 60.0

type Reply = dict[str, Any]


def private_folder() -> Path:
    """Raises OSError. It is not the settings folder, since a socket's path must be short."""
    home = os.environ.get("SHROUDCAM_HOME")
    owner = hashlib.sha256(os.fsencode(Path(home).resolve() if home else Path.home())).hexdigest()[:12]
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    folder = Path(runtime if os.access(runtime, os.W_OK) else tempfile.gettempdir()) / f"shroudcam-{owner}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if sys.platform != "win32":  # there, the temporary folder is the user's own
        found = folder.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise PermissionError(f"{folder} is not private to you. Remove it")
    return folder


def tell_all(command: str) -> list[Reply]:
    """One reply from each running instance. Raises OSError, after trying all, if one does not answer."""
    replies, silent = [], None
    for entry in sorted(private_folder().glob("*.sock")):
        try:
            with Client(_address(entry)) as line:
                line.send_bytes(command.encode())
                if not line.poll(PATIENCE_S):
                    raise TimeoutError("it did not answer")
                replies.append(json.loads(line.recv_bytes()))
        except ConnectionError, FileNotFoundError, EOFError:  # it has ended
            with suppress(OSError):
                if time.time() - entry.stat().st_mtime > _ABANDONED_AFTER_S:  # else it may be starting
                    entry.unlink()
        except OSError as error:
            silent = error
    if silent:
        raise silent
    return replies


class Server:
    """`answer` is called on the server's own threads."""

    def __init__(self, answer: Callable[[str], Reply]) -> None:
        self._answer, self._closed = answer, False
        self.entry = private_folder() / f"{secrets.token_hex(6)}.sock"
        self._listener = Listener(_address(self.entry), backlog=8)
        if sys.platform == "win32":
            self.entry.touch()
        self._thread = threading.Thread(target=self._listen, name="control", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):
            Client(_address(self.entry)).close()  # nothing else ends a wait for callers
        self._thread.join(PATIENCE_S)
        with suppress(OSError):
            self._listener.close()
        self.entry.unlink(missing_ok=True)

    def _listen(self) -> None:
        while not self._closed:
            try:
                line = self._listener.accept()
            except OSError:
                time.sleep(0.1)
            else:  # a caller that says nothing must not hold up the next
                threading.Thread(target=self._serve, args=(line,), name="caller", daemon=True).start()

    def _serve(self, line: Any) -> None:
        with line, suppress(OSError, EOFError):
            if line.poll(PATIENCE_S):
                command = line.recv_bytes(_LONGEST_COMMAND).decode(errors="replace")
                line.send_bytes(json.dumps(self._answer(command)).encode())


def _address(entry: Path) -> str:
    # By default only its creator and administrators may write to a named pipe.
    return rf"\\.\pipe\shroudcam-{entry.stem}" if sys.platform == "win32" else str(entry)

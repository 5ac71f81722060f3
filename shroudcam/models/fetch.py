"""The only code that uses the network. The clients are imported late, so a warm start never loads them."""

import io
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from shroudcam.models.downloads import Download, HubFile, WebFile, Wheel

type Report = Callable[[int], None]  # bytes done

RETRY_DELAYS_S: tuple[float, ...] = (1.0, 4.0)
MAX_TIMEOUT_S = 3600  # a socket timeout above 2**31 ms raises "timeout is too large"


class _MonotonicProgress:
    """Report the running maximum of a byte count, capped at `size_bytes`.

    A retry restarts the count, and a Xet download has two counts: bytes received and bytes written.
    """

    def __init__(self, report: Report, size_bytes: int) -> None:
        self._report, self._size_bytes = report, size_bytes
        self._max_bytes = 0
        self._lock = threading.Lock()  # Xet reports from its own threads
        self._callback_error: Exception | None = None

    def report_bytes(self, byte_count: int) -> None:
        with self._lock:
            self._max_bytes = min(max(self._max_bytes, byte_count), self._size_bytes)
            try:
                self._report(self._max_bytes)
            except Exception as error:
                self._callback_error = error
                raise

    def raise_if_cancelled(self) -> None:
        """Re-raise an exception from `report`, which a client may have wrapped or swallowed."""
        if self._callback_error:
            raise self._callback_error from None


def fetch(download: Download, output_directory: Path, report: Report) -> Path:
    """Download into `output_directory`, retrying after each of `RETRY_DELAYS_S`.

    The caller checks the hash. An exception from `report` cancels the download and is re-raised.
    """
    progress = _MonotonicProgress(report, download.size_bytes)
    delays_s = iter(RETRY_DELAYS_S)
    while True:
        try:
            return _fetch_once(download, output_directory, progress.report_bytes)
        except Exception as error:  # the clients share no error type
            progress.raise_if_cancelled()
            if _is_permanent_error(error) or (delay_s := next(delays_s, None)) is None:
                raise
        time.sleep(delay_s)
        progress.report_bytes(0)  # lets the caller cancel between attempts


def _is_permanent_error(error: BaseException | None) -> bool:
    """Return whether the cause is HF_HUB_OFFLINE or an HTTP 4xx status other than 408 and 429."""
    from huggingface_hub.errors import OfflineModeIsEnabled

    while error:
        status = getattr(getattr(error, "response", None), "status_code", 0)
        if isinstance(error, OfflineModeIsEnabled) or (400 <= status < 500 and status not in (408, 429)):
            return True
        error = error.__cause__ or error.__context__
    return False


def _fetch_once(download: Download, output_directory: Path, report: Report) -> Path:
    if isinstance(download.source, HubFile):
        return _fetch_hub_file(download.source, output_directory, report)
    if isinstance(download.source, WebFile):
        return _fetch_web_file(download.source, output_directory / download.filename, report)
    # unearth would take a failed attempt's partial file for a finished download if the index lists no hash.
    (output_directory / download.filename).unlink(missing_ok=True)
    return _fetch_wheel(download.source, output_directory, report)


def copy_in_hub_cache(download: Download) -> Path | None:
    """Another program may have fetched the same file already."""
    source = download.source
    if not isinstance(source, HubFile):
        return None
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(source.repo, source.filename, revision=source.revision)
    return Path(found) if isinstance(found, str) else None


def _fetch_hub_file(source: HubFile, output_directory: Path, report: Report) -> Path:
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    # These come from environment variables, which override the arguments of `hf_hub_download`.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_S)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, MAX_TIMEOUT_S)

    class Reporter(tqdm):  # type: ignore[misc]
        monitor_interval = 0  # or tqdm leaves a thread behind

        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(int(self.n))

    path = hf_hub_download(
        source.repo,
        source.filename,
        revision=source.revision,
        local_dir=output_directory,
        token=False,  # the files are public, so the user's token stays at home
        force_download=True,  # or it copies a damaged file from its cache, and retries 23 s when offline
        tqdm_class=Reporter,
    )
    return Path(path)


def _fetch_web_file(source: WebFile, target: Path, report: Report) -> Path:
    from huggingface_hub import get_session  # it brings certificates, which python.org's macOS build lacks

    with get_session().stream("GET", source.url, timeout=30) as response, target.open("wb") as file:
        response.raise_for_status()
        for chunk in response.iter_bytes(2**20):
            file.write(chunk)
            report(file.tell())
    return target


def _fetch_wheel(source: Wheel, output_directory: Path, report: Report) -> Path:
    from unearth import PackageFinder, TargetPython

    abi = "cp{}{}".format(*source.python)
    index = os.environ.get("PIP_INDEX_URL") or os.environ.get("UV_DEFAULT_INDEX")
    finder = PackageFinder(
        index_urls=[index] if index else [],
        target_python=TargetPython(source.python, [abi], "cp", [source.platform]),
        only_binary=[":all:"],
    )

    def reporter(link: object, completed: int, total: int | None) -> None:
        report(completed)

    package = finder.find_best_match(source.requirement).best
    if package is None:
        raise ConnectionError(f"the package index did not answer with {source.requirement}")
    return finder.download(package.link, output_directory, download_reporter=reporter)

"""Keep the downloads and what is prepared from them: checked, whole, and fetched only once."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from shroudcam.models.downloads import Download
from shroudcam.models.errors import ModelError, ModelUnavailableError
from shroudcam.models.fetch import copy_in_hub_cache, fetch
from shroudcam.models.receipts import sha256_of, vouched_for, write_receipt
from shroudcam.models.recipe import Recipe

type Progress = Callable[[str, int, int], None]  # what, bytes done, bytes in all (0 while preparing)

_HOW_TO_SUPPLY = (
    "run `shroudcam models --export FOLDER` on a connected machine, "
    "copy that folder here and set SHROUDCAM_MODELS to it"
)


class ModelStore:
    """With a `folder` of downloads, or SHROUDCAM_MODELS, the network is never used."""

    def __init__(self, folder: Path | None = None, *, progress: Progress | None = None) -> None:
        self.folder = _absolute(folder or os.environ.get("SHROUDCAM_MODELS"))
        cache = _absolute(os.environ.get("SHROUDCAM_CACHE")) or user_cache_path("shroudcam", appauthor=False)
        self.cache = cache / "models"
        self._progress: Progress = progress or (lambda what, done, total: None)

    def is_prepared(self, recipe: Recipe) -> bool:
        return vouched_for(self._receipt(recipe.name, recipe.fingerprint)) is not None

    def prepared(self, recipe: Recipe) -> Path:
        receipt = self._receipt(recipe.name, recipe.fingerprint)
        with self._locked(recipe.name):
            if path := vouched_for(receipt, renew=True):
                return path
            inputs = [self.downloaded(download) for download in recipe.downloads]
            self._progress(f"Preparing {recipe.name}", 0, 0)
            with self._scratch(recipe.name) as scratch:
                draft = scratch / recipe.name
                recipe.build(draft, inputs)
                self._remove_versions(recipe.name)
                path = draft.replace(receipt.with_suffix(".model"))
            write_receipt(receipt, path, sha256_of(path))
            return path

    def is_downloaded(self, download: Download) -> bool:
        return vouched_for(self._receipt(download.filename, download.sha256[:16])) is not None

    def downloaded(self, download: Download) -> Path:
        receipt = self._receipt(download.filename, download.sha256[:16])
        with self._locked(download.filename):
            if path := vouched_for(receipt, renew=True):
                return path
            path = self._find(download) or self._fetch(download)
            write_receipt(receipt, path, download.sha256)
            return path

    def export(self, download: Download, folder: Path) -> Path:
        """Copy a download to where another machine's store can read it."""
        source, target = self.downloaded(download), folder / download.filename
        draft = folder / f"{download.filename}.draft"
        try:
            if not _matches(target, download):
                self._progress(f"Copying {download.filename}", 0, 0)
                folder.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, draft)
                draft.replace(target)
        except OSError as error:
            raise ModelError(f"Could not write to {folder} ({error}). Choose another folder.") from error
        finally:
            with suppress(OSError):
                draft.unlink()
        return target

    def _find(self, download: Download) -> Path | None:
        if self.folder and _matches(self.folder / download.filename, download):
            return self.folder / download.filename
        if _matches(self.cache / download.filename, download):
            return self.cache / download.filename
        if self.folder:
            fault = "is damaged" if (self.folder / download.filename).exists() else "is missing"
            raise ModelUnavailableError(
                f"{download.filename} {fault} in {self.folder}. To renew the folder, {_HOW_TO_SUPPLY}."
            )
        shared = copy_in_hub_cache(download)
        return shared if shared and _matches(shared, download) else None

    def _fetch(self, download: Download) -> Path:
        stopped: list[Exception] = []

        def report(done: int) -> None:
            try:
                self._progress(f"Downloading {download.filename}", done, download.size_bytes)
            except Exception as error:  # a caller cancels by raising; that is no network fault
                stopped.append(error)
                raise

        report(0)
        with self._scratch(download.filename) as scratch:
            try:
                draft = fetch(download, scratch, report)
            except Exception as error:  # the two clients share no error type
                if stopped:
                    raise stopped[0] from None
                raise ModelUnavailableError(
                    f"Could not download {download.filename} ({_root_cause(error)}). "
                    f"Check the network connection and try again. With no network, {_HOW_TO_SUPPLY}."
                ) from error
            if not _matches(draft, download):
                raise ModelUnavailableError(
                    f"{download.filename} arrived damaged and was discarded. Try again, or {_HOW_TO_SUPPLY}."
                )
            if not draft.is_relative_to(scratch):  # an index on disk hands over its own copy
                draft = Path(shutil.copy(draft, scratch))
            return draft.replace(self.cache / download.filename)

    def _receipt(self, name: str, version: str) -> Path:
        return self.cache / f"{name}.{version}.json"

    def _remove_versions(self, name: str) -> None:
        for stale in self.cache.glob(f"{name}.{'?' * 16}.*"):
            with suppress(OSError):  # Windows refuses while another process has it open
                stale.unlink()

    @contextmanager
    def _locked(self, name: str) -> Iterator[None]:
        try:
            self.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.cache / f"{name}.lock"):
                yield
        except OSError as error:
            raise ModelError(
                f"Could not keep {name} in {self.cache} ({error}). "
                "Free some space, or set SHROUDCAM_CACHE to a folder you can write to."
            ) from error

    @contextmanager
    def _scratch(self, name: str) -> Iterator[Path]:
        """The lock allows a fixed name, so what a killed process left is cleared by the next."""
        scratch = self.cache / f"{name}.scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _absolute(path: Path | str | None) -> Path | None:
    return Path(path).expanduser().absolute() if path else None


def _matches(path: Path, download: Download) -> bool:
    return (
        path.is_file() and path.stat().st_size == download.size_bytes and sha256_of(path) == download.sha256
    )


def _root_cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return str(error).strip().partition("\n")[0] or type(error).__name__

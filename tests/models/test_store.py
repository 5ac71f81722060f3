"""The store, with the real clients against a hub and an index on the loopback address."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from shroudcam.models import fetch
from shroudcam.models.downloads import Download, HubFile, WebFile, Wheel
from shroudcam.models.errors import ModelError, ModelUnavailableError
from shroudcam.models.recipe import Recipe
from shroudcam.models.store import ModelStore

CONTENT = bytes(range(256)) * 400
SHA256 = hashlib.sha256(CONTENT).hexdigest()
REVISION = "a" * 40
WEIGHTS = Download("weights.bin", len(CONTENT), SHA256, HubFile("maker/model", REVISION, "model.bin"))
WHEEL = Download(
    "sample-1.0-cp311-cp311-win_amd64.whl", len(CONTENT), SHA256, Wheel("sample==1.0", (3, 11), "win_amd64")
)
COPY = Recipe("copy", "builders:copy", (WEIGHTS,))

both = pytest.mark.parametrize("download", [WEIGHTS, WHEEL], ids=["hub", "wheel"])


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path))
        listing = self.path.startswith("/simple/")
        body = f'<a href="/{WHEEL.filename}">wheel</a>'.encode() if listing else self.server.content
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else self.server.status)
        self.send_header("Content-Type", "text/html" if listing else "application/octet-stream")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{SHA256}"')
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        if body is self.server.content and self.server.truncated_lengths:
            body = body[: self.server.truncated_lengths.pop(0)]
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.content, server.status = [], CONTENT, 200
        server.statuses, server.truncated_lengths = [], []  # consumed by the next responses
        monkeypatch.setattr(fetch, "RETRY_DELAYS_S", (0, 0))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("PIP_INDEX_URL", f"{address}/simple/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("SHROUDCAM_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("SHROUDCAM_MODELS", raising=False)
        (tmp_path / "builders.py").write_text(
            "def copy(target, source): target.write_bytes(source.read_bytes())"
        )
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        yield server
        server.shutdown()


def cut_off(path):
    os.truncate(path, 1000)


def alter(path):
    before = path.stat()
    time.sleep(0.02)  # file times move in ticks
    path.write_bytes(CONTENT[::-1])
    if os.name == "posix":
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


damages = pytest.mark.parametrize("damage", [cut_off, alter, os.unlink])


@both
def test_fetches_once_with_progress(download, server):
    reports = []
    path = ModelStore(progress=lambda *report: reports.append(report)).downloaded(download)
    assert path.read_bytes() == CONTENT
    assert reports[-1] == (f"Downloading {download.filename}", len(CONTENT), len(CONTENT))
    server.requests.clear()
    assert ModelStore().downloaded(download) == path
    assert not server.requests


@damages
def test_a_damaged_download_is_fetched_again(damage):
    damage(ModelStore().downloaded(WEIGHTS))
    assert ModelStore().downloaded(WEIGHTS).read_bytes() == CONTENT


@damages
def test_a_damaged_prepared_file_is_built_again(damage):
    store = ModelStore()
    damage(store.prepared(COPY))
    assert not store.is_prepared(COPY)
    assert store.prepared(COPY).read_bytes() == CONTENT


def test_a_warm_start_hashes_nothing_and_needs_no_download(monkeypatch, server):
    store = ModelStore()
    path = store.prepared(COPY)
    store.downloaded(WEIGHTS).unlink()
    server.requests.clear()
    monkeypatch.delattr(hashlib, "file_digest")
    assert ModelStore().prepared(COPY) == path
    assert not server.requests


def test_a_lost_receipt_costs_no_download(server):
    store = ModelStore()
    store.downloaded(WEIGHTS)
    for receipt in store.cache.glob("*.json"):
        receipt.write_text("[")
    server.requests.clear()
    assert store.downloaded(WEIGHTS).read_bytes() == CONTENT
    assert not server.requests


def test_a_changed_recipe_replaces_the_old_result():
    store = ModelStore()
    old = store.prepared(COPY)
    assert store.prepared(replace(COPY, sources=("coco.py",))).exists()
    assert not old.exists()


@both
@pytest.mark.parametrize("content", [CONTENT[::-1], CONTENT[:99]], ids=["altered", "short"])
def test_wrong_bytes_are_never_kept(download, content, server):
    server.content = content
    store = ModelStore()
    with pytest.raises(ModelUnavailableError, match="damaged"):
        store.downloaded(download)
    assert {path.suffix for path in store.cache.iterdir()} <= {".lock"}


@both
def test_no_network_says_how_to_supply_the_folder(download, server):
    server.shutdown()
    server.server_close()
    with pytest.raises(ModelUnavailableError, match=r"no network.*SHROUDCAM_MODELS"):
        ModelStore().downloaded(download)


@both
def test_the_caller_can_cancel_from_its_progress_callback(download, server):
    def progress(what, done, total):
        if done:
            raise InterruptedByUser

    class InterruptedByUser(Exception):
        pass

    with pytest.raises(InterruptedByUser):
        ModelStore(progress=progress).downloaded(download)
    assert len(server.requests) == len(set(server.requests))  # no retry


@pytest.fixture(params=["hub", "wheel", "web"])
def any_download(request, server):
    web_file = replace(WEIGHTS, source=WebFile(f"http://127.0.0.1:{server.server_port}/weights.bin"))
    return {"hub": WEIGHTS, "wheel": WHEEL, "web": web_file}[request.param]


@pytest.mark.parametrize("variable", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
@pytest.mark.parametrize(("timeout_s", "expected_s"), [(1_500_000_000, fetch.MAX_TIMEOUT_S), (77, 77)])
def test_download_clamps_only_an_oversized_hub_timeout(monkeypatch, variable, timeout_s, expected_s):
    monkeypatch.setattr(constants, variable, timeout_s)
    assert ModelStore().downloaded(WEIGHTS).read_bytes() == CONTENT
    assert getattr(constants, variable) == expected_s


def test_download_retries_after_server_errors(any_download, server):
    server.statuses = [503, 500]
    assert ModelStore().downloaded(any_download).read_bytes() == CONTENT


@pytest.mark.parametrize(("status", "attempt_count"), [(503, 3), (404, 1), (403, 1)])
def test_download_retries_only_transient_statuses_and_names_the_last(server, status, attempt_count):
    server.status = status
    with pytest.raises(ModelUnavailableError, match=str(status)):
        ModelStore().downloaded(WEIGHTS)
    assert len(server.requests) == attempt_count


def test_download_restarted_after_a_dropped_connection_reports_monotonic_progress(
    any_download, server, monkeypatch
):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 8192)
    server.truncated_lengths, byte_counts = [90_000], []
    store = ModelStore(progress=lambda what, done, total: byte_counts.append(done))
    assert store.downloaded(any_download).read_bytes() == CONTENT
    assert not server.truncated_lengths
    assert byte_counts == sorted(byte_counts) and byte_counts[-1] == len(CONTENT)


def test_download_with_two_xet_progress_bars_reports_the_capped_maximum(tmp_path, monkeypatch):
    def download_with_xet(*_, tqdm_class, **__):
        options = {"reconstruction_desc": "", "total": len(CONTENT), "log_level": 0, "tqdm_class": tqdm_class}
        with XetDownloadProgressReporter(**options) as reporter:
            for written_bytes, received_bytes in ((0, 60_000), (20_000, 70_000), (len(CONTENT), 110_000)):
                counts = SimpleNamespace(
                    total_bytes=len(CONTENT),
                    total_bytes_completed=written_bytes,
                    total_transfer_bytes_completed=received_bytes,
                    total_bytes_completion_rate=None,
                    total_transfer_bytes_completion_rate=None,
                )
                reporter.update_progress(counts)
        return tmp_path

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download_with_xet)
    byte_counts = []
    fetch.fetch(WEIGHTS, tmp_path, byte_counts.append)
    assert byte_counts == [60_000, 60_000, 70_000, len(CONTENT), len(CONTENT)]


def test_an_exported_folder_serves_a_machine_without_a_network(tmp_path, server, monkeypatch):
    store = ModelStore()
    store.export(WEIGHTS, tmp_path / "stick")
    shutil.rmtree(store.cache)
    server.requests.clear()
    monkeypatch.setenv("SHROUDCAM_MODELS", str(tmp_path / "stick"))
    assert ModelStore().prepared(COPY).read_bytes() == CONTENT
    assert not server.requests


@pytest.mark.parametrize(
    ("content", "fault"), [(None, "missing"), (CONTENT[::-1], "damaged")], ids=["missing", "damaged"]
)
def test_a_faulty_folder_is_an_error_not_a_download(tmp_path, server, content, fault):
    if content:
        (tmp_path / WEIGHTS.filename).write_bytes(content)
    with pytest.raises(ModelUnavailableError, match=f"weights.bin is {fault}"):
        ModelStore(tmp_path).downloaded(WEIGHTS)
    assert not server.requests


def test_a_copy_in_the_hub_cache_is_used_where_it_lies(tmp_path, server):
    shared = tmp_path / "hub/models--maker--model/snapshots" / REVISION / "model.bin"
    shared.parent.mkdir(parents=True)
    shared.write_bytes(CONTENT)
    assert ModelStore().downloaded(WEIGHTS) == shared
    assert not server.requests
    cut_off(shared)
    assert ModelStore().downloaded(WEIGHTS).read_bytes() == CONTENT


def test_processes_that_start_together_download_once(server):
    script = (
        "from shroudcam.models.downloads import *; from shroudcam.models.store import ModelStore;"
        f"ModelStore().downloaded({WHEEL!r})"
    )
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: subprocess.run([sys.executable, "-c", script], check=True), range(3)))
    assert server.requests.count(("GET", f"/{WHEEL.filename}")) == 1


def test_a_failed_build_gives_its_reason_and_leaves_nothing():
    broken = replace(COPY, builder="builders:absent")
    with pytest.raises(ModelError, match=r"Could not prepare copy.*absent"):
        ModelStore().prepared(broken)
    assert not ModelStore().is_prepared(broken)


def test_an_unusable_cache_names_the_remedy(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(ModelError, match="SHROUDCAM_CACHE"):
        ModelStore().downloaded(WEIGHTS)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_the_cache_is_private():
    (store := ModelStore()).downloaded(WEIGHTS)
    assert store.cache.stat().st_mode & 0o077 == 0

"""An ordinary file stands in for the device: /proc and inotify treat both alike."""

import os
import subprocess
import sys
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from shroudcam.media.holders import DeviceWatch, holders, other_holders

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who holds a file")


@pytest.fixture
def device(tmp_path):
    (path := tmp_path / "video0").touch()
    return path


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now_s=0.0)
    monkeypatch.setattr("shroudcam.media.holders.time", SimpleNamespace(monotonic=lambda: clock.now_s))
    return clock


@contextmanager
def held(device, mode="rb"):
    with device.open(mode) as file:
        process = subprocess.Popen(["cat"], stdin=subprocess.PIPE, pass_fds=[file.fileno()])
    with process:
        yield process


def test_holders_are_named(device):
    with held(device, "ab") as process, device.open("rb"):
        (other,) = other_holders(str(device))
        assert (other.pid, other.write_only, other.streams) == (process.pid, True, False)
        assert [holder.write_only for holder in holders(str(device)) if holder.pid == os.getpid()] == [False]
    assert holders(str(device)) == []


def test_a_holder_counts_once_it_has_stayed(device, clock):
    with closing(DeviceWatch(str(device))) as watch:
        assert not watch.in_use()
        with held(device):
            assert not watch.in_use()
            clock.now_s += 1
            assert watch.in_use()
        assert not watch.in_use()


def test_a_holder_from_before_the_watch_is_followed(device):
    with held(device):
        watch = DeviceWatch(str(device))
        assert len(watch.others()) == 1
    with closing(watch):
        assert watch.others() == []


def test_probes_cause_no_scan_and_hidden_holders_still_count(device, clock, monkeypatch):
    scans = []
    monkeypatch.setattr("shroudcam.media.holders.other_holders", lambda device: scans.append(device) or [])
    with closing(DeviceWatch(str(device))) as watch:
        for _ in range(5):
            device.read_bytes()
            clock.now_s += 1
            assert not watch.in_use()
        assert len(scans) == 1
        with device.open("rb"):
            device.read_bytes()  # two opens in a row, which inotify would merge
            watch.in_use()
            clock.now_s += 1
            assert watch.in_use()


def test_unsure_means_in_use(tmp_path):
    assert DeviceWatch(str(tmp_path / "missing")).in_use()

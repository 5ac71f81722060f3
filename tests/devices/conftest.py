"""Tests marked `devices` run inside the guest, in one boot, and their reports are replayed here."""

import json
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest

from tests.devices import guest, rig

IN_GUEST = guest.MODULES_VARIABLE in os.environ
LIMIT_S = 600
REPORTS = "reports.jsonl"

_outcome = pytest.StashKey[tuple[dict[str, list[pytest.TestReport]], str]]()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item):
    if IN_GUEST or not item.get_closest_marker("devices"):
        return None
    if _outcome not in item.config.stash:
        item.config.stash[_outcome] = _run_in_guest(item.session)
    by_test, console = item.config.stash[_outcome]
    reports = by_test[item.nodeid]
    if not any(report.when == "teardown" for report in reports):
        reason = f"The guest did not finish this test.\n{console}"
        reports = [pytest.TestReport(item.nodeid, item.location, {}, "failed", reason, "call")]
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if IN_GUEST:
        data = item.config.hook.pytest_report_to_serializable(config=item.config, report=report)
        with (guest.EXCHANGE / REPORTS).open("a") as file:
            print(json.dumps(data), file=file)
    return report


def _run_in_guest(session):
    config = session.config
    tests = [item.nodeid for item in session.items if item.get_closest_marker("devices")]
    command = [sys.executable, "-B", "-m", "pytest", "-m", "devices", "-v", "-p", "no:cacheprovider"]
    command += ["--confcutdir", str(Path(__file__).parent), "-W", "ignore::pytest.PytestConfigWarning"]
    by_test = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder)
        (exchange / REPORTS).touch()
        try:
            console = guest.run([*command, *tests], cwd=config.rootpath, exchange=exchange, limit_s=LIMIT_S)
        except guest.GuestError as error:
            console = str(error)
        for line in (exchange / REPORTS).read_text().splitlines():
            report = config.hook.pytest_report_from_serializable(config=config, data=json.loads(line))
            if report.skipped:
                report.longrepr = tuple(report.longrepr)  # JSON made it a list
            by_test[report.nodeid].append(report)
    return by_test, console


@pytest.fixture
def webcam():
    """vivid, freshly plugged in."""
    with rig.Webcam.plugged_in() as webcam:
        yield webcam


@pytest.fixture
def loopback():
    """Another program's loopback, and after it ours, both never opened before."""
    with rig.loopbacks_loaded():
        yield rig.OURS

import os
import sys

import pytest
from typer.testing import CliRunner

from shroudcam.app import autostart, doctor
from shroudcam.app.cli.main import build_cli
from shroudcam.app.doctor import Verdict, examine
from shroudcam.media.ports import SinkError, SourceError
from shroudcam.models.store import ModelStore
from tests.ui import rig as rigging

rig = rigging.rig


def refusing(error):
    def refuse(*_):
        raise error

    return refuse


def test_on_a_bare_machine_each_fault_has_its_fix_and_nothing_is_fetched(rig, monkeypatch, tmp_path):
    monkeypatch.setenv("SHROUDCAM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(doctor, "ask_for_camera_permission", lambda: None)
    monkeypatch.setattr(doctor, "Camera", refusing(SourceError("Plug one in.")))
    monkeypatch.setattr(doctor, "VirtualCamera", refusing(SinkError("Run: sudo make one")))
    result = CliRunner().invoke(build_cli(print, print), ["doctor"])
    assert result.exit_code == 1 and len(result.output.splitlines()) == 6
    assert all(fix in result.output for fix in ("Plug one in.", "sudo make one", "run: shroudcam models"))
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("running", [None, {"problem": None, "fps": 0}])
def test_examine_without_capture_backend_fails_camera_check(store, monkeypatch, running):
    monkeypatch.setattr("cv2.videoio_registry.hasBackend", lambda backend: False)
    finding = next(examine(store, running))
    assert (finding.subject, finding.verdict) == ("Camera", Verdict.FAILED)
    assert "install opencv-python" in finding.words


def test_a_running_app_is_asked_about_the_devices_and_the_speed_is_measured(rig, monkeypatch):
    for device in ("Camera", "VirtualCamera"):
        monkeypatch.setattr(doctor, device, refusing(AssertionError("It is in use.")))
    running = {"problem": None, "fps": 30, "output": "OBS Virtual Camera", "output_problem": None}
    findings = {finding.subject: finding for finding in examine(ModelStore(), running)}
    assert Verdict.FAILED not in {finding.verdict for finding in findings.values()}
    assert "OBS Virtual Camera" in findings["Virtual camera"].words and " ms " in findings["Speed"].words


@pytest.mark.skipif(os.name != "posix", reason="it would change the user's own registry")
@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_starting_at_login_is_switched_on_and_off(rig, monkeypatch, tmp_path, platform):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(sys, "executable", "/my apps/python")
    autostart.start_at_login(True)
    [entry] = [path for path in tmp_path.rglob("*shroudcam*") if path.is_file()]
    assert autostart.starts_at_login() and "--at-login" in entry.read_text()
    assert '"/my apps/python"' in entry.read_text() or "<string>/my apps/python<" in entry.read_text()
    autostart.start_at_login(False)
    assert not autostart.starts_at_login()

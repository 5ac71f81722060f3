"""run.py's decisions, with the commands that it would run recorded instead."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import run
from bootstrap import check_imports, platforms, system, uv_tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="describes a Debian machine")


class Machine:
    def __init__(self):
        self.commands, self.failing = [], "nothing fails"

    def call(self, command, **_):
        self.commands.append(" ".join(map(str, command)))
        return int(self.failing in self.commands[-1])

    def ran(self, words):
        return sum(words in command for command in self.commands)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine()
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "install_project", lambda gpu_runtime, for_tests: machine.call(["install"]))
    monkeypatch.setattr(subprocess, "call", machine.call)
    monkeypatch.setattr(shutil, "which", lambda name, path=None: name)
    monkeypatch.setattr(system, "can_load", lambda library: True)
    monkeypatch.setattr(os, "execv", lambda _, command: None)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    return machine


def test_main_with_a_display_installs_then_opens_the_window(machine):
    assert run.main([]) == 0
    assert machine.commands == ["install", f"{run.PYTHON} -P -m shroudcam"]


def test_without_a_display_the_demo_runs_and_needs_no_qt(machine, monkeypatch):
    monkeypatch.delenv("DISPLAY")
    monkeypatch.setattr(system, "can_load", lambda library: False)
    assert run.main([]) == 0
    assert machine.commands[-1].endswith("shroudcam demo") and not machine.ran("apt-get")


def test_arguments_and_the_exit_status_pass_through(machine):
    machine.failing = "shroudcam filter a.mp4 b.mp4"
    assert run.main(["filter", "a.mp4", "b.mp4"]) == 1


def test_missing_libraries_are_installed_by_root_and_named_to_others(machine, monkeypatch):
    monkeypatch.setattr(system, "can_load", lambda library: library != "libEGL.so.1")
    run.main([])
    assert machine.ran("apt-get install -y --no-install-recommends libegl1") == 1
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match=r"sudo apt-get install .* libegl1"):
        run.main([])


@pytest.mark.parametrize("failing", ["ruff check", "ruff format", "bin/mypy", "lint-imports", "bin/pytest"])
def test_any_failing_check_fails_the_run_and_the_rest_still_run(machine, failing):
    machine.failing = failing
    assert run.main(["test", "-k", "cup"]) == 1
    assert machine.commands[-1].endswith("pytest -k cup")


def test_device_tests_bring_their_packages(machine, monkeypatch):
    (run.ROOT / "tests" / "devices").mkdir(parents=True)
    (run.ROOT / "tests" / "devices" / "apt-packages.txt").write_text("# the guest\nqemu\nkmod  # modules\n")
    monkeypatch.setattr(system, "is_installed", lambda package: package == "kmod")
    assert run.main(["test", "--devices"]) == 0
    assert any(command.endswith("recommends qemu") for command in machine.commands)
    assert machine.commands[-1].endswith("pytest -m devices")


@pytest.mark.parametrize(
    ("platform", "nvidia_smi_output", "expected"),
    [
        ("win32", "580.88, 7.5", "onnxruntime-gpu"),
        ("win32", "591.44, 6.1\n591.44, 12.0", "onnxruntime-gpu"),
        ("win32", "581.57, 6.1", "onnxruntime-directml"),
        ("win32", "576.02, 8.9", "onnxruntime-directml"),
        ("win32", "580.88, [N/A]", "onnxruntime-directml"),
        ("win32", None, "onnxruntime-directml"),
        ("linux", "580.65.06, 8.6", "onnxruntime-gpu"),
        ("linux", "535.261.03, 8.6", None),
        ("linux", None, "onnxruntime-gpu"),
        ("darwin", None, "onnxruntime"),
    ],
)
def test_select_gpu_runtime_checks_driver_and_compute_capability(
    monkeypatch, platform, nvidia_smi_output, expected
):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(shutil, "which", lambda name: nvidia_smi_output and name)
    monkeypatch.setattr(platforms, "read_output", lambda command: nvidia_smi_output)
    assert platforms.select_gpu_runtime() == expected


@pytest.mark.parametrize(
    ("arm64_flag", "version", "expected"),
    [(None, "15.1", "Apple silicon"), ("1", "14.7.1", "macOS 15 or later")],
)
def test_require_supported_system_refuses_a_mac_without_wheels(monkeypatch, arm64_flag, version, expected):
    outputs = {"sysctl": arm64_flag, "sw_vers": version}
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platforms, "read_output", lambda command: outputs[Path(command[0]).name])
    with pytest.raises(SystemExit, match=expected):
        platforms.require_supported_system()
    outputs.update(sysctl="1", sw_vers="26.0")
    platforms.require_supported_system()


def test_check_imports_on_windows_names_the_redistributable(monkeypatch):
    def fail_to_load(name):
        raise ImportError("DLL load failed")

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"DLL load failed.*Visual C\+\+"):
        patch.setattr("shroudcam.models.sessions.import_onnxruntime", lambda: None)
        patch.setattr(check_imports.importlib, "import_module", fail_to_load)
        patch.setattr(sys, "platform", "win32")
        check_imports.check_imports()


def test_build_uv_variables_ranks_uv_variables_then_pip_variables_then_pip_conf(monkeypatch, tmp_path):
    listing = (
        "global.index-url='https://a.test/simple'\nglobal.cert='/conf.pem'\nglobal.trusted-host='a.test'\n"
        f"global.find-links='{tmp_path} /absent'\ninstall.extra-index-url='\\nhttps://b.test\\nhttps://c.test'"
    )
    monkeypatch.setattr(uv_tool, "read_output", lambda command: listing)
    user_variables = {"PIP_CERT": "/pip.pem", "PIP_TRUSTED_HOST": "pip.test", "UV_INSECURE_HOST": "uv.test"}
    monkeypatch.setattr(os, "environ", user_variables)
    expected = {
        "UV_INDEX_URL": "https://a.test/simple",
        "UV_EXTRA_INDEX_URL": "https://b.test https://c.test",
        "UV_FIND_LINKS": str(tmp_path),
        "SSL_CERT_FILE": "/pip.pem",
        "UV_INSECURE_HOST": "uv.test",
    }
    assert expected.items() <= uv_tool.build_uv_variables().items()

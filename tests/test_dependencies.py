"""Resolve our dependencies for each supported system. These tests use the package index."""

import subprocess
import sys

import pytest
from uv import find_uv_bin

from bootstrap import platforms
from bootstrap.environment import ROOT, read_python_version
from bootstrap.uv_tool import build_uv_variables

WINDOWS, MACOS, LINUX = "x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_34"


def resolve_distributions(target, runtime, temporary_directory):
    """Return the distribution names for `target`, from wheels only: users have no compiler."""
    requirements, excludes = temporary_directory / "requirements.in", temporary_directory / "excludes.txt"
    requirements.write_text(platforms.RUNTIME_REQUIREMENTS[runtime])
    excludes.write_text("" if runtime == platforms.CPU_RUNTIME else platforms.CPU_RUNTIME)
    command = [
        *(find_uv_bin(), "pip", "compile", ROOT / "pyproject.toml", requirements.name, "--extra=dev"),
        *("--python", sys.executable, "--python-version", read_python_version(), "--python-platform", target),
        *("--excludes", excludes.name, "--only-binary=:all:", "--no-header", "--no-annotate"),
    ]
    variables = build_uv_variables() | {"MACOSX_DEPLOYMENT_TARGET": f"{platforms.MIN_MACOS_VERSION}.0"}
    result = subprocess.run(command, cwd=temporary_directory, env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return [line.partition("==")[0] for line in result.stdout.splitlines() if "==" in line]


@pytest.mark.parametrize(
    ("target", "runtime", "expected_opencv"),
    [
        (WINDOWS, "onnxruntime", "opencv-python"),
        (WINDOWS, "onnxruntime-directml", "opencv-python"),
        (WINDOWS, "onnxruntime-gpu", "opencv-python"),
        (MACOS, "onnxruntime", "opencv-python-headless"),
        (LINUX, "onnxruntime", "opencv-python-headless"),
    ],
)
def test_dependencies_resolve_to_wheels_with_one_opencv_and_one_runtime(
    tmp_path, target, runtime, expected_opencv
):
    names = resolve_distributions(target, runtime, tmp_path)
    assert [name for name in names if "opencv" in name] == [expected_opencv]
    assert [name for name in names if "onnxruntime" in name] == [runtime]

"""Keep .venv up to date, with exactly one build of ONNX Runtime and one of OpenCV in it."""

import hashlib
import os
import sys
from pathlib import Path

from bootstrap import platforms
from bootstrap.commands import read_output, require, say
from bootstrap.platforms import CPU_RUNTIME, HEADLESS_OPENCV, RUNTIME_REQUIREMENTS, WINDOWS_OPENCV
from bootstrap.uv_tool import build_uv_variables, find_uv

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")

# Files in .venv.
GPU_MARKER = "use-gpu.txt"  # names the build; shroudcam.models.providers looks for it too
STAMP = "installed.txt"  # lines: ROOT, the hash of pyproject.toml, "dev" if installed, the *.dist-info names

# The builds of each library overwrite each other's files.
CONFLICTING_DISTRIBUTIONS = {*RUNTIME_REQUIREMENTS, WINDOWS_OPENCV, HEADLESS_OPENCV}


def install_project(gpu_runtime: "str | None", *, for_tests: bool) -> None:
    """Bring .venv up to date. If it is current, neither uv nor the network is used.

    Args:
        gpu_runtime: A key of RUNTIME_REQUIREMENTS, saved for later runs, or None for the CPU.
        for_tests: Also install the `dev` extra.
    """
    runtime = gpu_runtime or CPU_RUNTIME
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    expected_lines = [str(ROOT), digest, *(["dev"] if for_tests else [])]
    stamp_lines = read_lines(VENV / STAMP)
    is_reusable = stamp_lines[:1] == [str(ROOT)] and has_required_python()  # scripts hold absolute paths
    is_current = (
        is_reusable
        and stamp_lines[: len(expected_lines)] == expected_lines
        and {line for line in stamp_lines[1:] if line.endswith(".dist-info")} <= list_dist_infos()
        and has_expected_builds(runtime)
    )
    if not is_current:
        platforms.require_supported_system()
        uv, variables = find_uv(ROOT / ".uv"), build_uv_variables()
        if not is_reusable:
            create_venv(uv, variables)
        install_dependencies(uv, variables, runtime, for_tests=for_tests)
        write_lines(VENV / STAMP, [*expected_lines, *sorted(list_dist_infos())])
    save_gpu_runtime(gpu_runtime)


def read_python_version() -> str:
    return (ROOT / ".python-version").read_text(encoding="utf-8").strip()


def has_required_python() -> bool:
    if not (VENV / "pyvenv.cfg").exists():  # PYTHON would run as its base interpreter
        return False
    script = "import sysconfig as s; print(s.get_python_version(), s.get_platform())"
    version, _, platform = (read_output([str(PYTHON), "-I", "-c", script]) or "").partition(" ")
    return version == read_python_version() and platform.endswith(platforms.get_required_platform_tags())


def create_venv(uv: str, variables: "dict[str, str]") -> None:
    """Replace .venv with an empty environment, keeping the choice of GPU."""
    if os.name == "nt" and Path(sys.prefix) == VENV:  # Windows cannot delete a running executable
        sys.exit(f"{VENV} must be rebuilt. Run `deactivate`, then start run.py with another Python.")
    gpu_runtime, request = read_gpu_runtime(), platforms.build_python_request(read_python_version())
    require([uv, "venv", "--no-project", "--clear", "--force", "--python", request, str(VENV)], variables)
    write_lines(VENV / STAMP, [str(ROOT)])
    save_gpu_runtime(gpu_runtime)


def install_dependencies(uv: str, variables: "dict[str, str]", runtime: str, *, for_tests: bool) -> None:
    """uv downloads every wheel before it changes .venv, so a network failure leaves .venv as it was."""
    say("Installing Shroudcam's libraries. The first time takes a few minutes.")
    # pip is for the user, who may add optional packages with it.
    requirements = ["--editable", ".[dev]" if for_tests else ".", RUNTIME_REQUIREMENTS[runtime], "pip"]
    if runtime != CPU_RUNTIME:
        write_lines(VENV / "excludes.txt", [CPU_RUNTIME])
        requirements += ["--excludes", f"{VENV.name}/excludes.txt"]  # relative: uv splits it at spaces
    install = [uv, "pip", "install", "--python", str(PYTHON), "--compile-bytecode", *requirements]
    require(install, variables, cwd=str(ROOT))
    write_lines(VENV / STAMP, [str(ROOT)])  # so that the next run repeats whatever fails below
    if not has_expected_builds(runtime):
        # Removing one build deletes the other's files too, so all go, and ours return from uv's cache.
        require(
            [uv, "pip", "uninstall", "--python", str(PYTHON), *sorted(list_installed_builds())], variables
        )
        require(install, variables, cwd=str(ROOT))
    require([str(PYTHON), "-P", str(ROOT / "bootstrap" / "check_imports.py")])


def list_dist_infos() -> "set[str]":
    directories = ("lib/python*/site-packages", "Lib/site-packages")
    return {path.name for directory in directories for path in VENV.glob(f"{directory}/*.dist-info")}


def list_installed_builds() -> "set[str]":
    return {
        name.partition("-")[0].replace("_", "-") for name in list_dist_infos()
    } & CONFLICTING_DISTRIBUTIONS


def has_expected_builds(runtime: str) -> bool:
    return list_installed_builds() == {runtime, platforms.get_opencv_distribution()}


def read_gpu_runtime() -> "str | None":
    return next((name for name in read_lines(VENV / GPU_MARKER) if name in RUNTIME_REQUIREMENTS), None)


def save_gpu_runtime(gpu_runtime: "str | None") -> None:
    if gpu_runtime == read_gpu_runtime():
        return
    if gpu_runtime:
        write_lines(VENV / GPU_MARKER, [gpu_runtime])
    else:
        (VENV / GPU_MARKER).unlink()


def read_lines(path: Path) -> "list[str]":
    return path.read_text(encoding="utf-8", errors="surrogateescape").splitlines() if path.exists() else []


def write_lines(path: Path, lines: "list[str]") -> None:
    path.write_text("\n".join(lines), encoding="utf-8", errors="surrogateescape")

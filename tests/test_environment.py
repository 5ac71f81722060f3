"""run.py with the real uv and pip, on a miniature project and a package index in a directory."""

import ensurepip
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from bootstrap.environment import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses shell scripts and Linux's runtimes")

DEPENDENCIES = ["onnxruntime", "opencv-python-headless", "ai-edge-litert"]
PROJECT_FILES = {
    "pyproject.toml": (
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        f'[project]\nname = "shroudcam"\nversion = "1"\ndependencies = {DEPENDENCIES}\n'
    ),
    "backend.py": (
        "import glob, os, shutil\n"
        "def build_editable(wheel_directory, *_, **__):\n"
        "    return os.path.basename(shutil.copy(glob.glob('*.whl')[0], wheel_directory))\n"
    ),
}
SHROUDCAM_FILES = {
    "shroudcam/__main__.py": "import cv2, onnxruntime; print(onnxruntime.BUILD, cv2.BUILD)",
    "shroudcam/models/sessions.py": "def import_onnxruntime(): import onnxruntime",
}


def write_wheel(output_directory, name, files, *, version="99", requires=()):
    stem = f"{name.replace('-', '_')}-{version}"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = files | {
        f"{stem}.dist-info/METADATA": "\n".join([*metadata, *(f"Requires-Dist: {r}" for r in requires)]),
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
    }
    record = f"{stem}.dist-info/RECORD"
    with zipfile.ZipFile(output_directory / f"{stem}-py3-none-any.whl", "w") as archive:
        for path, content in (files | {record: "".join(f"{path},,\n" for path in [*files, record])}).items():
            archive.writestr(path, content)


class Checkout:
    def __init__(self, temporary_directory):
        self.root, self.index = temporary_directory / "my checkout", temporary_directory / "index"
        self.tools = temporary_directory / "tools"
        shutil.copytree(ROOT / "bootstrap", self.root / "bootstrap")
        for name in ("run.py", ".python-version"):
            shutil.copy(ROOT / name, self.root)
        for name, content in PROJECT_FILES.items():
            (self.root / name).write_text(content)
        write_wheel(self.root, "shroudcam", SHROUDCAM_FILES, version="1", requires=DEPENDENCIES)
        for name in ("onnxruntime", "onnxruntime-gpu"):
            self.publish_wheel(name, {"onnxruntime/__init__.py": f"BUILD = {name!r}"})
        for name in ("opencv-python", "opencv-python-headless"):
            self.publish_wheel(name, {"cv2/__init__.py": f"BUILD = {name!r}"})
        self.publish_wheel("ai-edge-litert", {"ai_edge_litert/interpreter.py": ""})
        self.publish_wheel("pip", {})
        self.tools.mkdir()
        (self.tools / "uv").symlink_to(find_uv_bin())
        (self.tools / "python3").symlink_to(Path(sys.executable).resolve())
        self.variables = {
            "PATH": str(self.tools),
            "HOME": str(temporary_directory),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": self.index.as_uri(),
            "UV_PYTHON_DOWNLOADS": "never",
        }

    def publish_wheel(self, name, files):
        (self.index / name).mkdir(parents=True, exist_ok=True)
        write_wheel(self.index / name, name, files)
        self.write_listing(name)

    def write_listing(self, name):
        links = (f'<a href="{wheel.name}">{wheel.name}</a>' for wheel in (self.index / name).glob("*.whl"))
        (self.index / name / "index.html").write_text("".join(links))

    def run_script(self, *flags):
        command = [self.tools / "python3", self.root / "run.py", *flags, "doctor"]
        return subprocess.run(command, env=self.variables, capture_output=True, text=True)

    def get_runtime(self, *flags):
        result = self.run_script(*flags)
        assert result.returncode == 0, result.stderr
        runtime, opencv = result.stdout.split()
        assert opencv == "opencv-python-headless"
        assert len(list(self.root.glob(".venv/lib/*/site-packages/o*.dist-info"))) == 2
        return runtime

    def run_uv_pip(self, *arguments):
        variables = self.variables | {"UV_DEFAULT_INDEX": self.index.as_uri()}
        subprocess.run([find_uv_bin(), "pip", *arguments], cwd=self.root, env=variables, check=True)


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def test_warm_start_needs_neither_uv_nor_the_index(checkout):
    assert checkout.get_runtime() == "onnxruntime"
    shutil.rmtree(checkout.index)
    (checkout.tools / "uv").unlink()
    result = checkout.run_script()
    assert (result.returncode, result.stderr) == (0, "")


def test_gpu_flag_swaps_the_runtime_until_the_cpu_flag(checkout):
    runtimes = [checkout.get_runtime(*flags) for flags in ([], ["--gpu"], [], ["--cpu"], [])]
    assert runtimes == ["onnxruntime", "onnxruntime-gpu", "onnxruntime-gpu", "onnxruntime", "onnxruntime"]


def test_gpu_flag_without_the_index_fails_and_keeps_the_cpu_runtime(checkout):
    checkout.get_runtime()
    shutil.rmtree(checkout.index)
    assert "Set-up stopped" in checkout.run_script("--gpu").stderr
    assert checkout.get_runtime() == "onnxruntime"


def test_changed_pyproject_is_installed_and_retried_after_a_failure(checkout):
    checkout.get_runtime()
    pyproject = checkout.root / "pyproject.toml"
    pyproject.write_text(pyproject.read_text().replace("['onnx", "['added', 'onnx"))
    write_wheel(checkout.root, "shroudcam", SHROUDCAM_FILES, version="1", requires=[*DEPENDENCIES, "added"])
    assert "Set-up stopped" in checkout.run_script().stderr
    checkout.publish_wheel("added", {})
    checkout.get_runtime()
    assert list(checkout.root.glob(".venv/lib/*/site-packages/added-*"))


@pytest.mark.parametrize(
    "command", ["install onnxruntime", "install opencv-python", "uninstall ai-edge-litert"]
)
def test_packages_changed_by_hand_are_repaired(checkout, command):
    checkout.get_runtime("--gpu")
    checkout.run_uv_pip(*command.split())
    assert checkout.get_runtime() == "onnxruntime-gpu"
    assert list(checkout.root.glob(".venv/lib/*/site-packages/ai_edge_litert/interpreter.py"))


@pytest.mark.parametrize("fault", ["moved", "other version", "no interpreter", "no pyvenv.cfg"])
def test_unusable_venv_is_rebuilt_with_its_gpu_choice(checkout, fault):
    checkout.get_runtime("--gpu")
    python = checkout.root / ".venv/bin/python"
    (checkout.root / ".venv/leftover").touch()
    if fault == "moved":
        checkout.root = checkout.root.rename(checkout.root.with_name("moved"))
    elif fault == "no pyvenv.cfg":
        (checkout.root / ".venv/pyvenv.cfg").unlink()
    else:
        python.unlink()
    if fault == "other version":
        python.write_text("#!/bin/sh\necho 3.11 linux-x86_64")
        python.chmod(0o755)
    assert checkout.get_runtime() == "onnxruntime-gpu"
    assert not (checkout.root / ".venv/leftover").exists()


def test_outdated_uv_on_path_is_replaced_by_a_private_one_from_the_index(checkout):
    (checkout.tools / "uv").unlink()
    (checkout.tools / "uv").write_text("#!/bin/sh\necho uv 0.5.0")
    (checkout.tools / "uv").chmod(0o755)
    checkout.publish_wheel("uv", {"uv-99.data/scripts/uv": f'#!/bin/sh\nexec "{find_uv_bin()}" "$@"'})
    pip_wheels = list(Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl"))
    if not pip_wheels:
        pytest.skip("this Python bundles no pip")
    shutil.rmtree(checkout.index / "pip")
    (checkout.index / "pip").mkdir()
    shutil.copy(pip_wheels[0], checkout.index / "pip")
    checkout.write_listing("pip")
    assert checkout.get_runtime() == "onnxruntime"
    assert (checkout.root / ".uv/uv").exists()

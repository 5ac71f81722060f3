"""What each operating system and GPU needs, given the wheels that our dependencies publish."""

import shutil
import sys

from bootstrap.commands import parse_version, read_output, say

CPU_RUNTIME, CUDA_RUNTIME, DIRECTML_RUNTIME = "onnxruntime", "onnxruntime-gpu", "onnxruntime-directml"
RUNTIME_REQUIREMENTS = {
    CPU_RUNTIME: CPU_RUNTIME,  # pyproject.toml has its lower bound
    CUDA_RUNTIME: f"{CUDA_RUNTIME}[cuda,cudnn]>=1.32",
    DIRECTML_RUNTIME: f"{DIRECTML_RUNTIME}>=1.24.4",  # its latest release
}
WINDOWS_OPENCV, HEADLESS_OPENCV = "opencv-python", "opencv-python-headless"

MIN_MACOS_VERSION = 15  # of OpenCV's wheel
MIN_CUDA_DRIVER = (580,)  # for CUDA 13
MIN_COMPUTE_CAPABILITY = (7, 5)  # CUDA 13 dropped Maxwell, Pascal and Volta


def require_supported_system() -> None:
    """Exit on a Mac for which a dependency has no wheel."""
    if sys.platform != "darwin":
        return
    if read_output(["/usr/sbin/sysctl", "-n", "hw.optional.arm64"]) != "1":  # also 1 under Rosetta
        sys.exit("Shroudcam needs a Mac with Apple silicon: LiteRT has no build for Intel Macs.")
    version = read_output(["/usr/bin/sw_vers", "-productVersion"])
    if parse_version(version) < (MIN_MACOS_VERSION,):
        sys.exit(f"Shroudcam needs macOS {MIN_MACOS_VERSION} or later, and this is {version}.")


def build_python_request(version: str) -> str:
    """Return uv's name for the interpreter of `version` that every dependency has wheels for."""
    # pyvirtualcam has no wheel for Windows on ARM, and a uv under Rosetta would choose an Intel interpreter.
    suffixes = {"win32": "-windows-x86_64-none", "darwin": "-macos-aarch64-none"}
    return f"cpython-{version}{suffixes.get(sys.platform, '')}"


def get_required_platform_tags() -> "tuple[str, ...]":
    """Return the accepted endings of an interpreter's `sysconfig.get_platform()`."""
    return {"win32": ("win-amd64",), "darwin": ("arm64", "universal2")}.get(sys.platform, ("",))


def get_opencv_distribution() -> str:
    return WINDOWS_OPENCV if sys.platform == "win32" else HEADLESS_OPENCV


def select_gpu_runtime() -> "str | None":
    """Return the build of ONNX Runtime for this machine's GPU, or None if no build supports it."""
    if sys.platform == "darwin":
        return CPU_RUNTIME  # it includes Core ML
    if sys.platform == "win32":
        return CUDA_RUNTIME if supports_cuda() else DIRECTML_RUNTIME
    if not shutil.which("nvidia-smi") or supports_cuda():  # a container may have the driver but not the tool
        return CUDA_RUNTIME
    say(
        f"CUDA 13 needs driver {MIN_CUDA_DRIVER[0]} or later and compute capability "
        f"{'.'.join(map(str, MIN_COMPUTE_CAPABILITY))} or higher, and nvidia-smi lists no such GPU. "
        "The models will run on the CPU."
    )
    return None


def supports_cuda() -> bool:
    output = read_output(["nvidia-smi", "--query-gpu=driver_version,compute_cap", "--format=csv,noheader"])
    rows = (line.partition(",") for line in (output or "").splitlines())
    return any(
        parse_version(driver) >= MIN_CUDA_DRIVER and parse_version(capability) >= MIN_COMPUTE_CAPABILITY
        for driver, _, capability in rows
    )

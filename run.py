#!/usr/bin/env python3
"""Set Shroudcam up in .venv and start it.

python3 run.py                  open the window; with no display, run the demo and write its results
python3 run.py test             lint, type-check and test; other arguments go to pytest
python3 run.py test --devices   also test real camera devices in a virtual machine (Debian)
python3 run.py ARGUMENTS        run `shroudcam ARGUMENTS`
python3 run.py --gpu ...        first switch the models to the GPU, for later runs too; --cpu switches back
"""

import os
import subprocess
import sys

from bootstrap.commands import require, say
from bootstrap.environment import PYTHON, ROOT, SCRIPTS, install_project, read_gpu_runtime
from bootstrap.platforms import select_gpu_runtime
from bootstrap.system import install_device_packages, install_qt_libraries, install_test_packages

SHROUDCAM = [str(PYTHON), "-P", "-m", "shroudcam"]  # -P: import nothing from the working directory


def main(arguments: "list[str]") -> int:
    gpu_runtime = read_gpu_runtime()
    if arguments[:1] in (["--gpu"], ["--cpu"]):
        gpu_runtime = select_gpu_runtime() if arguments[0] == "--gpu" else None
        arguments = arguments[1:]
    if arguments[:1] == ["test"]:
        return run_checks(arguments[1:], gpu_runtime)
    if arguments in (["-h"], ["--help"]):
        say(__doc__)
    opens_window = not arguments and has_display()
    if opens_window:
        install_qt_libraries()
    install_project(gpu_runtime, for_tests=False)
    if not arguments and not opens_window:  # the window fetches the models itself, and works meanwhile
        require([*SHROUDCAM, "models"])
        say("There is no display, so the demo runs instead of the window.")
        arguments = ["demo"]
    if os.name == "posix":
        os.execv(str(PYTHON), [*SHROUDCAM, *arguments])  # so that signals reach the app itself
    return subprocess.call([*SHROUDCAM, *arguments])


def run_checks(arguments: "list[str]", gpu_runtime: "str | None") -> int:
    for_pytest = [argument for argument in arguments if argument != "--devices"]
    checks = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
    checks.append(["pytest", *for_pytest])
    install_test_packages()
    if "--devices" in arguments:
        install_device_packages(ROOT / "tests" / "devices" / "apt-packages.txt")
        checks.append(["pytest", "-m", "devices"])
    install_project(gpu_runtime, for_tests=True)
    require([*SHROUDCAM, "models"])
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
    failed = []
    for tool, *options in checks:
        name = " ".join([tool, *options])
        say(f"\n== {name}")
        if subprocess.call([str(SCRIPTS / tool), *options], cwd=ROOT, env=environment):
            failed.append(name)
    say(f"\nFailed: {', '.join(failed)}" if failed else "\nAll checks passed.")
    return 1 if failed else 0


def has_display() -> bool:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
    return named or sys.platform in ("win32", "darwin")


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

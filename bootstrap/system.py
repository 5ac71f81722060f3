"""Install the system packages that the window and the tests need, or name them."""

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

from bootstrap.commands import read_output, require, say

# Looked for by library, since packages get renamed, and Qt blames xcb-cursor whichever one is missing.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def missing_qt_libraries() -> "dict[str, str]":
    return {library: package for library, package in QT_LIBRARIES.items() if not can_load(library)}


def install_test_packages() -> None:
    install_qt_libraries()
    if shutil.which("apt-get") and is_root():  # without these, only the tests that use them are skipped
        install_packages(
            [name.lower() for name in ("Xvfb", "openbox", "strace", "dbus-daemon") if not shutil.which(name)]
        )


def install_qt_libraries() -> None:
    if sys.platform != "linux":
        return
    missing = missing_qt_libraries()
    if missing and not shutil.which("apt-get"):
        say(f"If the window does not open, install the packages that hold {', '.join(missing)}.")
    else:
        install_packages(list(missing.values()))


def install_device_packages(listing: Path) -> None:
    if not shutil.which("dpkg-query"):
        sys.exit("The device tests need Debian. Leave out --devices to run the rest.")
    lines = listing.read_text(encoding="utf-8").splitlines()
    packages = [name for line in lines for name in line.partition("#")[0].split()]
    install_packages([package for package in packages if not is_installed(package)])


def install_packages(packages: "list[str]") -> None:
    if not packages:
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    if not shutil.which("apt-get"):
        sys.exit(f"Install your system's equivalent of {', '.join(packages)}, then try again.")
    if not is_root():
        command = f"sudo apt-get update && sudo {' '.join(install)}"
        sys.exit(f"Some system packages are missing. Run this, then try again:\n\n    {command}\n")
    say(f"Installing {', '.join(packages)}")
    update_package_lists()
    require(["env", "DEBIAN_FRONTEND=noninteractive", *install])


def update_package_lists() -> None:
    subprocess.call(["apt-get", "update"], stdout=sys.stderr)  # one broken source need not stop the install


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return (read_output(query) or "").startswith("installed")

"""A throw-away QEMU guest that has a webcam (vivid) and v4l2loopback, and no network.

It runs Debian's kernel on a read-only view of the host's files, so nothing is loaded into the host's
kernel and the guest needs no installation of its own. It is emulated: test behaviour in it, never speed.
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

EXCHANGE = Path("/dev/shm/exchange")  # where the guest sees the one folder that it can write to
MODULES_VARIABLE = "SHROUDCAM_GUEST_MODULES"  # set only inside the guest
BROWSER_VARIABLE = "SHROUDCAM_TEST_CHROMIUM"

_BOOT_MODULES = ("virtio_pci", "9pnet_virtio", "9p")
_INIT = """#!/busybox sh
/busybox mkdir /bin /host
/busybox --install -s /bin
for module in /modules/*; do insmod $module; done
options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o $options,ro,cache=loose host /host
mount -t proc proc /host/proc
mount -t sysfs sys /host/sys
mount -t devtmpfs dev /host/dev
mkdir /host/dev/shm
mount -t tmpfs shm /host/dev/shm
ip link set lo up
mkdir /host{exchange}
mount -t 9p -o $options exchange /host{exchange}
chroot /host /bin/sh -c {script}
sync
poweroff -f
"""


class GuestError(Exception):
    pass


def run(command: Sequence[str], *, cwd: Path, exchange: Path, limit_s: float) -> str:
    """Boot, run the command, power off. Returns what the console showed."""
    _require_programs()
    system = _system()
    environment = {
        "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
        "HOME": "/dev/shm",
        "TMPDIR": "/dev/shm",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # each import costs seconds under emulation
        MODULES_VARIABLE: str(system),
        BROWSER_VARIABLE: os.environ.get(BROWSER_VARIABLE, ""),
    }
    settings = [f"{name}={value}" for name, value in environment.items()]
    script = f"cd {shlex.quote(str(cwd))} && {shlex.join(['/usr/bin/env', *settings, *command])} </dev/null"
    initrd = _initrd(system, _INIT.format(exchange=EXCHANGE, script=shlex.quote(script)), exchange)
    console = exchange / "console.txt"
    qemu = [
        *("qemu-system-x86_64", "-accel", "tcg", "-cpu", "Nehalem", "-m", "1536"),
        *("-nodefaults", "-no-user-config", "-no-reboot", "-nic", "none", "-display", "none"),
        *("-serial", f"file:{console}", "-kernel", next(system.glob("boot/vmlinuz-*")), "-initrd", initrd),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off"),
        *("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"),
        *("-virtfs", f"local,path={exchange},mount_tag=exchange,security_model=none"),
    ]
    try:
        _run(*qemu, timeout=limit_s)
    except subprocess.TimeoutExpired:
        return f"{console.read_text(errors='replace')}\nThe guest was stopped after {limit_s:.0f} s."
    return console.read_text(errors="replace")


def _require_programs() -> None:
    if not all(map(shutil.which, ("apt-get", "qemu-system-x86_64", "cpio", "make", "ffmpeg", "v4l2-ctl"))):
        packages = Path(__file__).with_name("apt-packages.txt").read_text().split()
        raise GuestError(f"The device tests need Debian and: sudo apt install {' '.join(packages)}")


def _system() -> Path:
    """Debian's kernel and its modules, unpacked once into the cache, with v4l2loopback built for it."""
    cache = user_cache_path("shroudcam-device-tests", ensure_exists=True)
    system = cache / "system"
    with FileLock(cache / "lock"):
        if not system.exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                _build(Path(scratch)).rename(system)
    return system


def _build(scratch: Path) -> Path:
    images = _dependencies("linux-image-amd64", "linux-image-")
    if not images:
        raise GuestError("apt knows no linux-image-amd64. Run `sudo apt-get update`, on Debian for x86-64.")
    release = images[0].removeprefix("linux-image-")
    headers = f"linux-headers-{release}"
    build_tools = _dependencies(headers, "linux-(?:headers|kbuild)-")
    packages = (images[0], headers, *build_tools, "v4l2loopback-dkms", "busybox-static")
    _run("apt-get", "download", *packages, cwd=scratch)
    root = scratch / "root"
    for package in scratch.glob("*.deb"):
        _run("dpkg-deb", "--extract", package, root)
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")

    sources = root / "usr/src"
    makefile = sources / headers / "Makefile"  # it expects to be installed
    makefile.write_text(makefile.read_text().replace("/usr/src", str(sources)))
    loopback = next(sources.glob("v4l2loopback-*"))
    _run("make", "-C", sources / headers, f"M={loopback}", "modules")
    shutil.copy(loopback / "v4l2loopback.ko", root / "lib/modules" / release)
    shutil.rmtree(sources)
    _run("/sbin/depmod", "--basedir", root, release)
    return root


def _dependencies(package: str, prefix: str) -> list[str]:
    listing = subprocess.run(["apt-cache", "depends", package], capture_output=True, text=True).stdout
    return re.findall(rf": ({prefix}\S+)", listing)


def _initrd(system: Path, init: str, folder: Path) -> Path:
    """Just enough to mount the host's files."""
    release = next(system.glob("lib/modules/*")).name
    # --show-depends only prints.
    listing = _run("/sbin/modprobe", "-d", system, "-S", release, "--show-depends", "--all", *_BOOT_MODULES)
    modules = dict.fromkeys(re.findall(r"^insmod (.+?\.ko\S*)", listing, re.MULTILINE))
    tree = folder / "initrd"
    (tree / "modules").mkdir(parents=True)
    for position, module in enumerate(map(Path, modules)):
        shutil.copy(module, tree / "modules" / f"{position:02}-{module.name}")
    shutil.copy(
        next(path for path in (system / "bin/busybox", system / "usr/bin/busybox") if path.exists()), tree
    )
    (tree / "init").write_text(init)
    (tree / "init").chmod(0o755)
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    archive = folder / "initrd.cpio"
    _run("cpio", "--create", "--format=newc", "-O", archive, input=names, cwd=tree)
    return archive


def _run(*command: str | Path, **options) -> str:
    result = subprocess.run(command, capture_output=True, text=True, **options)
    if result.returncode:
        raise GuestError(f"{shlex.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout

"""The camera that meeting apps see."""

import logging
import math
import os
import platform
import shutil
from pathlib import Path

import pyvirtualcam

from shroudcam.media.holders import DeviceWatch
from shroudcam.media.loopback import LABEL, Loopback, loopbacks
from shroudcam.media.ports import SinkError
from shroudcam.media.sizes import fit
from shroudcam.values import Frame, Size

log = logging.getLogger(__name__)

BLANK_AFTER_S = 5.0

# CoreVideo pads rows to an alignment, and pyvirtualcam then sends its buffer without copying the frame.
_MACOS_WIDTH_ALIGNMENT_PX = 64
_OBS_INTERVAL_UNITS_PER_S = 10_000_000
_OBS_DEVICE = "OBS Virtual Camera"
_BORROWED_NAMES = (_OBS_DEVICE, "Unity Video Capture")  # what we appear as on Windows and macOS
_LOAD_MODULE = f"sudo modprobe v4l2loopback exclusive_caps=1 card_label={LABEL}"
_LINUX_INSTALLS = {
    "apt": "sudo apt install v4l2loopback-dkms linux-headers-$(uname -r)",
    "dnf": "sudo dnf install akmod-v4l2loopback",
    "pacman": "sudo pacman -S v4l2loopback-dkms linux-headers",
    "zypper": "sudo zypper install v4l2loopback-kmp-default",
}
_OBS_FIXES = {
    "Windows": "Install OBS Studio 26 or later (winget install OBSProject.OBSStudio). If it is installed, "
    "stop OBS's own virtual camera and any other Shroudcam, and close the apps that still show that camera.",
    "Darwin": "Install OBS Studio 30 or later (brew install --cask obs), "
    "press Start Virtual Camera in it once, "
    "allow its camera extension in System Settings, and quit OBS.",
}

_open_devices: set[str] = set()


def is_own_output(name: str, path: str | None) -> bool:
    """Whether a camera shows what we send, so that filming it would feed us our own picture."""
    if platform.system() != "Linux":
        return name in _BORROWED_NAMES or name in _open_devices
    return path in _open_devices or any(device.ours and device.path == path for device in loopbacks())


class VirtualCamera:
    """Keeps one size while it is open, since readers get garbage when it changes.

    Keep sending, if only slates: after BLANK_AFTER_S of silence Linux takes us for dead and shows green.
    """

    def __init__(self, size: Size, fps: float) -> None:
        if size.width % 2 or size.height % 2:  # the driver would accept it, and then refuse every frame
            raise SinkError(
                f"A virtual camera needs an even width and height, not {size.width}×{size.height}."
            )
        self._watch: DeviceWatch | None = None
        self._loopback: Loopback | None = None
        if platform.system() == "Linux":
            self._camera, self._loopback = _open_any_loopback(size, fps)
            if self._loopback.ours:  # the setting would linger on another program's device
                self._loopback.blank_after(BLANK_AFTER_S)
            self._watch = DeviceWatch(self._loopback.path)
        else:
            if platform.system() == "Darwin":  # `send` fills the added columns with black
                width = math.ceil(size.width / _MACOS_WIDTH_ALIGNMENT_PX) * _MACOS_WIDTH_ALIGNMENT_PX
                size = Size(width, size.height)
            try:
                self._camera = _open(size, fps, None)
            except RuntimeError as error:
                fix = _OBS_FIXES.get(platform.system(), "This system has none that Shroudcam can use.")
                raise SinkError(f"The virtual camera did not start. {fix} ({error})") from error
            if platform.system() == "Windows" and self._camera.device == _OBS_DEVICE:
                _create_obs_format_file(size, fps)
        self._size = Size(self._camera.width, self._camera.height)
        self._device: str = self._camera.device
        self.name = self._loopback.label if self._loopback else self._device
        self._closed = False
        _open_devices.add(self._device)

    def send(self, frame: Frame) -> None:
        if self._closed:
            raise SinkError(f"The virtual camera {self.name} is closed.")
        try:
            self._camera.send(fit(frame.image_bgr, self._size))
        except RuntimeError as error:
            raise SinkError(f"The virtual camera {self.name} stopped taking frames: {error}") from error

    def watched(self) -> bool:
        """Whether an app is reading it; True when unsure. Poll it about once a second."""
        return self._watch.in_use() if self._watch else True

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        _open_devices.discard(self._device)
        if self._watch:
            self._watch.close()
        if self._loopback and self._loopback.ours:
            self._loopback.blank_after(0)  # the parting slate is better than the driver's green
        self._camera.close()


def _open(size: Size, fps: float, device: str | None) -> pyvirtualcam.Camera:
    # Its libyuv turns BGR into each system's own format.
    return pyvirtualcam.Camera(*size, fps, fmt=pyvirtualcam.PixelFormat.BGR, device=device)


def _create_obs_format_file(size: Size, fps: float) -> None:
    """Create the file that gives OBS's DirectShow filter its format while no program writes frames.

    Only OBS itself writes it. Without it the filter offers no format, and a meeting app that starts before
    Shroudcam may select the real webcam instead. An existing file is left as it is.
    """
    try:
        with Path(os.environ["APPDATA"], "obs-virtualcam.txt").open("x", encoding="ascii") as file:
            file.write(f"{size.width}x{size.height}x{int(_OBS_INTERVAL_UNITS_PER_S / fps)}")
    except FileExistsError:
        pass
    except (KeyError, OSError) as error:  # the running camera does not depend on the file
        log.warning("Cannot create obs-virtualcam.txt in APPDATA: %s", error)


def _open_any_loopback(size: Size, fps: float) -> tuple[pyvirtualcam.Camera, Loopback]:
    devices = loopbacks()
    if not devices:
        raise SinkError(f"There is no virtual camera yet. {_linux_fix()}")
    failures = []
    # Another program's device is borrowed only when none carries our label.
    for device in [device for device in devices if device.ours] or devices:
        try:
            return _open_loopback(device, size, fps), device
        except SinkError as error:
            failures.append(error)
    raise failures[0]


def _open_loopback(device: Loopback, size: Size, fps: float) -> pyvirtualcam.Camera:
    title = f"The virtual camera {device.label} ({device.path})"
    if not os.access(device.path, os.R_OK | os.W_OK):
        raise SinkError(f"{title} is not open to you. Run `sudo usermod -aG video $USER` and log in again.")
    try:
        # A live writer fails the same way as the fault that is repaired below, so it is ruled out first.
        if writers := device.writers():
            raise SinkError(f"{title} is already being fed by {', '.join(writers)}. Stop that program first.")
        if in_use := device.format_in_use():  # a reader has outlasted the last writer
            pixels, size = in_use
            if pixels != "YU12":
                raise RuntimeError(f"it is held in the pixel format {pixels}")
        try:
            return _open(size, fps, device.path)
        except RuntimeError:
            device.repair()
            return _open(size, fps, device.path)
    except (RuntimeError, OSError) as error:
        raise SinkError(
            f"{title} did not open. Close the apps that use it, or reload it with "
            f"`sudo modprobe -r v4l2loopback && {_LOAD_MODULE}`. ({error})"
        ) from error


def _linux_fix() -> str:
    for manager, install in _LINUX_INSTALLS.items():
        if shutil.which(manager):
            return f"Run: {install} && {_LOAD_MODULE}"
    return f"Install your distribution's v4l2loopback package, then run: {_LOAD_MODULE}"

"""The cameras that are plugged in, and which one a user means."""

import os
import platform
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from shroudcam.media.loopback import loopbacks
from shroudcam.media.ports import SourceError
from shroudcam.media.virtual_camera import is_own_output

BACKEND, _BACKEND_NAME = {
    "Windows": (cv2.CAP_MSMF, "Media Foundation"),
    "Darwin": (cv2.CAP_AVFOUNDATION, "AVFoundation"),
}.get(platform.system(), (cv2.CAP_V4L2, "V4L2"))

# Device interface paths of root-enumerated drivers, and of cameras made with MFCreateVirtualCamera.
_WINDOWS_VIRTUAL_PREFIXES = (r"\\?\root#", r"\\?\swd#vcamdevapi#")
_MACOS_VIRTUAL_TRANSPORT = int.from_bytes(b"virt")  # kIOAudioDeviceTransportTypeVirtual


@dataclass(frozen=True)
class CameraInfo:
    name: str
    id: str  # to pass to Camera; it outlasts replugging where the system has such a name
    index: int = 0
    path: str | None = None
    virtual: bool = False


def require_capture_backend() -> None:
    """Raise SourceError if the installed OpenCV was built without `BACKEND`.

    DirectShow is no substitute for Media Foundation: it has other device paths and indices, so the
    stored camera id would not select the camera that the zones were drawn for.
    """
    if not cv2.videoio_registry.hasBackend(BACKEND):
        package = "opencv-python" if platform.system() == "Windows" else "opencv-python-headless"
        raise SourceError(
            f"The installed OpenCV {cv2.__version__} has no {_BACKEND_NAME} back end, so no camera can be "
            "opened. Uninstall every opencv package from Shroudcam's Python environment, "
            f"then install {package} alone."
        )


def list_cameras() -> list[CameraInfo]:
    """Real cameras first, and never our own output."""
    return [camera for camera in _all_cameras() if not is_own_output(camera.name, camera.path)]


def find_camera(which: str | None) -> CameraInfo:
    """By index, name (or a part of it), path or id; None is the first."""
    cameras = list_cameras()
    if which is None:
        if not cameras:
            raise SourceError("No camera was found. Plug one in.")
        return cameras[0]
    # An idle loopback is no camera yet, but naming it deserves the same answer.
    idle = [CameraInfo(item.label, item.path, int(item.path[10:]), item.path) for item in loopbacks()]
    for camera in (*_all_cameras(), *idle):
        if _is_called(camera, which) and is_own_output(camera.name, camera.path):
            raise SourceError(f"{camera.name} is Shroudcam's own output. Choose a real camera as the source.")
    matches = [camera for camera in cameras if _is_called(camera, which)]
    if not matches and not which.isdecimal():
        matches = [camera for camera in cameras if which.casefold() in camera.name.casefold()]
    if not matches:
        others = ", ".join(f"{camera.index}: {camera.name}" for camera in cameras)
        advice = f"Plug it in, or choose one of these: {others}." if others else "Plug it in."
        raise SourceError(f"The camera {which} was not found. {advice}")
    return matches[0]


def _is_called(camera: CameraInfo, which: str) -> bool:
    names = (camera.id, str(camera.index), camera.name)
    return which.casefold() in map(str.casefold, names) or os.path.realpath(which) == camera.path


def _all_cameras() -> list[CameraInfo]:
    lasting = {os.path.realpath(link): str(link) for link in Path("/dev/v4l/by-id").glob("*")}
    cameras = [
        CameraInfo(
            name=found.name,
            id=lasting.get(found.path or "") or found.path or found.name,
            index=found.index,
            path=found.path,
            virtual=_is_virtual(found.path or ""),
        )
        for found in enumerate_cameras(BACKEND)
    ]
    return sorted(cameras, key=lambda camera: (camera.virtual, camera.index))


def _is_virtual(path: str) -> bool:
    """Return whether software provides the camera at `path`, which on macOS is its unique ID."""
    match platform.system():
        case "Windows":
            return path.casefold().startswith(_WINDOWS_VIRTUAL_PREFIXES)
        case "Darwin":
            device = import_module("AVFoundation").AVCaptureDevice.deviceWithUniqueID_(path)
            return device is not None and device.transportType() == _MACOS_VIRTUAL_TRANSPORT
        case _:
            return any(device.path == path for device in loopbacks())

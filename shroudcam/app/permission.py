"""Camera authorization on macOS. Other systems have no prompt for desktop programs."""

import platform
import threading
from functools import cache
from importlib import import_module

from shroudcam.media.ports import SourceError


@cache
def request_camera_permission() -> threading.Event:
    """Show the system's prompt if the user has not answered it yet, without blocking or opening a camera.

    Returns:
        An event that is set once there is an answer.
    """
    answered = threading.Event()
    if platform.system() == "Darwin":
        av_foundation = import_module("AVFoundation")
        # The handler runs on a dispatch queue, and at once if the answer is already stored.
        av_foundation.AVCaptureDevice.requestAccessForMediaType_completionHandler_(
            av_foundation.AVMediaTypeVideo, lambda _is_granted: answered.set()
        )
    else:
        answered.set()
    return answered


def ask_for_camera_permission() -> None:
    """Wait for the user's answer to the prompt, and raise SourceError unless camera access is authorized."""
    request_camera_permission().wait()
    if platform.system() != "Darwin":
        return
    av_foundation = import_module("AVFoundation")
    status = av_foundation.AVCaptureDevice.authorizationStatusForMediaType_(av_foundation.AVMediaTypeVideo)
    if status == av_foundation.AVAuthorizationStatusRestricted:
        raise SourceError("Camera access is restricted by Screen Time or by this Mac's administrator.")
    if status != av_foundation.AVAuthorizationStatusAuthorized:
        raise SourceError(
            "Camera access is denied. In System Settings, under Privacy & Security → Camera, allow "
            "Shroudcam or the terminal that starts it."
        )

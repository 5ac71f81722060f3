"""Camera authorization, against a fake of AVFoundation."""

import sys
import threading
from types import SimpleNamespace

import pytest

from shroudcam.app.permission import ask_for_camera_permission, request_camera_permission
from shroudcam.media.ports import SourceError

NOT_DETERMINED, RESTRICTED, DENIED, AUTHORIZED = range(4)


@pytest.fixture
def prompt(monkeypatch):
    prompt = SimpleNamespace(status=NOT_DETERMINED, handlers=[])
    av_foundation = SimpleNamespace(
        AVMediaTypeVideo="vide",
        AVAuthorizationStatusRestricted=RESTRICTED,
        AVAuthorizationStatusAuthorized=AUTHORIZED,
        AVCaptureDevice=SimpleNamespace(
            authorizationStatusForMediaType_=lambda media_type: prompt.status,
            requestAccessForMediaType_completionHandler_=lambda _, handler: prompt.handlers.append(handler),
        ),
    )
    monkeypatch.setitem(sys.modules, "AVFoundation", av_foundation)
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("cv2.VideoCapture", lambda *_: pytest.fail("No camera may be opened."))
    request_camera_permission.cache_clear()
    yield prompt
    request_camera_permission.cache_clear()


def answer_prompt(prompt, status):
    prompt.status = status
    prompt.handlers[0](status == AUTHORIZED)


def test_request_camera_permission_unanswered_returns_and_prompts_once(prompt):
    assert not request_camera_permission().is_set()
    assert not request_camera_permission().is_set()
    assert len(prompt.handlers) == 1


def test_ask_for_camera_permission_unanswered_waits_for_answer(prompt):
    answered = request_camera_permission()
    threading.Timer(0.05, answer_prompt, (prompt, AUTHORIZED)).start()
    ask_for_camera_permission()
    assert answered.is_set()


@pytest.mark.parametrize(("status", "expected"), [(DENIED, "System Settings"), (RESTRICTED, "administrator")])
def test_ask_for_camera_permission_refused_names_cause(prompt, status, expected):
    request_camera_permission()
    answer_prompt(prompt, status)
    with pytest.raises(SourceError, match=expected):
        ask_for_camera_permission()

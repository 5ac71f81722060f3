import os
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from shroudcam.models.store import ModelStore

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True, scope="session")
def away_from_home(tmp_path_factory):
    """No test may read or change the user's settings, nor may a fixture that outlives `home`."""
    os.environ["SHROUDCAM_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The settings folder of this test, which does not exist yet."""
    monkeypatch.setenv("SHROUDCAM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def sent_notifications(monkeypatch):
    """Record notifications, so that none appears on the desktop of whoever runs the tests."""
    sent = []

    def record_notification(title, body, on_click=None):
        sent.append(SimpleNamespace(title=title, body=body, on_click=on_click, accepted=Future()))
        return sent[-1].accepted

    monkeypatch.setattr("shroudcam.app.notifications.send_notification", record_notification)
    return sent


@pytest.fixture(scope="session")
def store():
    """The user's own cache, so that the real models are fetched at most once."""
    return ModelStore()

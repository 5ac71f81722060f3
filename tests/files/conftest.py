import cv2
import pytest

from shroudcam.app.files.job import Job
from shroudcam.app.perception import Perception
from shroudcam.filters.rules import Rules
from shroudcam.models.store import ModelStore
from tests.files.scene import SCENE, TOGETHER_S


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SHROUDCAM_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def perception():
    return Perception.from_store(ModelStore())


@pytest.fixture
def job(perception):
    def make(*ticks, rules=None, **options):
        return Job(rules or Rules(frozenset(ticks)), options.pop("perception", perception), **options)

    return make


@pytest.fixture
def photo(tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), SCENE.frame_at(TOGETHER_S))
    return tmp_path / "photo.png"

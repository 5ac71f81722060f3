import shutil
from pathlib import Path

import pytest

from shroudcam.app.profile_store import load_profile
from shroudcam.app.settings import Settings, load_settings, save_settings, settings_path
from shroudcam.values import ShroudcamError


@pytest.fixture(autouse=True)
def folder(home):
    home.mkdir()


def test_version_1_is_read():
    shutil.copy(Path(__file__).parent / "fixtures" / "settings-v1.toml", settings_path())
    assert load_settings() == Settings(profile="work", camera="Integrated Camera", mirror_preview=True)


def test_settings_come_back_as_saved():
    assert load_settings() == Settings()
    for settings in (Settings(camera='Caméra "HD"'), Settings(mirror_preview=True)):
        save_settings(settings)
        assert load_settings() == settings


def test_damaged_settings_do_not_fall_back_to_a_profile_that_may_hide_less():
    settings_path().write_text('profile = "str')
    with pytest.raises(ShroudcamError, match=r"settings\.toml"):
        load_profile(None)

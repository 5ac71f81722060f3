"""What the app remembers between runs, apart from the rules. Protection being off is never among it."""

from pathlib import Path

from pydantic import field_validator

from shroudcam.app.hotkeys.keys import Hotkeys
from shroudcam.app.storage import Document, config_folder, read_or_defaults, write_document

DEFAULT_PROFILE_NAME = "default"


class Settings(Document):
    profile: str = DEFAULT_PROFILE_NAME
    camera: str | None = None  # its id, since indices change as devices come and go
    mirror_preview: bool = False
    guided: bool = False  # the first-run guide has been seen
    notifications: bool = True
    journal: bool = False  # of private moments
    hotkeys: Hotkeys = Hotkeys()

    @field_validator("camera")
    @classmethod
    def _drop_blank_camera(cls, camera: str | None) -> str | None:
        return camera if camera and camera.strip() else None


def settings_path() -> Path:
    return config_folder() / "settings.toml"


def load_settings() -> Settings:
    return read_or_defaults(settings_path(), Settings)


def save_settings(settings: Settings) -> None:
    write_document(settings_path(), settings)

"""Find, load and save profiles by name or by file."""

import re
from pathlib import Path

from shroudcam.app.naming import numbered_if_taken
from shroudcam.app.profile import DEFAULT_PROFILE, Profile
from shroudcam.app.settings import DEFAULT_PROFILE_NAME, load_settings
from shroudcam.app.storage import config_folder, read_document, write_document
from shroudcam.app.ticks import match_name
from shroudcam.values import ShroudcamError

_LONGEST_NAME = 40
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def profile_names() -> list[str]:
    others = {path.stem for path in _folder().glob("*.toml")} - {DEFAULT_PROFILE_NAME}
    return [DEFAULT_PROFILE_NAME, *sorted(others, key=str.casefold)]


def profile_path(name_or_file: str | None) -> Path:
    """Anything with a folder in it or ending in .toml is a file. `None` is the current profile."""
    name = load_settings().profile if name_or_file is None else name_or_file
    if name.lower().endswith(".toml") or Path(name).name != name:
        return Path(name).expanduser()
    names = profile_names()
    return _folder() / f"{name if name in names else match_name(name, names, 'a saved profile')}.toml"


def load_profile(name_or_file: str | None = None) -> Profile:
    path = profile_path(name_or_file)
    never_saved = path == _folder() / f"{DEFAULT_PROFILE_NAME}.toml" and not path.is_symlink()
    return DEFAULT_PROFILE if never_saved and not path.exists() else read_document(path, Profile)


def save_profile(profile: Profile, name_or_file: str | None = None) -> None:
    write_document(profile_path(name_or_file), profile)


def add_profile(profile: Profile, wished_name: str) -> str:
    """Never replaces one: a name that is taken gets a number. Returns the name given."""
    stem = " ".join(wished_name.split())
    is_file_name = re.fullmatch(r"\w[\w ,'’()&+-]*", stem) and not _RESERVED_ON_WINDOWS.fullmatch(stem)
    if not is_file_name or len(stem) > _LONGEST_NAME:
        raise ShroudcamError(
            f"A profile cannot be called “{stem}”. Use up to {_LONGEST_NAME} letters, digits and spaces."
        )
    name = numbered_if_taken(stem, profile_names())
    write_document(_folder() / f"{name}.toml", profile)
    return name


def _folder() -> Path:
    return config_folder() / "profiles"

"""The settings, the current profile and the library, kept in step with their files."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from shroudcam.app.presets import Preset
from shroudcam.app.profile import DEFAULT_PROFILE, Profile
from shroudcam.app.profile_store import add_profile, load_profile, profile_names, profile_path, save_profile
from shroudcam.app.remembered import Remembered
from shroudcam.app.settings import DEFAULT_PROFILE_NAME, Settings, load_settings, save_settings
from shroudcam.app.storage import StoredFileError, read_document, set_aside, write_document
from shroudcam.app.teaching.library import Library
from shroudcam.app.ticks import find_name, squeeze
from shroudcam.filters.rules import WHOLE_ROOM
from shroudcam.values import ShroudcamError


class Choices:
    """The properties, and the `edit` of each document, never wait. The methods use the disk."""

    def __init__(self) -> None:
        self._disk = threading.RLock()
        self.settings = Remembered(load_settings, save_settings, Settings())
        self.name = self.settings.value.profile
        self.stored = self._remember(self.name, DEFAULT_PROFILE)
        self.names = profile_names()
        self.library = Library()
        self.lessons = self.library.lessons

    @property
    def unreadable(self) -> ShroudcamError | None:
        # The settings name the profile, and the library says what its names mean.
        return self.settings.unreadable or self.lessons.problem or self.stored.unreadable

    @property
    def unwritable(self) -> ShroudcamError | None:
        return self.stored.unwritable or self.settings.unwritable

    @property
    def profile(self) -> Profile:
        """The one in force. What an unreadable one hides is unknown, so the whole room stands in for it."""
        profile = self.stored.value
        return profile.with_tick(WHOLE_ROOM, True).changed(live_zones=()) if self.unreadable else profile

    def sync(self) -> None:
        with self._disk:
            self.lessons = self.library.lessons
            self.settings.sync()
            stored, name = self.stored, self.settings.value.profile
            if name != self.name:  # a new document, so that unsaved edits go to the profile they were made in
                self.name, self.stored = name, self._remember(name, stored.value)
            stored.sync()
            self.names = profile_names()

    def switch_to(self, name: str) -> None:
        self.settings.edit(lambda settings: settings.changed(profile=name))
        self.sync()

    def duplicate(self, name: str) -> None:
        with self._disk:
            self.switch_to(add_profile(self._readable(), name))

    def adopt(self, preset: Preset) -> None:
        """A profile of that name is the user's by now, and is kept as it is."""
        with self._disk:
            known = {squeeze(name): name for name in profile_names()}
            self.switch_to(known.get(squeeze(preset.name)) or add_profile(preset.profile, preset.name))

    def import_from(self, path: Path) -> str:
        """Does not switch to it: someone else's profile may hide less. Returns its name."""
        with self._disk:
            name = add_profile(read_document(path, Profile), path.stem.replace(".", " "))
            self.names = profile_names()
        return name

    def export_to(self, path: Path) -> None:
        """Leaves the backdrop out: its path tells the user's name, and means nothing elsewhere.

        The models stay, since rules rest on them.
        """
        profile = self._readable()
        models = profile.models and profile.models.without_home()
        write_document(path, profile.changed(backdrop=None, models=models))

    def delete(self, name: str) -> None:
        with self._disk:
            names = profile_names()  # settings.toml may spell the current one in another letter case
            if name == (self.name if self.name in names else find_name(self.name, names) or self.name):
                raise ShroudcamError("That profile is in use. Switch to another first.")
            try:
                profile_path(name).unlink(missing_ok=True)
            except OSError as error:
                raise ShroudcamError(f"“{name}” could not be deleted ({error.strerror}).") from error
            self.names = profile_names()

    def drop_names(self, names: Iterable[str]) -> None:
        """From every profile that can be read. Any other will say which name it misses."""
        with self._disk:
            self.sync()
            gone = frozenset(names)
            for name in profile_names():
                profile = None
                with suppress(ShroudcamError):
                    profile = load_profile(name)
                if profile and profile.without(gone) != profile:
                    save_profile(profile.without(gone), name)
            self.sync()

    def start_afresh(self) -> None:
        """Renames the unreadable file. Unless that is the library, the default profile takes over."""
        with self._disk:
            if isinstance(error := self.unreadable, StoredFileError) and error.path.exists():
                set_aside(error.path)
            if error is not self.lessons.problem:
                self.switch_to(DEFAULT_PROFILE_NAME)

    def _readable(self) -> Profile:
        if self.unreadable:
            raise ShroudcamError(f"The current profile cannot be copied. {self.unreadable}")
        return self.stored.value

    @staticmethod
    def _remember(name: str, fallback: Profile) -> Remembered[Profile]:
        return Remembered(partial(load_profile, name), partial(save_profile, name_or_file=name), fallback)

"""Key combinations, as they are typed in the settings."""

import re
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, model_validator

from shroudcam.app.storage import Table

MODIFIERS = ("Ctrl", "Alt", "Shift", "Meta")  # as in Qt, so on macOS Ctrl is Command and Meta is Control


class Chord(NamedTuple):
    modifiers: frozenset[str]
    key: str  # A to Z, 0 to 9, or F1 to F12

    @classmethod
    def parse(cls, text: str) -> Self:
        *held, key = (part.strip().capitalize() for part in text.split("+"))
        modifiers = frozenset(held)
        # Without one of these it would swallow ordinary typing in every app.
        is_held = modifiers <= set(MODIFIERS) and modifiers - {"Shift"}
        if not is_held or not re.fullmatch(r"[A-Z0-9]|F([1-9]|1[0-2])", key):
            raise ValueError(f"{text!r} is not Ctrl, Alt or Meta with a letter, a digit or F1 to F12.")
        return cls(modifiers, key)

    def __str__(self) -> str:
        return "+".join((*(name for name in MODIFIERS if name in self.modifiers), self.key))


Keys = Annotated[str, AfterValidator(lambda text: text and str(Chord.parse(text)))]  # empty for none


class Hotkeys(Table):
    """Function keys by default, since Ctrl+Alt with a letter types a character on many keyboards."""

    cover: Keys = "Ctrl+Shift+F9"
    camera: Keys = "Ctrl+Shift+F10"
    held: Keys = "Ctrl+Shift+F11"
    everyone: Keys = "Ctrl+Shift+F12"

    @model_validator(mode="after")
    def _check_distinct(self) -> Self:
        used = [keys for _, keys in self if keys]
        if len(set(used)) < len(used):
            raise ValueError("Two actions have the same keys.")
        return self

    def chords(self) -> dict[str, Chord]:
        return {action: Chord.parse(keys) for action, keys in self if keys}

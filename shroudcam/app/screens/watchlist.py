"""The user's list of sensitive applications and sites, and how the tag looks."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator

from shroudcam.app.screens.windows.window import Window
from shroudcam.app.storage import Document, Table, config_folder, read_document, write_document
from shroudcam.app.ticks import squeeze
from shroudcam.app.validation import translate_validation_errors
from shroudcam.values import ShroudcamError

SMALLEST_PX, LARGEST_PX = 72, 480
_ADDRESS = re.compile(r"(?:https?://)?(?:www\.|web\.|app\.)?((?:[\w-]+\.)+)[a-z]{2,}(/.*)?", re.IGNORECASE)


class Place(Table):
    x: int
    y: int


class Watchlist(Document):
    applications: tuple[str, ...] = (
        *("Mail", "Outlook", "olk", "Thunderbird", "Evolution", "Messages", "Slack", "Teams", "Discord"),
        *("Signal", "Telegram", "WhatsApp", "1Password", "Bitwarden", "KeePass"),
    )
    sites: tuple[str, ...] = (
        *("Gmail", "Outlook", "Mail", "Inbox", "Facebook", "Messenger", "Instagram", "LinkedIn"),
        *("WhatsApp", "Telegram", "Slack", "Teams", "Discord"),
    )
    size: int = Field(default=120, ge=SMALLEST_PX, le=LARGEST_PX)
    shown: bool = False  # by the main app, when it starts
    places: dict[str, Place] = Field(default_factory=dict)  # on each monitor, from its top left

    @field_validator("applications")
    @classmethod
    def _tidy_applications(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return _distinct(map(_program_name, names))

    @field_validator("sites")
    @classmethod
    def _tidy_sites(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return _distinct(map(_site_name, names))

    @property
    def names(self) -> tuple[str, ...]:
        """In the order of a tag's bits."""
        return (*self.applications, *self.sites)

    def showing_in(self, windows: Iterable[Window]) -> frozenset[int]:
        """Places in `names`."""
        found = set()
        for window in windows:
            program, words = squeeze(window.program), _words(window.title)
            # Windows gives store apps one host program, so there only the title names them.
            program += squeeze(window.title) if program == "applicationframehost" else ""
            hits = [squeeze(name) in program for name in self.applications]
            hits += [_is_among(name, words) for name in self.sites]
            found |= {place for place, is_hit in enumerate(hits) if is_hit}
        return frozenset(found)

    def without(self, name: str) -> Self:
        """It may be typed as it was when it was added, such as Slack.exe or facebook.com."""
        unwanted = {squeeze(name), squeeze(_program_name(name))}
        with suppress(ValueError):
            unwanted.add(squeeze(_site_name(name)))
        if unwanted.isdisjoint(map(squeeze, self.names)):
            raise ShroudcamError(f"{name!r} is not on the list. `shroudcam tag list` shows what is.")
        return self.changed(
            applications=[kept for kept in self.applications if squeeze(kept) not in unwanted],
            sites=[kept for kept in self.sites if squeeze(kept) not in unwanted],
        )


def watchlist_path() -> Path:
    return config_folder() / "tag.toml"


def load_watchlist() -> Watchlist:
    # A link whose target has gone is no reason to fall back on a list without the user's names.
    return read_document(watchlist_path(), Watchlist) if os.path.lexists(watchlist_path()) else Watchlist()


def edit_watchlist(change: Callable[[Watchlist], Watchlist]) -> Watchlist:
    with translate_validation_errors():
        changed = change(load_watchlist())
    write_document(watchlist_path(), changed)
    return changed


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for name in filter(squeeze, names):
        if not _words(name):
            raise ValueError(f"{name!r} has no letters or digits to look for.")
        first.setdefault(squeeze(name), name)
    return tuple(first.values())


def _program_name(name: str) -> str:
    return re.sub(r"(?i)\.(exe|app|desktop)$", "", name.strip())


def _site_name(name: str) -> str:
    """Titles seldom hold the address, so an entry that kept it would never match."""
    if not (address := _ADDRESS.fullmatch(name.strip())):
        return name.strip()
    if address[1].count(".") > 1 or (address[2] or "").strip("/"):
        raise ValueError(
            f"Sites are recognised by the window's title, not by an address like {name!r}. "
            "Give the name that the site's tab shows, such as Gmail."
        )
    return address[1].rstrip(".")


def _words(text: str) -> list[str]:
    return [squeeze(word) for word in re.findall(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*", text)]


def _is_among(name: str, words: list[str]) -> bool:
    """As whole words, however they are spaced: "bankofamerica" is in "Bank of America"."""
    wanted = "".join(_words(name))
    if not wanted.isascii():  # many scripts put no spaces between words
        return wanted in "".join(words)
    return bool(re.search(rf"(?<![a-z0-9]){' ?'.join(wanted)}(?![a-z0-9])", " ".join(words)))

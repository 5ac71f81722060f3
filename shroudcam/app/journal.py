"""When Shroudcam looked away and came back: words only, kept on this machine, if asked for."""

from datetime import datetime

from pydantic import AwareDatetime

from shroudcam.app.storage import (
    Document,
    Table,
    config_folder,
    erase,
    locked,
    read_or_defaults,
    write_document,
)

MOST_ENTRIES = 200  # the file is rewritten whole


class Entry(Table):
    situation: str
    start: AwareDatetime
    end: AwareDatetime | None = None  # still going on, or Shroudcam stopped first

    def __str__(self) -> str:
        start, end = self.start.astimezone(), self.end and self.end.astimezone()
        if end is None:
            until = "with no end recorded"
        else:
            until = f"to {end:%H:%M:%S}" if end.date() == start.date() else f"to {end:%Y-%m-%d %H:%M:%S}"
        return f"{start:%Y-%m-%d %H:%M:%S} {until}: {self.situation}"


class _Pages(Document):
    entries: tuple[Entry, ...] = ()


class Journal:
    """Nothing is written before `begin`. Writing waits for the disk, so keep it off the frame's thread.

    Each change holds a lock, or an entry being written could bring back what another process has cleared.
    """

    def __init__(self) -> None:
        self.path = config_folder() / "journal.toml"
        self._begun: Entry | None = None

    def entries(self) -> tuple[Entry, ...]:
        """Oldest first."""
        return read_or_defaults(self.path, _Pages).entries

    def begin(self, situation: str, at: datetime | None = None) -> None:
        entry = Entry(situation=situation, start=_to_the_second(at))
        with locked(self.path):
            write_document(self.path, _Pages(entries=(*self.entries(), entry)[-MOST_ENTRIES:]))
        self._begun = entry

    def end(self, at: datetime | None = None) -> None:
        """Ends what this object began, unless the journal has been cleared since."""
        begun, self._begun = self._begun, None
        if begun is None:
            return
        with locked(self.path):
            if begun in (entries := list(self.entries())):
                entries[entries.index(begun)] = begun.changed(end=_to_the_second(at))
                write_document(self.path, _Pages(entries=tuple(entries)))

    def clear(self) -> None:
        """Works on a damaged file too."""
        if self.path.exists():
            with locked(self.path):
                erase(self.path)


def _to_the_second(moment: datetime | None) -> datetime:
    return (moment or datetime.now()).astimezone().replace(microsecond=0)

"""What became of each file, and what was hidden when."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from os import PathLike
from pathlib import Path

from shroudcam.app.arguments import require_path
from shroudcam.media.formats import kind_of
from shroudcam.media.output_file import atomic_output, check_output, is_same_path, writing
from shroudcam.media.ports import SinkError

JOINED_GAP_S = 0.5
SPANS_SHOWN = 6
EVERYTHING, PHOTO_TAKING = "everything", "photo-taking"  # the labels of a slate, and of what the lookout saw
_OPENING = b'{\n  "files": ['


class Status(StrEnum):
    FILTERED = "filtered"
    WITHHELD = "withheld"
    SKIPPED = "skipped"  # its output is proven current
    IGNORED = "ignored"  # not copied: neither a photo nor a video, unless `reason` says otherwise
    FAILED = "failed"


@dataclass(frozen=True)
class Span:
    """In a photo, both times are 0."""

    label: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Outcome:
    source: Path
    output: Path | None
    status: Status
    hidden: tuple[Span, ...] = ()
    reason: str | None = None  # why it failed or was left out, or which audio tracks were dropped
    situations: tuple[Span, ...] = ()  # the private ones, of which nothing is shown
    photo_taking: tuple[Span, ...] = ()

    def __str__(self) -> str:
        if self.status is Status.FAILED:
            return f"Failed: {self.reason}"
        if self.status is not Status.FILTERED:
            return f"{self.source}: {self.status}" + (f" ({self.reason})" if self.reason else "")
        parts = [f"hid {_listed(self.hidden)}" if self.hidden else "found nothing to hide"]
        if self.situations:
            parts.append(f"Looked away from: {_listed(self.situations)}")
        if self.photo_taking:
            parts.append(f"Someone seems to take a photo{_times(list(self.photo_taking))}")
        return f"{self.output}: {'. '.join(parts)}" + (f" ({self.reason})" if self.reason else "")


@dataclass(frozen=True)
class Report:
    files: tuple[Outcome, ...]

    @property
    def failures(self) -> list[Outcome]:
        return [file for file in self.files if file.status is Status.FAILED]

    def summary(self) -> str:
        """One line, such as "3 filtered, 1 failed"."""
        counts = Counter(file.status for file in self.files)
        return ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])

    def write(self, path: str | PathLike[str]) -> None:
        """Write the report as JSON, replacing any file at `path`."""
        require_path("path", path)
        path = Path(path)
        with atomic_output(path, overwrite=True) as partial, writing(path):
            partial.write_bytes(json.dumps(asdict(self), indent=2, default=str).encode() + b"\n")


def check_report(path: Path, source: Path, output: Path, *, force: bool) -> None:
    """Raise SinkError now, before the work. The report of an earlier run may always be replaced."""
    if output.resolve().is_relative_to(path.resolve()) or is_same_path(path, output) or kind_of(path):
        raise SinkError(f"The report is JSON, and cannot be written as {path}.")
    parent, output_path = path.parent.resolve(), output.resolve()
    is_created_by_run = parent.is_relative_to(output_path) or output_path.is_relative_to(parent)
    if source.is_dir() and is_created_by_run and not parent.exists():
        return
    is_report = False
    if path.is_file():
        with writing(path), path.open("rb") as file:
            is_report = file.read(len(_OPENING)) == _OPENING
    check_output(path, source=source, overwrite=force or is_report)


class Timeline:
    """Joins the labels of single frames into spans."""

    def __init__(self) -> None:
        self._spans: dict[str, list[Span]] = {}

    def add(self, labels: Iterable[str], start_s: float, end_s: float) -> None:
        start_s, end_s = round(start_s, 3), round(end_s, 3)
        for label in sorted(labels):
            spans = self._spans.setdefault(label, [])
            if spans and start_s - spans[-1].end_s <= JOINED_GAP_S:
                spans[-1] = replace(spans[-1], end_s=end_s)
            else:
                spans.append(Span(label, start_s, end_s))

    def __iter__(self) -> Iterator[Span]:
        return iter(
            sorted((one for spans in self._spans.values() for one in spans), key=lambda one: one.start_s)
        )


@dataclass(frozen=True)
class Account:
    """The timelines of one file, as it is filtered."""

    hidden: Timeline = field(default_factory=Timeline)
    situations: Timeline = field(default_factory=Timeline)
    photo_taking: Timeline = field(default_factory=Timeline)

    def outcome(self, source: Path, output: Path) -> Outcome:
        return Outcome(
            source,
            output,
            Status.FILTERED,
            tuple(self.hidden),
            situations=tuple(self.situations),
            photo_taking=tuple(self.photo_taking),
        )


def _listed(spans: tuple[Span, ...]) -> str:
    labels = dict.fromkeys(span.label for span in spans)
    return "; ".join(label + _times([span for span in spans if span.label == label]) for label in labels)


def _times(spans: list[Span]) -> str:
    if not spans[-1].end_s:
        return ""
    shown = ", ".join(f"{_clock(span.start_s)}-{_clock(span.end_s)}" for span in spans[:SPANS_SHOWN])
    return f" {shown}" + (f" and {len(spans) - SPANS_SHOWN} more" if len(spans) > SPANS_SHOWN else "")


def _clock(time_s: float) -> str:
    minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"

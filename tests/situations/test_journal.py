import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from shroudcam.app import journal as journal_module
from shroudcam.app.cli.journal import journal as command
from shroudcam.app.journal import Journal
from shroudcam.app.storage import StoredFileError

FIXTURE = Path(__file__).parent / "fixtures/journal-v1.toml"
MORNING = datetime(2026, 3, 20, 8, 0, 0, 1234)


@pytest.fixture
def journal():
    return Journal()


def run(*arguments):
    cli = typer.Typer()
    cli.command()(command)
    return CliRunner().invoke(cli, arguments)


def test_looking_and_clearing_create_nothing(journal):
    journal.end()
    assert run().output == run("--clear").output == "The journal is empty.\n"
    assert not journal.path.parent.exists()


def test_shows_start_and_end_until_cleared(journal):
    journal.begin("shower", MORNING)
    journal.end(MORNING + timedelta(minutes=15))
    journal.begin("toilet", MORNING + timedelta(hours=1))
    journal.begin("sleeping", MORNING + timedelta(hours=15))
    journal.end(MORNING + timedelta(hours=23))
    assert run().output.splitlines() == [
        "2026-03-20 08:00:00 to 08:15:00: shower",
        "2026-03-20 09:00:00 with no end recorded: toilet",
        "2026-03-20 23:00:00 to 2026-03-21 07:00:00: sleeping",
    ]
    assert run("--clear").exit_code == 0
    assert not journal.path.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permission bits")
def test_is_private(journal):
    journal.begin("shower")
    assert not any(path.stat().st_mode & 0o077 for path in (journal.path, journal.path.parent))


def test_an_end_does_not_bring_back_what_was_cleared(journal):
    journal.begin("shower")
    run("--clear")
    journal.end()
    assert not journal.path.exists()


def test_keeps_only_the_latest(journal, monkeypatch):
    monkeypatch.setattr(journal_module, "MOST_ENTRIES", 2)
    for situation in ("shower", "toilet", "dressing"):
        journal.begin(situation)
    assert [entry.situation for entry in journal.entries()] == ["toilet", "dressing"]


def test_continues_format_1_as_an_editor_saved_it(journal):
    journal.path.parent.mkdir()
    journal.path.write_text(FIXTURE.read_text(), encoding="utf-8-sig", newline="\r\n")
    journal.begin("toilet")
    journal.end()
    first, second, third = journal.entries()
    assert (first.situation, first.end - first.start) == ("shower", timedelta(minutes=15))
    assert second.end is None
    assert third.end >= third.start


def test_a_damaged_file_is_named_and_kept_until_cleared(journal):
    journal.path.parent.mkdir()
    journal.path.write_text(damaged := FIXTURE.read_text()[:60])
    with pytest.raises(StoredFileError):
        journal.begin("shower")
    assert journal.path.read_text() == damaged
    result = run()
    assert result.exit_code == 1
    assert str(journal.path) in result.output and "--clear" in result.output
    assert run("--clear").exit_code == 0

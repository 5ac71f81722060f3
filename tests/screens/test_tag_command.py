import shutil
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from shroudcam.app.cli.main import build_cli
from shroudcam.app.screens.key import key_path, load_key
from shroudcam.app.screens.watchlist import Place, load_watchlist, watchlist_path

FIXTURES = Path(__file__).parent / "fixtures"


def tag(*arguments, typed=None):
    return CliRunner().invoke(build_cli(print, lambda: 0), ["tag", *arguments], input=typed)


@pytest.fixture
def stored(home):
    home.mkdir()
    shutil.copy(FIXTURES / "tag-v1.toml", watchlist_path())
    shutil.copy(FIXTURES / "tag-key-v1.toml", key_path())


def test_version_1_files_are_read_even_as_notepad_saves_them(stored):
    for path in (watchlist_path(), key_path()):
        path.write_text(path.read_text().replace("sites", "Sites"), "utf-8-sig", newline="\r\n")
    watchlist = load_watchlist()
    assert watchlist.names == ("Thunderbird", "Signal", "Gmail", "Bank of Example")
    assert (watchlist.size, watchlist.places, load_key()) == (
        168,
        {"eDP-1": Place(x=30, y=60)},
        bytes(range(16)),
    )


def test_the_list_is_edited_and_keeps_its_comments(stored):
    tag("add", "--app", "Slack.exe", "--app", "SIGNAL", "--site", "https://www.facebook.com/")
    assert tag("remove", "gmail", "thunderbird").output == (
        "Applications: Signal, Slack\nSites: Bank of Example, facebook\n"
    )
    assert tag("--size", "200").exit_code == 0
    assert load_watchlist().size == 200 and "# mine" in watchlist_path().read_text()


def test_a_name_is_removed_as_it_was_typed(stored):
    before = load_watchlist()
    tag("add", "--app", "Slack.exe", "--site", "https://www.facebook.com/")
    assert tag("remove", "Slack.exe", "https://www.facebook.com/").exit_code == 0
    assert load_watchlist() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("add", "--site", "mail.google.com"), "window's title"),
        (("add", "--site", "example.org/bank"), "window's title"),
        (("add", "--site", "***"), "no letters"),
        (("remove", "Signal", "Solitaire"), "not on the list"),
        (("add",), "--app or --site"),
        (("--size", "10"), "72"),
    ],
)
def test_what_could_never_work_is_refused_and_changes_nothing(stored, arguments, cause):
    before, result = load_watchlist(), tag(*arguments)
    assert result.exit_code and cause in f"{result.exception} {result.output}"
    assert load_watchlist() == before


def test_a_key_travels_by_its_code_however_that_is_typed(monkeypatch, tmp_path):
    code, key = tag("pair").stdout.strip(), load_key()
    assert sys.platform == "win32" or key_path().stat().st_mode & 0o077 == 0
    monkeypatch.setenv("SHROUDCAM_HOME", str(tmp_path / "other"))
    tag("pair")
    own = load_key()
    for slip in (code[:-5], code[:3] + ("A" if code[3] != "A" else "B") + code[4:], "", "é"):
        assert "mistyped" in str(tag("join", typed=slip).exception)
    assert load_key() == own != key
    tag("join", typed=code.lower().replace("-", " ").replace("o", "0") + "\r\n")
    assert load_key() == key


def test_a_damaged_key_is_named_and_can_be_replaced(stored):
    key_path().write_text(key_path().read_text().replace("AAAQ", "AAAA"))
    assert "tag-key.toml" in str(tag().exception) and "tag-key.toml" in tag("status").output
    tag("new-key")
    assert tag().exit_code == 0 and load_key() != bytes(range(16))

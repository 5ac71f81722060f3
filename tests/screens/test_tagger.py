import importlib
import sys
from types import SimpleNamespace

import pytest

from shroudcam.app.screens.key import load_key
from shroudcam.app.screens.payload import Edges, SensitiveTag, parse_tag
from shroudcam.app.screens.tagger import PAIRING_TITLE, Tagger
from shroudcam.app.screens.watchlist import Watchlist, edit_watchlist, watchlist_path
from shroudcam.app.screens.windows.window import Window

FULL, HALF = (0, 0, 1440, 900), (0, 0, 720, 900)
MAIL = Window("Navigator firefox", "Test results - Gmail", FULL)


def tagger_of(*windows):
    return Tagger(lambda: SimpleNamespace(windows=lambda: list(windows)))


def said(tagger):
    return parse_tag(tagger.look().digits(1000, Edges(6, 1, 6, 7)))


@pytest.mark.parametrize(
    ("program", "title", "names"),
    [
        ("org.telegram.desktop", "Ana", ["Telegram"]),
        ("chrome", "(2) Home / X", ["X"]),
        ("chrome", "Xylophones - Firefox", []),
        ("chrome", "Bank of America | Accounts", ["bankofamerica"]),
        ("chrome", "CRÉDIT AGRICOLE", ["Credit Agricole"]),
        ("chrome", "微信网页版", ["微信"]),
        ("gedit", "telegram.py", []),
        ("ApplicationFrameHost", "Telegram", ["Telegram"]),
    ],
)
def test_applications_go_by_the_program_and_sites_by_words_of_the_title(program, title, names):
    sites = ("x.com", "bankofamerica.com", "Credit Agricole", "微信")
    watchlist = Watchlist(applications=("Telegram",), sites=sites)
    found = [watchlist.names[place] for place in watchlist.showing_in([Window(program, title, FULL)])]
    assert list(map(str.lower, found)) == list(map(str.lower, names))


def test_a_window_counts_unless_a_solid_one_covers_all_of_it():
    gmail = {Watchlist().names.index("Gmail")}
    assert said(tagger_of(Window("vlc", "Film", HALF), MAIL)).showing == gmail
    assert said(tagger_of(Window("term", "~", FULL, is_opaque=False), MAIL)).showing == gmail
    assert said(tagger_of(Window("vlc", "Film", FULL), MAIL)).is_good(load_key(), 1000)


def test_the_pairing_code_is_never_safe_to_show():
    assert isinstance(said(tagger_of(Window("Shroudcam", PAIRING_TITLE, HALF))), SensitiveTag)


def test_edits_count_at_once_and_a_damaged_list_is_sensitive():
    tagger = tagger_of(Window("vlc", "Film", FULL))
    assert tagger.look().key
    edit_watchlist(lambda old: old.changed(applications=["VLC"]))
    assert tagger.look().words == "Sensitive: VLC."
    watchlist_path().write_text("applications = []")
    assert said(tagger).showing == set() and "cut off" in tagger.look().words


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_a_linked_list_that_has_gone_is_sensitive(home):
    tagger = tagger_of(Window("ledger", "Accounts", FULL))
    edit_watchlist(lambda old: old.changed(applications=["ledger"]))
    watchlist_path().symlink_to(elsewhere := watchlist_path().rename(home / "on another disk"))
    assert tagger.look().words == "Sensitive: ledger."
    elsewhere.unlink()
    assert not tagger.look().key and "tag.toml" in tagger.look().words


def test_titles_reach_no_message_and_no_file(home):
    def fail():
        raise ValueError(MAIL.title)

    verdicts = [tagger_of(MAIL).look(), Tagger(lambda: SimpleNamespace(windows=fail)).look()]
    assert not any(verdict.key for verdict in verdicts)
    assert "Test results" not in repr([MAIL, verdicts, [path.read_text() for path in home.iterdir()]])


@pytest.mark.skipif(sys.platform != "linux", reason="describes Linux")
def test_wayland_is_sensitive_and_says_why(monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert said(Tagger()).showing == set() and "Wayland" in Tagger().look().words


def test_macos_is_sensitive_until_it_may_read_titles(monkeypatch):
    def window(owner, title, layer):
        bounds = {"X": 0, "Y": 0, "Width": 900, "Height": 900}
        facts = {"OwnerName": owner, "Name": title, "Layer": layer, "Alpha": 1.0, "Bounds": bounds}
        return {f"kCGWindow{name}": value for name, value in facts.items()}

    quartz = SimpleNamespace(
        CGRequestScreenCaptureAccess=lambda: False,
        CGPreflightScreenCaptureAccess=lambda: False,
        CGWindowListCopyWindowInfo=lambda *_: [
            window("Dock", "Dock", 20),
            window("Safari", "Facebook", 0),
            window("Slack", "general", 0),
        ],
        kCGWindowListOptionOnScreenOnly=1,
        kCGWindowListExcludeDesktopElements=16,
        kCGNullWindowID=0,
    )
    monkeypatch.setitem(sys.modules, "Quartz", quartz)
    macos = importlib.import_module("shroudcam.app.screens.windows.macos")
    monkeypatch.setattr(macos, "Quartz", quartz)
    tagger = Tagger(macos.MacReader)
    assert "Screen Recording" in tagger.look().words and not tagger.look().key
    quartz.CGPreflightScreenCaptureAccess = lambda: True
    assert tagger.look().words == "Sensitive: Facebook."

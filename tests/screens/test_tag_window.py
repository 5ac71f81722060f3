from types import SimpleNamespace

import pytest

from shroudcam.app.screens.key import load_key, pairing_code
from shroudcam.app.screens.tagger import Tagger
from shroudcam.app.screens.watchlist import load_watchlist, watchlist_path
from shroudcam.app.screens.windows.window import Window
from shroudcam.ui.tag_sheets import PairingSheet
from shroudcam.ui.tags import Tags


@pytest.fixture
def start(qapp):
    started = []

    def start():
        reader = SimpleNamespace(windows=lambda: [Window("vlc", "Film", (0, 0, 9, 9))], close=lambda: None)
        started.append(tags := Tags(tagger=Tagger(lambda: reader)))
        tags.remember_switch()
        return tags

    yield start
    for tags in started:
        tags.switch.setChecked(False)


def test_the_tag_comes_back_as_it_was_left(start):
    first = start()
    assert not first.windows and not watchlist_path().exists()
    first.switch.trigger()
    second = start()
    assert [window.isVisible() for window in second.windows.values()] == [True]
    second.switch.trigger()
    assert not second.windows and not start().windows


def test_the_dialog_refuses_an_address_and_what_it_saves_counts_at_once(start):
    tags = start()
    tags.switch.trigger()
    tags.edit.trigger()
    sheet, [window] = tags.sheet, tags.windows.values()
    sheet.sites.setPlainText("mail.example.org")
    sheet.save.click()
    assert "title" in sheet.news.message.text() and sheet.isVisible()
    sheet.sites.setPlainText("\n Film \n")
    sheet.side.setValue(168)
    sheet.save.click()
    tags.refresh()
    assert (load_watchlist().sites, window.width(), tags.sheet) == (("Film",), 168, None)
    assert window.accessibleDescription() == "Sensitive: Film."


def test_pairing_in_the_dialog(qtbot):
    qtbot.addWidget(sheet := PairingSheet(None))
    sheet.other.setText("ABCD")
    sheet.join.click()
    assert "mistyped" in sheet.news.message.text() and sheet.own.text() == pairing_code(load_key())
    sheet.other.setText(pairing_code(bytes(16)))
    sheet.join.click()
    assert load_key() == bytes(16) and sheet.own.text() == pairing_code(bytes(16))


def test_a_lasting_problem_is_told_once_and_a_passing_one_never(start):
    tags, told = start(), []
    tags.troubled.connect(told.append)
    tags.switch.trigger()
    watchlist_path().write_text("size = 120")
    tags.refresh()
    assert not told
    for _ in range(80):
        tags.refresh()
    assert len(told) == 1 and "tag.toml" in told[0]

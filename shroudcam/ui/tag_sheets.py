"""The dialogs for ScreenTag's list and its key."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QPlainTextEdit, QSlider, QWidget

from shroudcam.app.screens.key import join, own_key, pairing_code, renew_key
from shroudcam.app.screens.tagger import PAIRING_TITLE
from shroudcam.app.screens.watchlist import LARGEST_PX, SMALLEST_PX, edit_watchlist, load_watchlist
from shroudcam.ui.notice import Notice
from shroudcam.ui.sheet import Question, Sheet
from shroudcam.ui.widgets import Button, label
from shroudcam.values import ShroudcamError


class _TagSheet(Sheet):
    def __init__(self, parent: QWidget | None, title: str, leave: str) -> None:
        super().__init__(parent, title, width=500, leave=leave)
        self.news = Notice("alert", "warning")

    def attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except ShroudcamError as error:
            self.news.dress("alert", "warning")
            self.news.say(str(error))
            return False
        return True


class WatchlistSheet(_TagSheet):
    """It has no parent, since the tag also runs without the main window."""

    def __init__(self) -> None:
        super().__init__(None, "Set up ScreenTag", "Cancel")
        self.applications, self.sites = QPlainTextEdit(), QPlainTextEdit()
        lists = QGridLayout()
        for column, (field, title, hint) in enumerate(
            (
                (self.applications, "Applications", "Part of the program’s name"),
                (self.sites, "Sites", "Words in the tab’s title"),
            )
        ):
            field.setAccessibleName(title)
            field.setTabChangesFocus(True)
            for row, widget in enumerate((label(title, "heading"), label(hint, "faint"), field)):
                lists.addWidget(widget, row, column)
        self.side, pixels, sizing = QSlider(Qt.Orientation.Horizontal), label(), QHBoxLayout()
        self.side.setAccessibleName("Size")
        self.side.valueChanged.connect(lambda size: pixels.setText(f"{size} px"))
        self.side.setRange(SMALLEST_PX, LARGEST_PX)
        for part in (label("Size", "heading"), self.side, pixels):
            sizing.addWidget(part)
        self.body.addWidget(
            label("The tag says “sensitive” while any of these is showing. One to a line.", wrap=True)
        )
        self.body.addLayout(lists)
        self.body.addLayout(sizing)
        self.body.addWidget(label("The farther the camera, the larger the tag must be.", "faint"))
        self.body.addWidget(self.news)
        self.pair = Button("&Pair a computer…", "key-variant", lambda: PairingSheet(self).open())
        self.buttons.insertWidget(0, self.pair)
        self.save = self.add_main_button("Save", lambda: self.attempt(self._save))
        self.save.setEnabled(self.attempt(self._load))

    def _load(self) -> None:
        watchlist = load_watchlist()
        self.applications.setPlainText("\n".join(watchlist.applications))
        self.sites.setPlainText("\n".join(watchlist.sites))
        self.side.setValue(watchlist.size)

    def _save(self) -> None:
        applications, sites = (field.toPlainText().splitlines() for field in (self.applications, self.sites))
        edit_watchlist(
            lambda old: old.changed(applications=applications, sites=sites, size=self.side.value())
        )
        self.accept()


class PairingSheet(_TagSheet):
    """The tag knows its title, and says "sensitive" while it is open."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, PAIRING_TITLE, "Close")
        self.own, self.other = QLineEdit(), QLineEdit()
        self.own.setReadOnly(True)
        words = "Only a computer with the same key can unhide its screen. Enter one’s code on the other."
        self.body.addWidget(label(words, wrap=True))
        for title, field in (("This computer’s code", self.own), ("The other computer’s code", self.other)):
            field.setAccessibleName(title)
            field.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
            self.body.addWidget(label(title, "heading"))
            self.body.addWidget(field)
        self.body.addWidget(self.news)
        self.renew = Button("&New key…", "refresh", self._ask_to_renew)
        self.buttons.insertWidget(0, self.renew)
        self.join = self.add_main_button(
            "Pair", lambda: self._adopt(lambda: join(self.other.text()), "Paired.")
        )
        self.attempt(lambda: self.own.setText(pairing_code(own_key())))
        self.other.setFocus()

    def _ask_to_renew(self) -> None:
        words = "Computers that have the old key can no longer unhide a screen here."
        Question(
            self, "Make a new key?", words, "New key", lambda _: self._adopt(renew_key, "The key is new.")
        )

    def _adopt(self, key: Callable[[], bytes], done: str) -> None:
        if self.attempt(lambda: self.own.setText(pairing_code(key()))):
            self.other.clear()
            self.news.dress("check", "good")
            self.news.say(done)

"""Everything that Shroudcam has been taught, and forgetting it."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QMenu, QWidget

from shroudcam.app import taught
from shroudcam.app.catalogue import ROOM_NAMES
from shroudcam.app.session import Session
from shroudcam.app.teaching.lessons import Lessons, Room, Thing
from shroudcam.ui.entry_list import EntryList, Listed
from shroudcam.ui.errands import Errands
from shroudcam.ui.sheet import Question, Sheet
from shroudcam.ui.widgets import Button, TickBox, add_item, drop_down, label
from shroudcam.ui.wording import title_of

_KEPT = "These are kept on this computer as lists of numbers, never as pictures."
_NOTHING = "Nothing yet. Use “Point at things”, “Hide something else” or “Teach this room”."


class LearntSheet(Sheet):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "My things and rooms", width=560)
        self._session = session
        self._shown: Lessons | None = None
        self.errands, self.entries = Errands(), EntryList("Taught things and rooms")
        self._nothing = label(_NOTHING, "faint", wrap=True)
        self.entries.currentRowChanged.connect(lambda: self._enable())
        self.forget = Button("&Forget", "delete-outline", self._forget)
        self.kinds = Button("&Also counts as…", "home-outline", self._offer_kinds)
        self.kinds.setToolTip("The kinds of room whose rules also hold in this one")
        self.kinds_menu = QMenu(self)
        self.me = TickBox(
            "Remember me from call to call",
            lambda wanted: self.errands.follow(taught.remember_me(session, wanted)),
        )
        self.forget_all = Button("Forget &everything…", "delete-sweep-outline", self._forget_all)
        row = QHBoxLayout()
        row.addWidget(self.forget)
        row.addWidget(self.kinds)
        row.addStretch()
        for widget in (label(_KEPT, "faint", wrap=True), self._nothing, self.entries):
            self.body.addWidget(widget)
        self.body.addLayout(row)
        self.body.addWidget(self.me)
        self.body.addWidget(self.errands)
        self.buttons.insertWidget(0, self.forget_all)

    def refresh(self) -> None:
        lessons = self._session.choices.lessons
        if not self.errands.is_busy:
            self.me.setChecked(lessons.presenter is not None)
        if lessons is self._shown:
            return
        self._shown = lessons
        self.entries.fill(
            [*map(_thing_entry, lessons.things.values()), *map(_room_entry, lessons.rooms.values())]
        )
        self._nothing.setVisible(not self.entries.count())
        self._enable()

    def _enable(self) -> None:
        self.forget.setEnabled(bool(self.entries.selected_name))
        self.kinds.setEnabled(self.entries.selected_name in self._session.choices.lessons.rooms)

    def _offer_kinds(self) -> None:
        if room := self._session.choices.lessons.rooms.get(self.entries.selected_name):
            self.kinds_menu.clear()
            for kind in ROOM_NAMES:
                toggle = partial(self._toggle_kind, room, kind)
                add_item(self.kinds_menu, title_of(kind), toggle, ticked=kind in room.kinds)
            drop_down(self.kinds_menu, self.kinds)

    def _toggle_kind(self, room: Room, kind: str) -> None:
        self.errands.follow(taught.choose_kinds(self._session, room.name, room.kinds ^ {kind}))

    def _forget(self) -> None:
        name = self.entries.selected_name
        words = f"“{name}” will be erased, and its rules will end in every profile."

        def forget(_: str) -> None:
            self.errands.follow(taught.forget(self._session, name))

        Question(self, "Forget it?", words, "Forget", forget)

    def _forget_all(self) -> None:
        def forget(_: str) -> None:
            self.errands.follow(taught.forget_everything(self._session))

        words = "Your things, rooms, beacons, motions and look will be erased, with their rules."
        Question(self, "Forget everything?", words, "Forget everything", forget)


def _thing_entry(thing: Thing) -> Listed:
    note = "found by these words" if thing.by_words else "found by its look"
    return Listed(thing.name, f"{title_of(thing.name)} ({note})", "cube-outline")


def _room_entry(room: Room) -> Listed:
    note = "a room by name" if room.by_words else "a taught room"
    kinds = f", also counts as {', '.join(sorted(room.kinds))}" if room.kinds else ""
    return Listed(room.name, f"{title_of(room.name)} ({note}{kinds})", "home-outline")

"""What to hide everywhere, what to hide in each room, and how."""

import time
from pathlib import Path

from platformdirs import user_pictures_path
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QTabWidget, QVBoxLayout, QWidget

from shroudcam.app import taught
from shroudcam.app.catalogue import ROOM_NAMES, WHOLE_ROOM
from shroudcam.app.session import Session
from shroudcam.ui.checklist import Checklist
from shroudcam.ui.errands import Errands
from shroudcam.ui.moments_panel import MomentsPanel
from shroudcam.ui.rule_rows import room_rows, tick_rows
from shroudcam.ui.sheet import Question, ask_for_files
from shroudcam.ui.widgets import Button, Picker, drop_down, label, page, plain_item, plain_tip
from shroudcam.ui.wording import STYLES, hidden_from_now, profile_title, ticks_in_view, title_of
from shroudcam.values import NO_ROOM

# Something at the edge of the detector's sight would otherwise hop up and down the list.
_IN_VIEW_FOR_S = 5.0
_BY_WORDS = (
    "Name it in a few English words, such as “medicine box”. "
    "For one particular thing it is surer to use “Point at things” and draw a box round it."
)
_BY_VIDEO = (
    "Give this room a name of its own. Shroudcam then looks at it for a few seconds: "
    "turn the camera a little meanwhile. No picture is kept."
)
_BY_NAME = "Name a kind of room in English, such as “garage”. It is recognised by that name alone."


class RulesPanel(QFrame):
    def __init__(self, session: Session, errands: Errands, profiles: QMenu) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session, self._errands = session, errands
        self._seen_at_s: dict[str, float] = {}
        self._room = ROOM_NAMES[0]

        self.everywhere = Checklist("things")
        self.everywhere.toggled.connect(lambda tick, hidden: self._tick(tick, hidden, None))
        self.rooms = Checklist("rooms", selectable=True)
        self.rooms.toggled.connect(lambda room, hidden: self._tick(WHOLE_ROOM, hidden, room))
        self.rooms.selected.connect(self._select_room)
        self._in_room_heading = label(kind="heading")
        self.in_room = Checklist("things")
        self.in_room.view.setAccessibleName("Things to hide in the selected room")
        self.in_room.toggled.connect(lambda tick, hidden: self._tick(tick, hidden, self._room))
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Where to hide things")
        self.by_words = Button("Hi&de something else…", "plus", self._ask_for_words)
        self.everywhere.empty.setText("That is not in the list, but “Hide something else” can learn it.")
        self.by_video = Button("Teach this room…", None, self._ask_for_own_room)
        self.by_name = Button("Add by name…", None, self._ask_for_kind_of_room)
        adding = QWidget()
        adding_row = QHBoxLayout(adding)
        adding_row.setContentsMargins(0, 0, 0, 0)
        adding_row.addWidget(self.by_video)
        adding_row.addWidget(self.by_name)
        self.rooms.search.hide()  # few have so many rooms, and the lists need the space
        self.tabs.addTab(page(self.everywhere, self.by_words), "&Everywhere")
        hint = label("Tick a room to hide all of it.", "faint", wrap=True)
        self.tabs.addTab(page(hint, self.rooms, adding, self._in_room_heading, self.in_room), "By &room")
        self.moments = MomentsPanel(session)
        self.tabs.addTab(self.moments, "Mome&nts")
        self.tabs.currentChanged.connect(self._open_current_room)

        self.cover_style = Picker("Cover style")
        for style, (title, _) in STYLES.items():
            self.cover_style.addItem(title, style.value)
        self.cover_style.activated.connect(self._pick_style)
        self._style_note = label(kind="faint", wrap=True)
        self.backdrop = Button("", "image-outline", self._pick_backdrop)
        caption = label("&Style", "heading")
        caption.setBuddy(self.cover_style)

        self.profile = Button("", "account-box-multiple-outline", lambda: drop_down(profiles, self.profile))
        title_row = QHBoxLayout()
        title_row.addWidget(label("What to hide", "title"), 1)
        title_row.addWidget(self.profile)
        style_row = QHBoxLayout()
        style_row.addWidget(caption)
        style_row.addWidget(self.cover_style, 1)
        style_row.addWidget(self.backdrop)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 14, 14, 14)
        column.setSpacing(8)
        column.addLayout(title_row)
        column.addWidget(self.tabs, 1)
        column.addLayout(style_row)
        column.addWidget(self._style_note)

    def focus_search(self) -> None:
        if self.tabs.currentWidget() is self.moments:
            self.tabs.setCurrentIndex(0)
        (self.in_room if self.tabs.currentIndex() else self.everywhere).search.setFocus()

    def refresh(self) -> None:
        status, profile, now_s = self._session.status, self._session.profile, time.monotonic()
        self._seen_at_s |= dict.fromkeys(ticks_in_view(status.sightings), now_s)
        self._seen_at_s = {
            tick: at_s for tick, at_s in self._seen_at_s.items() if now_s - at_s < _IN_VIEW_FOR_S
        }
        for control in (self.tabs, self.cover_style, self.backdrop):
            control.setEnabled(self._session.profile_problem is None)
        name, lessons = profile_title(self._session.choices.name), self._session.choices.lessons
        self.profile.retitle(
            plain_item(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 100))
        )
        self.profile.setAccessibleName(f"Profile: {name}")
        rooms = room_rows(profile, status.room, lessons.rooms)
        self.everywhere.show_rows(tick_rows(profile, None, self._seen_at_s, lessons.things))
        self.rooms.show_rows(rooms)
        self.moments.refresh()
        self._select_room(self._room if self._room in rooms else ROOM_NAMES[0])
        if not self.cover_style.view().isVisible():
            self.cover_style.setCurrentIndex(self.cover_style.findData(profile.style.value))
        self._style_note.setText(STYLES[profile.style][1])
        action = "Remove the backdrop" if profile.backdrop else "Choose a backdrop…"
        self.backdrop.retitle("No &backdrop" if profile.backdrop else "&Backdrop…")
        self.backdrop.setAccessibleName(action)
        self.backdrop.setToolTip(
            plain_tip(str(profile.backdrop or "A picture to show when the room is hidden"))
        )

    def _tick(self, tick: str, hidden: bool, room: str | None) -> None:
        self._session.edit_profile(lambda profile: profile.with_tick(tick, hidden, room))
        self.refresh()

    def _select_room(self, room: str) -> None:
        self._room = room
        rows = tick_rows(self._session.profile, room, self._seen_at_s, self._session.choices.lessons.things)
        del rows[WHOLE_ROOM]
        self.in_room.show_rows(rows)
        self._in_room_heading.setText(f"{title_of(room)}: also hide")

    def _open_current_room(self) -> None:
        room = self._session.status.room
        self._open_room(room if room and room != NO_ROOM else self._room)

    def _open_room(self, room: str) -> None:
        self.refresh()
        if room in self.rooms.shown_names():
            self.rooms.view.setCurrentIndex(self.rooms.index_of(room))

    def _ask_for_words(self) -> None:
        def hide(words: str) -> None:
            self.everywhere.search.clear()
            lesson = taught.hide_words(self._session, words)
            self._errands.follow(lesson, f"Learning “{words}”. It is not hidden yet.", hidden_from_now)

        Question(
            self, "Hide something else", _BY_WORDS, "Hide it", hide, suggestion=self.everywhere.search.text()
        )

    def _ask_for_own_room(self) -> None:
        def teach(name: str) -> None:
            self._errands.follow(
                taught.teach_room(self._session, name), "Looking at the room…", self._welcome
            )

        Question(self, "Teach this room", _BY_VIDEO, "Start", teach, suggestion="")

    def _ask_for_kind_of_room(self) -> None:
        def add(name: str) -> None:
            self._errands.follow(taught.add_room(self._session, name), f"Learning “{name}”…", self._welcome)

        Question(self, "Add a room by name", _BY_NAME, "Add", add, suggestion="")

    def _welcome(self, room: str) -> str:
        self._open_room(room)
        return f"“{room}” has been added. Now tick what to hide there."

    def _pick_style(self) -> None:
        style = self.cover_style.currentData()
        self._session.edit_profile(lambda profile: profile.changed(style=style))
        self.refresh()

    def _pick_backdrop(self) -> None:
        if self._session.profile.backdrop:
            self._set_backdrop(None)
            return
        start = user_pictures_path() if user_pictures_path().is_dir() else None
        kinds = "Pictures (*.jpg *.jpeg *.png *.webp *.heic)"
        ask_for_files(
            self, "Choose a backdrop", kinds, lambda paths: self._set_backdrop(paths[0]), start=start
        )

    def _set_backdrop(self, path: Path | None) -> None:
        self._session.edit_profile(lambda profile: profile.changed(backdrop=path))

"""Say which room each beacon stands for."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QMenu, QVBoxLayout, QWidget

from shroudcam.app.background import in_background
from shroudcam.app.beacons.rfid import serial_ports
from shroudcam.app.catalogue import ROOM_NAMES
from shroudcam.app.session import Session
from shroudcam.app.teaching.lessons import Beacon, BeaconKind
from shroudcam.ui.errands import Errands
from shroudcam.ui.notice import Notice
from shroudcam.ui.theme import current_theme, icon
from shroudcam.ui.widgets import Button, Picker, add_item, drop_down, label, plain_item
from shroudcam.ui.wording import title_of

_KINDS = {
    BeaconKind.WIFI: ("Wi-Fi network", "wifi"),
    BeaconKind.BLUETOOTH: ("Bluetooth beacons", "bluetooth"),
    BeaconKind.RFID: ("RFID tags", "nfc-variant"),
}
_EXPLANATION = (
    "A beacon settles which of your rooms this is, when they look alike. While none is heard, "
    "the rules of every room that it could be apply."
)


class BeaconsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._listed: list[Beacon] = []
        self.errands, self.problem = Errands(), Notice("alert", "warning")
        self.kind, self.port = Picker("Kind of beacon to look for"), Picker("The RFID reader's serial port")
        self.kind.addItem("Nothing new", "")
        for kind, (title, _) in _KINDS.items():
            self.kind.addItem(title, kind.value)
        self.kind.currentIndexChanged.connect(lambda: self._discover())
        self.port.activated.connect(lambda: self._choose_port())
        self.port.hide()
        self.entries, self.rooms_menu = QListWidget(), QMenu(self)
        self.entries.setAccessibleName("Beacons")
        self.entries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.assign = Button("Choose its &rooms…", "home-outline", self._offer_rooms)
        self.assign.setEnabled(False)
        caption = label("&Look for", "heading")
        caption.setBuddy(self.kind)
        row = QHBoxLayout()
        for widget in (caption, self.kind, self.port):
            row.addWidget(widget, int(widget is not caption))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 14, 0, 0)
        column.addWidget(label(_EXPLANATION, "faint", wrap=True))
        column.addLayout(row)
        column.addWidget(self.problem)
        column.addWidget(self.errands)
        column.addWidget(self.entries, 1)
        column.addWidget(self.assign, alignment=Qt.AlignmentFlag.AlignLeft)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        heard, assigned = self._session.beacons.heard(), self._session.choices.lessons.beacons
        self.problem.say(" ".join(self._session.beacons.problems.values()))
        for beacon in sorted({*heard, *assigned} - {*self._listed}):  # rows only arrive, so none moves
            self._listed.append(beacon)
            QListWidgetItem(icon(_KINDS[beacon.kind][1], current_theme().faint), "", self.entries)
        for row, beacon in enumerate(self._listed):
            rooms = ", ".join(map(title_of, sorted(assigned.get(beacon, ())))) or "no room yet"
            self.entries.item(row).setText(
                f"{beacon.identifier}: {rooms} ({'heard' if beacon in heard else 'silent'})"
            )
        if self._listed and self.entries.currentRow() < 0:
            self.entries.setCurrentRow(0)
        self.assign.setEnabled(bool(self._listed))

    def showEvent(self, event: QShowEvent) -> None:
        self._discover()

    def hideEvent(self, event: QHideEvent) -> None:
        self._session.beacons.discover(())

    def _discover(self) -> None:
        kinds = [BeaconKind(self.kind.currentData())] if self.kind.currentData() else []
        self._session.beacons.discover(kinds)
        self.port.setVisible(BeaconKind.RFID in kinds)
        if BeaconKind.RFID in kinds:
            self.errands.follow(in_background(serial_ports), then=self._list_ports)

    def _list_ports(self, ports: dict[str, str]) -> None:
        chosen = self._session.choices.lessons.rfid_port
        self.port.clear()
        self.port.addItem("No reader", None)
        for port, description in (({chosen: "chosen"} if chosen else {}) | ports).items():
            self.port.addItem(f"{port} ({description})", port)
        self.port.setCurrentIndex(max(self.port.findData(chosen), 0))

    def _choose_port(self) -> None:
        port = self.port.currentData()
        self.errands.follow(self._session.manage(lambda choices: choices.library.choose_rfid_port(port)))

    def _offer_rooms(self) -> None:
        beacon, lessons = self._listed[self.entries.currentRow()], self._session.choices.lessons
        own = lessons.beacons.get(beacon, frozenset())
        self.rooms_menu.clear()
        for room in (*lessons.rooms, *ROOM_NAMES):
            assign = partial(self._assign, beacon, own ^ {room})
            add_item(self.rooms_menu, plain_item(title_of(room)), assign, ticked=room in own)
        drop_down(self.rooms_menu, self.assign)

    def _assign(self, beacon: Beacon, rooms: frozenset[str]) -> None:
        self.errands.follow(
            self._session.manage(lambda choices: choices.library.assign_beacon(beacon, rooms))
        )

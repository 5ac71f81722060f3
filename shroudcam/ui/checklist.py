"""A searchable list of tick boxes, with what matters now on top."""

from collections.abc import Mapping
from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, QSortFilterProxyModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from shroudcam.ui.theme import current_theme, icon
from shroudcam.ui.widgets import label
from shroudcam.ui.wording import title_of

_Role = Qt.ItemDataRole
_NAME, _RANK, _SEARCH, _NOTE, _PRESENT = range(_Role.UserRole, _Role.UserRole + 5)
_BOX_WIDTH = 32
_Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Row:
    ticked: bool = False
    locked: bool = False  # ticked somewhere else, which the note names
    present: bool = False  # in view, or the room that we are in
    pinned: bool = False
    note: str = ""


class Checklist(QWidget):
    """Shows the rows that it is given, and only reports clicks: a tick appears once it is in force.

    With `selectable`, a click on a name selects it, and only its box ticks it.
    """

    toggled = Signal(str, bool)
    selected = Signal(str)

    def __init__(self, noun: str, *, selectable: bool = False) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._rows: dict[str, Row] = {}
        self._items = dict[str, QStandardItem]()
        self._model = QStandardItemModel(self)
        self._sorted = QSortFilterProxyModel(self)
        self._sorted.setSourceModel(self._model)
        self._sorted.setDynamicSortFilter(False)
        self._sorted.setSortRole(_RANK)
        self._sorted.setFilterRole(_SEARCH)
        self._sorted.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._in_order = False

        self.search = QLineEdit()
        self.search.setPlaceholderText(f"Search {noun}")
        self.search.setAccessibleName(f"Search {noun}")
        self.search.addAction(icon("magnify", "#7c8796"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._filter)
        self.view = _View(selectable)
        self.view.setAccessibleName(f"{noun.capitalize()} to hide")
        self.view.setModel(self._sorted)
        self.view.hit.connect(self._report_tick)
        self.view.selectionModel().currentChanged.connect(self._report_selection)
        self.empty = label(f"Shroudcam knows no {noun} by that name.", "faint", wrap=True)
        self.empty.hide()

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.search)
        column.addWidget(self.empty)
        column.addWidget(self.view, 1)

    def show_rows(self, rows: Mapping[str, Row]) -> None:
        first = not self._rows
        for name in self._items.keys() - rows.keys():
            self._model.removeRow(self._items.pop(name).row())
            del self._rows[name]
        for place, (name, row) in enumerate(rows.items()):
            if name not in self._items:
                self._items[name] = _item(name)
                self._model.appendRow(self._items[name])
            if row != self._rows.get(name):
                self._rows[name] = row
                _dress(self._items[name], row, place)
                self._in_order = False
        # A row that moved as the user reached for it would untick the wrong thing.
        if not self._in_order and (first or not self.view.underMouse()):
            self._sorted.invalidate()
            self._sorted.sort(0)
            self._in_order = True
            self.empty.setVisible(not self._sorted.rowCount())

    def shown_names(self) -> list[str]:
        return [self._sorted.index(row, 0).data(_NAME) for row in range(self._sorted.rowCount())]

    def index_of(self, name: str) -> QModelIndex:
        return self._sorted.mapFromSource(self._items[name].index())

    def _filter(self, text: str) -> None:
        self._sorted.setFilterFixedString(text.strip())
        self._sorted.invalidate()
        self.empty.setVisible(not self._sorted.rowCount())

    def _report_tick(self, name: str) -> None:
        if not self._rows[name].locked:
            self.toggled.emit(name, not self._rows[name].ticked)

    def _report_selection(self, index: QModelIndex) -> None:
        if index.isValid():
            self.selected.emit(index.data(_NAME))


def _item(name: str) -> QStandardItem:
    item = QStandardItem(title_of(name))
    item.setEditable(False)
    item.setData(name, _NAME)
    item.setData(f"{title_of(name)} {name}", _SEARCH)
    return item


def _dress(item: QStandardItem, row: Row, place: int) -> None:
    item.setCheckable(not row.locked)
    item.setCheckState(Qt.CheckState.Checked if row.ticked else Qt.CheckState.Unchecked)
    item.setAccessibleDescription(row.note)
    item.setData(row.note, _NOTE)
    item.setData(row.present, _PRESENT)
    band = (row.pinned, row.present, row.ticked and not row.locked, True).index(True)
    item.setData(f"{band} {place:03}" if row.pinned else f"{band} {item.text().casefold()}", _RANK)


class _View(QListView):
    hit = Signal(str)  # by name, since an index does not outlive a change of order

    def __init__(self, selectable: bool) -> None:
        super().__init__()
        self._selectable = selectable
        self.setItemDelegate(_RowPainter(self, selectable))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            name = index.data(_NAME)
            self.setCurrentIndex(index)
            if not self._selectable or event.position().x() < _BOX_WIDTH:
                self.hit.emit(name)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has ticked it. Someone who double-clicks everything does not mean to untick it."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.hit.emit(self.currentIndex().data(_NAME))
        else:
            super().keyPressEvent(event)


class _RowPainter(QStyledItemDelegate):
    def __init__(self, parent: QWidget, selectable: bool) -> None:
        super().__init__(parent)
        self._selectable = selectable

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(0, option.fontMetrics.height() + 14)

    def editorEvent(self, *_: object) -> bool:
        return False  # the view does the ticking

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        theme, flag, area = current_theme(), QStyle.StateFlag, option.rect.adjusted(1, 1, -4, -1)
        free = bool(index.flags() & Qt.ItemFlag.ItemIsUserCheckable and option.state & flag.State_Enabled)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        chosen = self._selectable and option.state & flag.State_Selected
        fill = (
            theme.accent_wash
            if chosen
            else theme.hover
            if option.state & flag.State_MouseOver
            else theme.card
        )
        painter.setPen(QColor(theme.text if option.state & flag.State_HasFocus else fill))
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(area, 6, 6)

        ticked = Qt.CheckState(index.data(_Role.CheckStateRole)) == Qt.CheckState.Checked
        box = icon(
            "checkbox-marked" if ticked else "checkbox-blank-outline",
            theme.accent if ticked and free else theme.faint,
        )
        box.paint(painter, QRect(area.left() + 4, area.center().y() - 10, 22, 22))

        words, note, middle = (
            area.adjusted(_BOX_WIDTH, 0, -8, 0),
            index.data(_NOTE),
            Qt.AlignmentFlag.AlignVCenter,
        )
        painter.setPen(QColor(theme.accent if index.data(_PRESENT) else theme.faint))
        painter.drawText(words, middle | Qt.AlignmentFlag.AlignRight, note)
        room = words.width() - option.fontMetrics.horizontalAdvance(f"{note} ")
        painter.setPen(QColor(theme.text if free else theme.faint))
        painter.drawText(
            words, middle, option.fontMetrics.elidedText(index.data(), Qt.TextElideMode.ElideRight, room)
        )
        painter.restore()

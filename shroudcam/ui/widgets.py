"""Small controls that the panels share."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QAction, QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLabel,
    QMenu,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)
from superqt import QToggleSwitch

from shroudcam.ui.theme import TONES, current_theme, icon


def label(text: str = "", kind: str = "", *, wrap: bool = False) -> QLabel:
    """Always plain text, since messages quote the names of files and cameras. `kind` is for style.qss."""
    widget = QLabel(text)
    widget.setObjectName(kind)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    return widget


def plain_tip(text: str) -> str:
    """Tool tips have no plain-text mode."""
    return f"<p>{escape(text)}</p>"


def plain_item(text: str) -> str:
    """In menus and on buttons, an ampersand marks a key."""
    return text.replace("&", "&&")


def add_item(
    menu: QMenu, text: str, on_choice: Callable[[], object], keys: str = "", *, ticked: bool | None = None
) -> QAction:
    item = menu.addAction(text)
    item.setShortcut(keys)
    item.setCheckable(ticked is not None)
    item.setChecked(bool(ticked))
    item.triggered.connect(lambda: on_choice())
    return item


def drop_down(menu: QMenu, button: QWidget) -> None:
    menu.popup(button.mapToGlobal(button.rect().bottomLeft()))


def bring_forward(window: QWidget) -> None:
    window.showNormal() if window.isMinimized() else window.show()
    window.raise_()
    window.activateWindow()


def progress_bar(name: str, width: int | None = None) -> QProgressBar:
    """It runs to and fro until it is given a range."""
    bar = QProgressBar()
    bar.setAccessibleName(name)
    bar.setTextVisible(False)
    bar.setRange(0, 0)
    if width:
        bar.setFixedWidth(width)
    return bar


def page(*widgets: QWidget, fills: bool = True) -> QWidget:
    """A column. Unless one of the widgets `fills` it, they keep to the top."""
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 10, 0, 0)
    column.setSpacing(8 if fills else 12)
    for widget in widgets:
        column.addWidget(widget)
    if not fills:
        column.addStretch()
    return holder


class Button(QPushButton):
    """Its icon follows the theme. `on_click` hears of the user's clicks only, never of `setChecked`."""

    def __init__(
        self,
        text: str,
        sign: str | None,
        on_click: Callable[[], object],
        *,
        checkable: bool = False,
        main: bool = False,
    ) -> None:
        super().__init__()
        self._sign = sign
        self.retitle(text)
        self.setObjectName("main" if main else "")
        self.setAutoDefault(False)
        self.setCheckable(checkable)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: on_click())
        self.set_sign(sign)

    def retitle(self, text: str) -> None:
        self.setText(f" {text}" if self._sign else text)
        self.setAccessibleName(text.replace("&", ""))

    def set_sign(self, sign: str | None, colour: str | None = None) -> None:
        self._sign = sign
        if sign:
            self.setIcon(icon(sign, colour or current_theme().faint))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.set_sign(self._sign)
        super().changeEvent(event)


class OptionCard(Button):
    """One of several choices, with a line that explains it."""

    def __init__(self, title: str, detail: str, on_click: Callable[[], object]) -> None:
        super().__init__("", None, on_click, checkable=True)
        self.setAccessibleName(title)
        self.setAccessibleDescription(detail)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(12, 8, 12, 8)
        self._column.setSpacing(1)
        self._column.addWidget(label(title, "heading"))
        self._column.addWidget(label(detail, "faint", wrap=True))

    def sizeHint(self) -> QSize:
        return self._column.minimumSize()


class TickBox(QCheckBox):
    """Draws the checklist's box. `on_change` hears of the user's clicks only."""

    def __init__(self, text: str, on_change: Callable[[bool], object]) -> None:
        super().__init__(text)
        self.setAccessibleName(text)
        self.clicked.connect(lambda: on_change(self.isChecked()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        theme = current_theme()
        box = (
            icon("checkbox-marked", theme.accent)
            if self.isChecked()
            else icon("checkbox-blank-outline", theme.faint)
        )
        with QPainter(self) as painter:
            box.paint(painter, QRect(0, (self.height() - 22) // 2, 22, 22))


class Picker(QComboBox):
    """Draws its own arrow, which a style sheet can only take from an image file."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores the style sheet

    def wheelEvent(self, event: QEvent) -> None:
        event.ignore()  # a stray scroll must not switch the camera in a call

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            arrow = QRect(self.width() - 26, (self.height() - 18) // 2, 18, 18)
            icon("chevron-down", current_theme().faint).paint(painter, arrow)


class Switch(QToggleSwitch):
    """Larger than superqt's own, and it shows when it has the keyboard."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAnimationDuration(0)
        look = {"switchHeight": 22, "switchWidth": 40, "handleSize": 16, "handleColor": QColor("white")}
        for key, value in (look | {"onColor": QColor(TONES["good"]), "offColor": QColor("#30343c")}).items():
            self.setProperty(key, value)
        self.setFixedSize(44, 26)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        if self.hasFocus():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 12, 12)

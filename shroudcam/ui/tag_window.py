"""One ScreenTag: a QR code that stays on top and can be dragged about."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPixmap, QScreen
from PySide6.QtWidgets import QLabel

from shroudcam.app.screens.payload import Edges
from shroudcam.app.screens.symbol import code_width, draw
from shroudcam.app.screens.tagger import Verdict
from shroudcam.app.screens.watchlist import Place
from shroudcam.ui.widgets import plain_tip

_GAP = 48  # clear of panels, and of the edge that a detector's box may miss
_FLAGS = (
    Qt.WindowType.Tool
    | Qt.WindowType.FramelessWindowHint
    | Qt.WindowType.WindowStaysOnTopHint
    | Qt.WindowType.WindowDoesNotAcceptFocus
    | Qt.WindowType.X11BypassWindowManagerHint  # on every workspace, over full-screen windows, never tiled
)


class TagWindow(QLabel):
    dropped = Signal(object)  # its new Place

    def __init__(self, monitor: QScreen) -> None:
        super().__init__()
        self.monitor = monitor
        self._shown: tuple[str, int] | None = None
        self._grip: QPoint | None = None
        self.setWindowFlags(_FLAGS)
        self.setWindowTitle("ScreenTag")
        self.setAccessibleName("ScreenTag")
        self.setCursor(Qt.CursorShape.SizeAllCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_AlwaysShowToolTips)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)

    def say(self, verdict: Verdict, now_s: float, size: int, place: Place | None) -> None:
        density, room = self.monitor.devicePixelRatio(), self.monitor.geometry()
        self.setFixedSize(size, size)
        self.setToolTip(plain_tip(verdict.words))
        self.setAccessibleDescription(verdict.words)
        if self._grip is None:
            usual = QPoint(room.width() - size - _GAP, _GAP)
            self._move_within(room.topLeft() + (QPoint(place.x, place.y) if place else usual))
        side_px, middle = round(size * density), self.geometry().center() - room.topLeft()
        distances = (middle.x(), middle.y(), room.width() - middle.x(), room.height() - middle.y())
        digits = verdict.digits(now_s, Edges(*(px * density / code_width(side_px) for px in distances)))
        if (digits, side_px) == self._shown:
            return
        self._shown, picture = (digits, side_px), draw(digits, side_px)
        code = QPixmap.fromImage(
            QImage(picture.data, side_px, side_px, side_px, QImage.Format.Format_Grayscale8)
        )
        code.setDevicePixelRatio(density)
        self.setPixmap(code)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self._move_within(event.globalPosition().toPoint() - self._grip)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self._grip, at = None, self.pos() - self.monitor.geometry().topLeft()
            self.dropped.emit(Place(x=at.x(), y=at.y()))

    def _move_within(self, to: QPoint) -> None:
        room = self.monitor.geometry().adjusted(0, 0, 1 - self.width(), 1 - self.height())
        self.move(max(min(to.x(), room.right()), room.left()), max(min(to.y(), room.bottom()), room.top()))

"""Outlines over the preview, to click on or to drag new ones out. The call never sees them."""

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from shroudcam.app.session import Session
from shroudcam.ui.preview import Preview
from shroudcam.ui.targets import Target, target_at, targets
from shroudcam.ui.theme import TONES
from shroudcam.values import Box

_LEAST_DRAG = 12
_KEY_STEP = 0.025
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_ACCEPT = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space, Qt.Key.Key_Menu)
_HINT = "Click something, or drag a box"
_KEYS = "Arrows choose, Enter opens, B draws a box"
_DRAWING = "Arrows move it, Shift+arrows resize it, Enter finishes"


class Overlay(QWidget):
    """Boxes are in shares of the frame; only `rect_of` and `_place` know that the preview may be mirrored."""

    picked = Signal(object, QPoint)  # a Target, and where to open its menu
    drawn = Signal(object, QPoint)  # a Box
    dismissed = Signal()

    def __init__(self, session: Session, preview: Preview) -> None:
        super().__init__(preview)
        self._session, self._preview = session, preview
        self._pressed_at: QPointF | None = None
        self._pressed_on: Target | None = None
        self._by_keys = False
        self._aim: tuple[float, float] | None = None
        self._chosen: Target | None = None
        self.draft: Box | None = None
        self.setAccessibleName("Things in view")
        self.setAccessibleDescription(_KEYS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def rect_of(self, box: Box) -> QRectF:
        area = QRectF(self._preview.picture_rect())
        left = 1 - box.x1 if self._session.settings.mirror_preview else box.x0
        width, height = area.width(), area.height()
        rect = QRectF(left * width, box.y0 * height, box.width * width, box.height * height)
        return rect.translated(area.topLeft()).intersected(area.adjusted(1, 1, -1, -1))

    def paintEvent(self, event: QPaintEvent) -> None:
        found = targets(self._session)
        current = None if self.draft else self._current(found)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for target in sorted(found, key=lambda target: target is current):
                self._outline(painter, target, is_current=target is current)
            if self.draft:
                painter.setPen(QPen(QColor("white"), 2, Qt.PenStyle.DashLine))
                painter.setBrush(QColor(0, 0, 0, 70))
                painter.drawRect(self.rect_of(self.draft))
            hint = (_DRAWING if self.draft else _KEYS) if self._by_keys else _HINT
            self._preview.draw_tag(painter, self._preview.picture_rect(), hint, bottom=True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._by_keys, self.draft = event.position(), False, None
        self._aim = self._place(event.position())
        self._pressed_on = target_at(targets(self._session), *self._aim)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._aim, self._chosen = self._place(event.position()), None
        if self._pressed_at is not None:
            self.draft = self._box_between(self._pressed_at, event.position())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed_at, self._pressed_at = self._pressed_at, None
        if pressed_at is None:
            return
        self.draft, place = self._box_between(pressed_at, event.position()), event.globalPosition().toPoint()
        if self.draft:
            self.drawn.emit(self.draft, place)
        elif self._pressed_on:
            self.picked.emit(self._pressed_on, place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, found = Qt.Key(event.key()), targets(self._session)
        current, self._by_keys = self._current(found), True
        if key in _ARROWS and self.draft:
            self._nudge(
                self.draft, *_ARROWS[key], bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )
        elif key in _ARROWS and found:
            self._chosen = found[(found.index(current) + sum(_ARROWS[key])) % len(found) if current else 0]
            self.setAccessibleDescription(self._chosen.title)
        elif key == Qt.Key.Key_B:
            self.draft = Box(0.4, 0.4, 0.6, 0.6)
            self.setAccessibleDescription(_DRAWING)
        elif key in _ACCEPT and self.draft:
            self.drawn.emit(self.draft, self._middle_of(self.draft))
        elif key in _ACCEPT and current:
            self.picked.emit(current, self._middle_of(current.box))
        elif key == Qt.Key.Key_Escape and self.draft:
            self.draft = self._pressed_at = None
        elif key == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)
        self.update()

    def _current(self, found: list[Target]) -> Target | None:
        if chosen := self._chosen:  # every check moves the boxes a little
            return min(found, key=chosen.distance_to, default=None)
        return target_at(found, *self._aim) if self._aim and self.underMouse() else None

    def _nudge(self, box: Box, across: int, down: int, resizes: bool) -> None:
        mirrored = self._session.settings.mirror_preview and not resizes
        x, y = across * _KEY_STEP * (-1 if mirrored else 1), down * _KEY_STEP
        moved = Box(box.x0 + x * (not resizes), box.y0 + y * (not resizes), box.x1 + x, box.y1 + y)
        moved = Box(*(round(edge, 3) for edge in moved))
        if min(moved) >= 0 and max(moved) <= 1 and moved.x0 < moved.x1 and moved.y0 < moved.y1:
            self.draft = moved

    def _place(self, point: QPointF) -> tuple[float, float]:
        area = QRectF(self._preview.picture_rect())
        x = min(max((point.x() - area.x()) / area.width(), 0.0), 1.0)
        y = min(max((point.y() - area.y()) / area.height(), 0.0), 1.0)
        return 1 - x if self._session.settings.mirror_preview else x, y

    def _box_between(self, start: QPointF, end: QPointF) -> Box | None:
        (x0, x1), (y0, y1) = map(sorted, zip(self._place(start), self._place(end), strict=True))
        box = Box(x0, y0, x1, y1)
        return box if min(self.rect_of(box).size().toTuple()) >= _LEAST_DRAG else None

    def _middle_of(self, box: Box) -> QPoint:
        return self.mapToGlobal(self.rect_of(box).center().toPoint())

    def _outline(self, painter: QPainter, target: Target, *, is_current: bool) -> None:
        rect, colour = self.rect_of(target.box), QColor(TONES[target.tone])
        if rect.isEmpty():
            return
        wash = QColor(colour)
        wash.setAlpha(110 if target.is_hidden else 0)
        painter.setBrush(wash)
        painter.setPen(QPen(QColor("white"), 5 if is_current else 3.5))
        painter.drawRoundedRect(rect, 5, 5)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(colour, 2))
        painter.drawRoundedRect(rect, 5, 5)
        metrics = painter.fontMetrics()
        text = metrics.elidedText(target.title, Qt.TextElideMode.ElideRight, 220)
        tag = QRectF(rect.left(), rect.top(), metrics.horizontalAdvance(text) + 12, metrics.height() + 4)
        if tag.width() > rect.width() + 40 and not (is_current or target.is_hidden):
            return  # a crowd of small things would vanish under their names
        tag.moveTop(max(rect.top() - tag.height(), 0))
        tag.moveRight(min(tag.right(), self.width()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(tag, 4, 4)
        painter.setPen(QColor("white"))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)

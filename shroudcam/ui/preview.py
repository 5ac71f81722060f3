"""The picture that the call gets, and on request the camera's own beside it."""

import cv2
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from shroudcam.app.session import Session
from shroudcam.app.status import State, Status
from shroudcam.ui.theme import TONES, current_theme
from shroudcam.values import Image

# During a call this window sits behind the meeting app, which needs the processor more.
_ACTIVE_MS, _INACTIVE_MS = 33, 100
_RADIUS, _MARGIN = 10, 10
_INSET_SHARE = 0.34
_PUBLIC, _PRIVATE = "What the call sees", "Only you see this"


class Preview(QWidget):
    """Does no work while it cannot be seen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._status: Status = session.status
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)
        self.compare = False  # never remembered: the window may be on a shared screen next time
        self.pointing = False  # shows the camera large, since hidden things cannot be aimed at
        self.setAccessibleName("Preview of what the call sees")
        self.setMinimumSize(320, 180)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def event(self, event: QEvent) -> bool:
        kind = QEvent.Type
        if event.type() == kind.Hide:
            self._timer.stop()
        elif event.type() in (kind.Show, kind.WindowActivate, kind.WindowDeactivate):
            self._timer.setInterval(_ACTIVE_MS if self.isActiveWindow() else _INACTIVE_MS)
            if event.type() == kind.Show:
                self._status = self._session.status
                self._timer.start()
        return super().event(event)

    def picture_rect(self) -> QRect:
        height, width = self._status.image_bgr.shape[:2]
        size = QSize(width, height).scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        if max((self.size() - size).toTuple()) < 8:  # a sliver of a bar looks like a fault
            return self.rect()
        return QRect(
            (self.width() - size.width()) // 2, (self.height() - size.height()) // 2, *size.toTuple()
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        status, area, picture = self._status, self.rect(), self.picture_rect()
        large_bgr, title = self._large_picture()
        with QPainter(self) as painter:
            painter.fillRect(area, QColor(current_theme().line_wash))
            self._draw_image(painter, picture, large_bgr)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # Painting over the corners is far cheaper than clipping the picture to them.
            surround = QPainterPath()
            surround.addRect(self.rect())
            surround.addRoundedRect(area, _RADIUS, _RADIUS)
            painter.fillPath(surround, QColor(current_theme().page))
            if status.state is State.UNPROTECTED:
                painter.setPen(QPen(QColor(TONES["danger"]), 6))
                painter.drawRoundedRect(area.adjusted(3, 3, -3, -3), _RADIUS - 3, _RADIUS - 3)
            mirrored = " (mirrored here only)" if self._session.settings.mirror_preview else ""
            self.draw_tag(painter, picture, f"{title}{mirrored}")
            if self._session.is_demo:
                reason = "" if self._session.cameras else "No camera found. "
                self.draw_tag(painter, picture, f"{reason}This is a demo", right=True)
            if self.compare and status.source_bgr is not None:
                inset = (status.image_bgr, _PUBLIC) if self.pointing else (status.source_bgr, _PRIVATE)
                self._draw_inset(painter, picture, *inset)

    def _large_picture(self) -> tuple[Image, str]:
        status = self._status
        if self.pointing and status.source_bgr is not None:
            return status.source_bgr, _PRIVATE
        return (
            (status.image_bgr, _PUBLIC)
            if status.early_bgr is None
            else (status.early_bgr, f"{_PRIVATE}. It is not checked yet")
        )

    def _poll(self) -> None:
        status, shown = self._session.status, self._status
        self._status = status
        if status.image_bgr is not shown.image_bgr or status.source_bgr is not shown.source_bgr:
            self.update()

    def _draw_inset(self, painter: QPainter, area: QRect, image_bgr: Image, title: str) -> None:
        inset = QRect(area.topLeft(), self.picture_rect().size() * _INSET_SHARE)
        inset.moveBottomRight(area.adjusted(0, 0, -_MARGIN, -_MARGIN).bottomRight())
        self._draw_image(painter, inset, image_bgr)
        painter.setPen(QPen(QColor("white"), 3))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(inset, 4, 4)
        self.draw_tag(painter, inset.adjusted(-4, -4, 0, 0), title)

    def _draw_image(self, painter: QPainter, area: QRect, image_bgr: Image) -> None:
        ratio = self.devicePixelRatioF()
        width, height = round(area.width() * ratio), round(area.height() * ratio)
        while image_bgr.shape[1] >= 2 * width:  # bilinear shrinking skips pixels beyond a half
            image_bgr = cv2.resize(image_bgr, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        # BGRA is the screen's own layout, so Qt only copies it.
        pixels = cv2.cvtColor(cv2.resize(image_bgr, (width, height)), cv2.COLOR_BGR2BGRA)
        if self._session.settings.mirror_preview:
            pixels = cv2.flip(pixels, 1)
        painter.drawImage(area, QImage(pixels.data, width, height, QImage.Format.Format_RGB32))

    def draw_tag(
        self, painter: QPainter, area: QRect, text: str, *, right: bool = False, bottom: bool = False
    ) -> None:
        metrics = painter.fontMetrics()
        tag = QRectF(0, 0, metrics.horizontalAdvance(text) + 20, metrics.height() + 8)
        left = area.right() - _MARGIN - tag.width() if right else area.left() + _MARGIN
        tag.moveTopLeft(
            QPointF(left, area.bottom() - _MARGIN - tag.height() if bottom else area.top() + _MARGIN)
        )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(TONES["calm"]) if right else QColor(18, 22, 28, 190))
        painter.drawRoundedRect(tag, tag.height() / 2, tag.height() / 2)
        painter.setPen(QColor("white"))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)

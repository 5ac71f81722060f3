"""The user's arms as the lookout sees them. A sketch, since the window may be on a shared screen."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from shroudcam.app.lookout.recording import Sketch
from shroudcam.ui.theme import current_theme

_TORSOS_HIGH, _NECK_DOWN = 2.1, 0.4
_HEAD_UP, _HEAD_RADIUS = 0.42, 0.2


class ArmsFigure(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._arms: Sketch = []
        self.setAccessibleName("Your arms, as the camera sees them")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_arms(self, arms: Sketch) -> None:
        self._arms = arms
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self) as painter:
            if not self._arms:
                painter.setPen(QColor(theme.faint))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Your arms are not in view.")
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.width() / 2, self.height() * _NECK_DOWN)
            scale = self.height() / _TORSOS_HIGH
            painter.scale(-scale, scale)  # as in a mirror
            arms = [[QPointF(*joint) for joint in arm] for arm in self._arms]
            painter.setPen(_pen(theme.faint, 0.05))
            painter.drawEllipse(QPointF(0, -_HEAD_UP), _HEAD_RADIUS, _HEAD_RADIUS)
            for end in (QPointF(0, 1), *(arm[0] for arm in arms)):
                painter.drawLine(QPointF(0, 0), end)
            painter.setPen(_pen(theme.accent, 0.09))
            for arm in arms:
                painter.drawPolyline(arm)


def _pen(colour: str, width: float) -> QPen:
    return QPen(
        QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    )

"""The current room and the frame rate, each with its last half minute, and what the models run on."""

from collections import deque

import pyqtgraph
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from shroudcam.app.status import Status
from shroudcam.ui.plot import still_plot
from shroudcam.ui.widgets import label, plain_tip
from shroudcam.ui.wording import title_of
from shroudcam.values import NO_ROOM

SAMPLE_S = 0.5
_SAMPLES = 60


def _captioned(name: str, reading: QLabel) -> QVBoxLayout:
    words = QVBoxLayout()
    words.setSpacing(0)
    words.addWidget(label(name, "faint"))
    words.addWidget(reading)
    return words


class Gauge(QWidget):
    def __init__(self, name: str, top: float, colour: str, width: int) -> None:
        super().__init__()
        self._top = top
        self.history: deque[float] = deque(maxlen=_SAMPLES)
        self.reading = label(kind="heading")
        self.reading.setMinimumWidth(width)
        self._plot = still_plot(f"{name}: the last half minute")
        self._plot.setFixedHeight(36)
        self._plot.setMinimumWidth(50)
        for side in ("left", "bottom"):
            self._plot.hideAxis(side)
        wash = QColor(colour)
        wash.setAlpha(45)
        pen = pyqtgraph.mkPen(colour, width=1.5)
        self._curve = self._plot.plot(pen=pen, brush=wash, fillLevel=0, antialias=True)

        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addLayout(_captioned(name, self.reading))
        row.addWidget(self._plot, 1)
        self.clear()

    def clear(self) -> None:
        self.history.extend([0.0] * _SAMPLES)

    def add(self, value: float, reading: str) -> None:
        self.history.append(value)
        self.reading.setText(reading)
        self._curve.setData(list(self.history))
        top = max(self._top, *self.history)
        self._plot.setRange(xRange=(0, _SAMPLES - 1), yRange=(-0.03 * top, 1.08 * top), padding=0)


class Strip(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.room = Gauge("Room", 1.0, "#2aa57c", 170)
        self.rate = Gauge("Frame rate", 30.0, "#5f82ea", 100)
        self.provider = label(kind="heading")
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 8, 14, 8)
        row.setSpacing(24)
        row.addWidget(self.room, 6)
        row.addWidget(self.rate, 5)
        row.addLayout(_captioned("Models run on", self.provider))

    def clear(self) -> None:
        self.room.clear()
        self.rate.clear()

    def sample(self, status: Status) -> None:
        room = f"{title_of(status.room)}, {status.room_score:.0%} sure" if status.room else "Not known"
        if status.room == NO_ROOM:  # also when no class is likely, so a percentage would mislead
            room = title_of(NO_ROOM)
        self.room.add(status.room_score if status.room else 0.0, room)
        self.rate.add(status.fps, f"{status.fps:.0f} a second")
        self.provider.setText(f"{status.provider} (GPU failed)" if status.gpu_problem else status.provider)
        self.provider.setToolTip(plain_tip(status.gpu_problem) if status.gpu_problem else "")

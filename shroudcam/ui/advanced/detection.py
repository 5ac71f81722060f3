"""The detector's scores against the two thresholds, and the sensitivity that moves them."""

from collections import deque
from collections.abc import Mapping

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSlider, QVBoxLayout, QWidget

from shroudcam.app.profile import Thresholds
from shroudcam.app.sensitivity import LEVELS, level_of, thresholds_at
from shroudcam.app.session import Session
from shroudcam.ui.plot import still_plot
from shroudcam.ui.theme import current_theme
from shroudcam.ui.widgets import label
from shroudcam.ui.wording import title_of

_SAMPLE_S, _SAMPLES = 0.2, 150
_COLOURS = ("#2aa57c", "#5f82ea", "#e08a1e", "#c85bb5", "#3bb0c9")
_EXPLANATION = (
    "Each line is the detector's best score for something ticked. Above the upper threshold a thing is "
    "hidden, and a place is shown as clear only below the lower one. More sensitivity misses less, "
    "and covers more by mistake."
)


class DetectionPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._history: deque[Mapping[str, float]] = deque(maxlen=_SAMPLES)
        faint = current_theme().faint
        self._plot = plot = still_plot("Detection scores over the last half minute")
        plot.setMinimumHeight(190)
        plot.setRange(xRange=(-_SAMPLE_S * _SAMPLES, 0.8), yRange=(-0.03, 1.05), padding=0)
        marks: dict[str, dict[float, str]] = {
            "left": {0: "0", 0.5: "0.5", 1: "1"},
            "bottom": {-20: "20 s ago", -10: "10 s ago", 0: "now"},
        }
        for side, ticks in marks.items():
            plot.getAxis(side).setTicks([list(ticks.items())])
            plot.getAxis(side).setTextPen(faint)
            plot.getAxis(side).setPen(current_theme().line)
        dashed = pyqtgraph.mkPen(faint, style=Qt.PenStyle.DashLine)
        self.lines = {
            name: plot.addLine(
                y=0, pen=dashed, label=f"{word} {{value:.2f}}", labelOpts={"color": faint, "position": 0.09}
            )
            for name, word in (("optimal", "upper"), ("basic", "lower"))
        }
        self.curves = [plot.plot(pen=pyqtgraph.mkPen(colour, width=2), antialias=True) for colour in _COLOURS]
        self.legend = [label(kind="heading") for _ in _COLOURS]
        legend = QHBoxLayout()
        legend.setSpacing(16)
        for entry, colour in zip(self.legend, _COLOURS, strict=True):
            entry.setStyleSheet(f"color: {colour}")
            entry.setMinimumWidth(1)
            legend.addWidget(entry)
        legend.addStretch()

        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Sensitivity")
        self.slider.setRange(0, len(LEVELS) - 1)
        self.slider.setPageStep(1)
        self.slider.setValue(level_of(session.profile.thresholds))
        self.slider.valueChanged.connect(self._set_level)
        caption, self.reading = label("&Sensitivity", "heading"), label()
        caption.setBuddy(self.slider)
        self.reading.setMinimumWidth(110)
        row = QHBoxLayout()
        row.setSpacing(14)
        for widget in (caption, self.slider, self.reading):
            row.addWidget(widget, int(widget is self.slider))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 14, 0, 0)
        column.addLayout(legend)
        column.addWidget(plot, 1)
        column.addLayout(row)
        column.addWidget(label(_EXPLANATION, "faint", wrap=True))

    def refresh(self) -> None:
        chosen = self._session.profile.thresholds
        level = level_of(chosen)
        self.slider.blockSignals(True)
        self.slider.setValue(level)
        self.slider.blockSignals(False)
        self.reading.setText(LEVELS[level] if chosen == thresholds_at(level) else "Set in the file")
        for name, line in self.lines.items():
            line.setValue(getattr(chosen or Thresholds(), name))
        self._history.append(self._session.status.insight.scores)
        if self.isVisible():
            self._draw()

    def _draw(self) -> None:
        ticks = {tick for scores in self._history for tick in scores}
        peaks = {tick: max(scores.get(tick, 0.0) for scores in self._history) for tick in ticks}
        shown = sorted(sorted(sorted(ticks), key=peaks.__getitem__, reverse=True)[: len(self.curves)])
        times_s = [_SAMPLE_S * (index + 1 - len(self._history)) for index in range(len(self._history))]
        for index, (curve, entry) in enumerate(zip(self.curves, self.legend, strict=True)):
            tick = shown[index] if index < len(shown) else None
            curve.setVisible(tick is not None)
            entry.setText(f"{title_of(tick)} {self._history[-1].get(tick, 0.0):.2f}" if tick else "")
            if tick:
                curve.setData(times_s, [min(scores.get(tick, 0.0), 1.0) for scores in self._history])

    def _set_level(self, level: int) -> None:
        self._session.edit_profile(lambda profile: profile.changed(thresholds=thresholds_at(level)))

"""A plot that is only there to be looked at."""

from typing import Any

import pyqtgraph
from PySide6.QtCore import Qt


def still_plot(name: str) -> Any:
    plot = pyqtgraph.PlotWidget(background=None, enableMenu=False)
    plot.setAccessibleName(name)
    plot.setStyleSheet("background: transparent")
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    return plot

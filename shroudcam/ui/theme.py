"""Colours, icons and the style sheet, in a light and a dark version."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from string import Template
from typing import Literal

import qtawesome
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

type Tone = Literal["good", "calm", "warning", "danger", "neutral"]

# Fills that carry white text in either theme.
TONES: dict[Tone, str] = {
    "good": "#15805c",
    "calm": "#3d5fd0",
    "warning": "#a86200",
    "danger": "#cf2a2a",
    "neutral": "#667080",
}


@dataclass(frozen=True)
class Theme:
    page: str
    card: str
    line: str
    hover: str
    text: str
    faint: str
    accent: str
    accent_wash: str
    warning_wash: str
    danger_wash: str
    line_wash: str


LIGHT = Theme(
    page="#f3f5f7",
    card="#ffffff",
    line="#d8dde4",
    hover="#edf0f4",
    text="#1b222c",
    faint="#5d6877",
    accent="#15805c",
    accent_wash="#dff2ea",
    warning_wash="#fdf0d9",
    danger_wash="#fbdfdf",
    line_wash="#e6eaef",
)
DARK = Theme(
    page="#15181d",
    card="#20242b",
    line="#383f4a",
    hover="#2b313a",
    text="#e9edf2",
    faint="#9ba6b5",
    accent="#45c79a",
    accent_wash="#1d3a32",
    warning_wash="#3d3019",
    danger_wash="#4a2124",
    line_wash="#2b313a",
)


def apply_theme(app: QApplication, theme: Theme) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.page))
    for colour, roles in (
        (theme.card, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (theme.faint, (role.PlaceholderText,)),
        (theme.line, (role.Mid,)),
        (theme.accent, (role.Highlight, role.Accent, role.Link)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    app.setProperty("dark", theme is DARK)
    app.setPalette(palette)
    sheet = Template((files(__package__) / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(theme), **TONES))


def current_theme() -> Theme:
    app = QApplication.instance()
    return DARK if app is not None and app.property("dark") else LIGHT


@cache
def icon(name: str, colour: str) -> QIcon:
    """By its Material Design name."""
    return QIcon(qtawesome.icon(f"mdi6.{name}", color=colour))


@cache
def badge(name: str, tone: Tone) -> QIcon:
    """A white sign on a coloured disc, which reads on any panel."""
    layers = [{"color": TONES[tone], "scale_factor": 1.2}, {"color": "white", "scale_factor": 0.72}]
    return QIcon(qtawesome.icon("mdi6.circle", f"mdi6.{name}", options=layers))


def set_tone(widget: QWidget, tone: Tone) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        for each in (widget, *widget.findChildren(QWidget)):  # Qt does not restyle on a change of property
            each.style().unpolish(each)
            each.style().polish(each)

"""Draw a confusion matrix."""

import cv2
import numpy as np

from shroudcam.app.room_training.scores import Scores
from shroudcam.values import Image

_Colour = tuple[float, ...]  # blue first

_PAPER, _INK, _FAINT, _EMPTY = (255, 255, 255), (48, 38, 32), (130, 120, 112), (250, 247, 245)
_RIGHT, _WRONG = (150, 92, 18), (20, 70, 190)  # blue and orange, which the colour-blind tell apart
_CELL, _MARGIN, _GAP, _HEADING = 88, 48, 18, 104
_LABEL_SIZE, _WEIGHT = 22, 400
_FONT = cv2.FontFace("sans")  # Pillow's own font lacks most letters outside English


def draw_confusion(scores: Scores, title: str) -> Image:
    """Each cell is shaded by its share of its row, so that a small room counts as much as a large one."""
    subtitle = (
        f"{scores.counts.sum()} held-back photos, macro F1 {scores.macro_f1:.2f}, "
        f"accuracy {scores.accuracy:.0%}"
    )
    names = max(_width(room, _LABEL_SIZE) for room in (*scores.rooms, "True room"))
    left, top, side = _MARGIN + names + _GAP, _MARGIN + _HEADING + 30, _CELL * len(scores.rooms)
    width = max(left + side + _CELL, _MARGIN + _width(title, 32), _MARGIN + _width(subtitle, 22)) + _MARGIN
    sheet = np.full((top + side + _GAP + names + _MARGIN, width, 3), _PAPER, np.uint8)
    _write(sheet, title, _MARGIN, _MARGIN + 16, 32, _INK, align=0)
    _write(sheet, subtitle, _MARGIN, _MARGIN + 58, 22, _FAINT, align=0)
    _write(sheet, "True room", left - _GAP, top - 24, 20, _FAINT, align=1)
    _write(sheet, "Recognised as", left + side // 2, top - 24, 20, _FAINT)
    _write(sheet, "F1", left + side + _CELL // 2, top - 24, 20, _FAINT)
    below = np.full((side, names + _GAP, 3), _PAPER, np.uint8)  # written across, then turned
    for row, room in enumerate(scores.rooms):
        middle = row * _CELL + _CELL // 2
        _write(sheet, room, left - _GAP, top + middle, _LABEL_SIZE, _INK, align=1)
        _write(below, room, names, middle, _LABEL_SIZE, _INK, align=1)
        _write(sheet, f"{scores.f1[row]:.2f}", left + side + _CELL // 2, top + middle, _LABEL_SIZE, _INK)
        for column, count in enumerate(scores.counts[row]):
            cell = sheet[top + row * _CELL :, left + column * _CELL :][2 : _CELL - 2, 2 : _CELL - 2]
            _fill(cell, count, count / max(scores.photos[row], 1), _RIGHT if row == column else _WRONG)
    sheet[top + side :, left : left + side][: names + _GAP] = np.rot90(below)
    return sheet


def _fill(cell: Image, count: int, share: float, colour: _Colour) -> None:
    strength = share**0.75
    cell[:] = np.add(_EMPTY, np.subtract(colour, _EMPTY) * strength)
    if count:
        ink, middle = _PAPER if strength > 0.68 else _INK, len(cell) // 2
        _write(cell, str(count), middle, middle - 9, 26, ink)
        _write(cell, f"{share:.0%}", middle, middle + 19, 16, ink)


def _write(image: Image, text: str, x: int, y: int, size: int, colour: _Colour, align: float = 0.5) -> None:
    """`y` is the middle of the line, and `align` the share of the text that lies left of `x`."""
    origin = (round(x - align * _width(text, size)), round(y + 0.35 * size))
    cv2.putText(image, text, origin, colour, _FONT, size, _WEIGHT)


def _width(text: str, size: int) -> int:
    return int(cv2.getTextSize((0, 0), text, (0, 0), _FONT, size, _WEIGHT)[2])

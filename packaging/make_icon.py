"""Write the icon in the format that a file name asks for: `make_icon.py shroudcam.ico`."""

import sys
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SIDE = 512


def make_icon(target: Path) -> None:
    image = QImage(SIDE, SIDE, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(Path(__file__).with_name("shroudcam.svg"))).render(painter)
    Image.frombytes("RGBA", (SIDE, SIDE), bytes(image.constBits())).save(target)


if __name__ == "__main__":
    make_icon(Path(sys.argv[1]))

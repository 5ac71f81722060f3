"""Synthetic whiteboards, papers, badges, signs and codes, set into photos of rooms at 720p."""

import subprocess
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import zxingcpp
from numpy.random import Generator
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from shroudcam.values import Image, Size

FRAME = Size(1280, 720)
PRINT, HANDWRITING = ("DejaVu Sans", "Liberation Serif", "Liberation Sans:bold"), ("Breip", "DkgHandwriting")
WORDS = """account address August balance budget clinic contract deadline diagnosis dismissal Friday insurance
invoice launch lawyer merger mortgage Okafor overdue password patient payroll Petersen prescription private
revenue roadmap router salary secret settlement street supplier transfer visitor 4471 90210 2298 73105"""
CODES = "QRCode", "DataMatrix", "Aztec", "PDF417", "Code128", "EAN13"
SHARPER = 2  # sheets are drawn larger than they appear


class Scene(NamedTuple):
    image_bgr: Image
    words: frozenset[str]


@cache
def _font_file(name: str) -> str:
    found = subprocess.run(["fc-list", "-f", "%{file}\n", name], capture_output=True, text=True, check=True)
    if not found.stdout:
        raise SystemExit(f"Install the font {name}.")
    return min(found.stdout.splitlines(), key=lambda path: (len(path), path))


def written(
    random: Generator, size: Size, font_px: float, fonts: tuple[str, ...], spacing: float = 1.4
) -> Scene:
    paper, ink = int(random.integers(190, 250)), tuple(random.integers(0, 110, 3).tolist())
    sheet = Pillow.new("RGB", (size.width * SHARPER, size.height * SHARPER), (paper,) * 3)
    font = ImageFont.truetype(_font_file(random.choice(fonts)), font_px * SHARPER)
    draw, words = ImageDraw.Draw(sheet), set()
    for y in np.arange(0.3 * font.size, sheet.height - 1.3 * font.size, spacing * font.size):
        x = 0.3 * font.size + (spacing - 1.4) * random.uniform(0, 3) * font.size
        for word in random.permutation(WORDS.split()).tolist():
            if x + font.getlength(word) < sheet.width - 0.2 * font.size:
                draw.text((x, y), word, ink, font)
                words.add(word.lower())
                x += font.getlength(word + " ") + (spacing - 1.4) * random.uniform(0, 4) * font.size
    return Scene(np.asarray(sheet), frozenset(words))


def placed(random: Generator, room: Image, sheet: Scene, *, most_turn: float) -> Scene:
    """In perspective, unevenly lit, and with a webcam's blur and noise."""
    small = cv2.resize(sheet.image_bgr, None, fx=1 / SHARPER, fy=1 / SHARPER, interpolation=cv2.INTER_AREA)
    height, width = small.shape[:2]
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    turn = cv2.getRotationMatrix2D((0, 0), random.uniform(-most_turn, most_turn), 1)[:, :2]
    quad = (corners + random.normal(0, 0.03 * min(width, height), (4, 2))) @ turn.T
    quad += random.random(2) * (FRAME - np.ptp(quad, axis=0)) - quad.min(axis=0)
    lit = cv2.convertScaleAbs(small * np.linspace(*random.uniform(0.65, 1, 2), width)[:, None])
    move = cv2.getPerspectiveTransform(corners, quad.astype(np.float32))
    frame = cv2.warpPerspective(lit, move, FRAME, cv2.resize(room, FRAME), borderMode=cv2.BORDER_TRANSPARENT)
    noisy = cv2.GaussianBlur(frame, (0, 0), 0.5) + random.normal(0, 2, (*frame.shape[:2], 1))
    return Scene(noisy.clip(0, 255).astype(np.uint8), sheet.words)


def code(random: Generator, room: Image, kind: str) -> Scene:
    payload = "".join(map(str, random.integers(10, size=12)))
    symbol = zxingcpp.create_barcode(payload, getattr(zxingcpp.BarcodeFormat, kind))
    drawn = np.asarray(symbol.to_image(scale=SHARPER * int(random.integers(2, 6))))
    sheet = cv2.cvtColor(np.pad(drawn, 24, constant_values=255), cv2.COLOR_GRAY2BGR)
    return placed(random, room, Scene(sheet, frozenset({symbol.text})), most_turn=random.choice([10, 90]))


def _board(random: Generator, room: Image) -> Scene:
    sheet = written(random, Size(620, 380), random.uniform(20, 48), HANDWRITING, spacing=2.2)
    return placed(random, room, sheet, most_turn=8)


def _paper(random: Generator, room: Image) -> Scene:
    return placed(random, room, written(random, Size(240, 200), random.uniform(10, 20), PRINT), most_turn=12)


def _badge(random: Generator, room: Image) -> Scene:
    return placed(random, room, written(random, Size(110, 56), random.uniform(11, 18), PRINT), most_turn=20)


def _slanted(random: Generator, room: Image) -> Scene:
    sheet = written(random, Size(320, 170), random.uniform(16, 36), PRINT + HANDWRITING)
    return placed(random, room, sheet, most_turn=90)


def _huge(random: Generator, room: Image) -> Scene:
    font_px = random.uniform(120, 380)
    sheet = written(random, Size(1150, round(1.7 * font_px)), font_px, PRINT + HANDWRITING)
    return placed(random, room, sheet, most_turn=4)


KINDS: dict[str, Callable[[Generator, Image], Scene]] = {
    "whiteboards": _board,
    "papers": _paper,
    "badges": _badge,
    "slanted": _slanted,
    "huge": _huge,
}

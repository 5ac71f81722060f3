"""The demo's room and actors, made from the public-domain and CC0 photos that scikit-image ships.

Coordinates are pixels of `STAGE`, or of the photo being cut. Colours are blue first.
"""

from collections.abc import Sequence
from importlib.resources import files

import cv2
import numpy as np
from numpy.typing import NDArray

from shroudcam.values import Image, Mask, Size

STAGE = Size(1280, 720)
CAT_XYXY = (84, 106, 324, 276)
CUP_XY = (176, 506)

type Sprite = NDArray[np.uint8]  # height × width × 4: blue, green, red, opacity
_Colour = tuple[int, int, int]
_Rectangle = tuple[int, int, int, int]

# fmt: off
_ASTRONAUT_OUTLINE = (
    (26, 343), (31, 324), (35, 308), (42, 298), (42, 288), (50, 271), (59, 257), (68, 245), (82, 234),
    (98, 222), (112, 208), (114, 196), (116, 187), (123, 183), (128, 170), (140, 159), (154, 152),
    (168, 149), (185, 149), (183, 133), (176, 128), (171, 118), (163, 110), (156, 100), (154, 84),
    (155, 68), (160, 56), (172, 45), (189, 36), (197, 27), (212, 20), (232, 17), (248, 19), (260, 27),
    (274, 36), (287, 50), (296, 66), (301, 84), (299, 98), (294, 112), (285, 123), (278, 129), (273, 135),
    (266, 137), (261, 150), (256, 162), (254, 174), (268, 182), (283, 196), (295, 212), (303, 229),
    (305, 236), (320, 244), (331, 256), (343, 268), (348, 284), (354, 302), (359, 322), (361, 343),
)
_ASTRONAUT_FACE = (
    (171, 118), (180, 112), (183, 92), (189, 74), (205, 82), (235, 84), (262, 88), (269, 104), (270, 124),
    (279, 128), (274, 140), (258, 192), (184, 192), (178, 134),
)
# fmt: on


def draw_presenter() -> Sprite:
    return _cut_astronaut(_photo("astronaut"), scale=1.75)


def draw_bystander() -> Sprite:
    """The only person to hand, mirrored, with a blue suit and dark hair."""
    hsv = cv2.cvtColor(_photo("astronaut"), cv2.COLOR_BGR2HSV)
    hsv[195:, :, 0] = 104
    hsv[195:, :, 1] = hsv[195:, :, 1] * 0.8
    hair = np.zeros(hsv.shape[:2], np.float32)
    hair[:145] = 1
    cv2.fillPoly(hair, [np.array(_ASTRONAUT_FACE)], 0)
    hsv[..., 2] = hsv[..., 2] * (1 - 0.62 * cv2.GaussianBlur(hair, (0, 0), 2))
    return _cut_astronaut(cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR), scale=0.86)[:, ::-1].copy()


def draw_cup() -> Sprite:
    """The photo looks straight down into its cup, so only the rim is kept and the sides are drawn."""
    sprite = np.zeros((480, 560, 4), np.uint8)
    cv2.ellipse(sprite, (410, 250), (112, 108), 0, 0, 360, (30, 40, 168, 255), 50, cv2.LINE_AA)
    cv2.ellipse(sprite, (410, 250), (120, 116), 0, -75, -15, (120, 130, 225, 255), 9, cv2.LINE_AA)
    body = np.zeros(sprite.shape[:2], np.uint8)
    cv2.fillPoly(body, [np.array([(4, 84), (416, 84), (396, 404), (24, 404)])], 255)
    cv2.ellipse(body, (210, 404), (186, 70), 0, 0, 360, 255, -1)
    across = np.linspace(0, 560 / 420, 560)[:, None]
    glaze = np.array([34, 48, 200]) * (1 - 1.3 * (across - 0.42) ** 2).clip(0.5)
    shine = 120 * np.exp(-(((across - 0.24) / 0.05) ** 2))
    _paint(sprite[..., :3], body, (glaze + shine).clip(0, 255))
    rim = np.zeros_like(body)
    cv2.ellipse(rim, (210, 84), (206, 78), 0, 0, 360, 255, -1)
    _paint(sprite[:168, :420, :3], rim[:168, :420], cv2.resize(_photo("coffee")[18:208, 173:409], (420, 168)))
    sprite[..., 3] |= body | rim
    return np.asarray(cv2.resize(sprite, (140, 120), interpolation=cv2.INTER_AREA), np.uint8)


def draw_room() -> tuple[Image, Mask]:
    """The room without its actors, and where its sofa stands in front of whoever walks in."""
    room = np.full((STAGE.height, STAGE.width, 3), (196, 208, 200), np.uint8)
    _draw_window(room)
    _draw_shelf(room)
    x0, y0, x1, y1 = CAT_XYXY
    _block(room, (x0 - 26, y0 - 26, x1 + 26, y1 + 26), (58, 78, 104), shadow=8)
    _block(room, (x0 - 17, y0 - 17, x1 + 17, y1 + 17), (238, 244, 246))
    room[y0:y1, x0:x1] = cv2.resize(
        _photo("chelsea")[:, :424], (x1 - x0, y1 - y0), interpolation=cv2.INTER_AREA
    )
    sofa = _draw_sofa(room)
    _draw_desk(room)
    rows, columns = np.ogrid[: STAGE.height, : STAGE.width]
    light = 1.08 - 0.26 * (np.hypot(columns - 820, rows - 220) / 900) ** 1.6
    grain = np.random.default_rng(0).normal(0, 1.2, light.shape)
    lit = room * light[..., None].astype(np.float32) + grain[..., None].astype(np.float32)
    return cv2.GaussianBlur(lit.clip(0, 255).astype(np.uint8), (0, 0), 0.7), sofa


def _draw_window(room: Image) -> None:
    _block(room, (900, 56, 1190, 404), (236, 240, 240), shadow=6)
    view = np.linspace((238, 196, 140), (240, 232, 220), 316)[:, None].repeat(258, axis=1).astype(np.uint8)
    random = np.random.default_rng(3)
    for x, y, radius, shade in random.integers((0, 230, 14, 0), (258, 330, 36, 50), (70, 4)).tolist():
        cv2.circle(view, (x, y), radius, (104 + shade, 150 + shade, 116 + shade), -1)
    room[72:388, 916:1174] = cv2.GaussianBlur(view, (0, 0), 4)
    for bar in ((1040, 70, 1050, 390), (914, 196, 1176, 205), (884, 398, 1206, 414)):
        _block(room, bar, (236, 240, 240), shadow=2)
    folds = np.array([184, 208, 222]) + 13 * np.sin(np.arange(STAGE.width) / 3.6)[:, None]
    for curtain in ((856, 34, 928, 540), (1164, 34, 1236, 540)):
        _paint(room, _shadowed(room, _rounded(curtain, 3), 6), folds)
    _block(room, (836, 28, 1256, 36), (52, 58, 66), radius=4, shadow=3)


def _draw_shelf(room: Image) -> None:
    spines = ((120, 84, 46), (84, 150, 206), (214, 226, 232), (96, 112, 66), (78, 92, 176), (92, 74, 62))
    x = 66
    for spine, width, height in zip(spines, (22, 16, 25, 18, 21, 15), (86, 76, 92, 80, 72, 84), strict=True):
        _block(room, (x, 430 - height, x + width, 430), spine, radius=2, shadow=2)
        for band in (442 - height, 414):
            cv2.line(room, (x + 3, band), (x + width - 3, band), (170, 196, 208), 2)
        x += width + 1
    random = np.random.default_rng(1)
    for angle, reach, shade in random.integers((-165, 22, 0), (-15, 62, 45), (36, 3)).tolist():
        tip = (round(292 + reach * np.cos(np.radians(angle))), round(388 + reach * np.sin(np.radians(angle))))
        cv2.line(room, (292, 394), tip, (50, 88, 54), 1, cv2.LINE_AA)
        cv2.ellipse(room, tip, (13, 6), angle, 0, 360, (48 + shade, 98 + shade, 52 + shade), -1, cv2.LINE_AA)
    _paint(
        room, _shadowed(room, _polygon([(268, 392), (316, 392), (309, 430), (275, 430)]), 3), (226, 234, 238)
    )
    _block(room, (44, 430, 360, 443), (98, 142, 184), radius=2, shadow=7)


def _draw_sofa(room: Image) -> Mask:
    # Plump and coloured, since the detector takes a flat grey one for a laptop.
    sofa = np.zeros(room.shape[:2], np.uint8)
    for cushion, radius, cloth in (
        ((740, 528, 1340, 760), 30, (84, 104, 62)),
        ((756, 500, 940, 690), 44, (112, 138, 84)),
        ((934, 496, 1112, 690), 44, (112, 138, 84)),
        ((1106, 500, 1300, 690), 44, (112, 138, 84)),
        ((740, 670, 1010, 780), 34, (126, 152, 96)),
        ((1004, 670, 1260, 780), 34, (126, 152, 96)),
        ((1212, 596, 1330, 790), 48, (104, 130, 78)),
    ):
        sofa |= _stuff(room, _rounded(cushion, radius), cloth)
    pillow = _polygon([(1074, 574), (1136, 574), (1200, 556), (1204, 620), (1222, 682), (1090, 694)])
    rounded = (cv2.GaussianBlur(pillow, (0, 0), 6) - 70.0) * 10
    _stuff(room, rounded.clip(0, 255).astype(np.uint8), (84, 172, 220))
    return sofa


def _stuff(room: Image, shape: Mask, cloth: _Colour) -> Mask:
    shading = 0.5 + 0.54 * cv2.stackBlur(shape, (91, 91))[..., None] / np.float32(255)
    _paint(room, _shadowed(room, shape, 6), shading * np.array(cloth, np.float32))
    return shape


def _draw_desk(room: Image) -> None:
    fibres = np.random.default_rng(2).normal(0, 5, (240, 6, 1)).astype(np.float32)
    wood = cv2.resize(fibres, STAGE, interpolation=cv2.INTER_CUBIC)[..., None] + np.array([112, 156, 198])
    _paint(room, _shadowed(room, _polygon([(0, 574), (520, 574), (520, 720), (0, 720)]), 8), wood)
    cv2.line(room, (0, 574), (520, 574), (84, 120, 158), 2)
    foot = np.zeros(room.shape[:2], np.uint8)
    cv2.ellipse(foot, (CUP_XY[0] + 44, CUP_XY[1] + 102), (56, 15), 0, 0, 360, 255, -1)
    _shadowed(room, foot, 5)


def _photo(name: str) -> Image:
    encoded = (files("skimage") / "data" / f"{name}.png").read_bytes()
    return np.asarray(cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR))


def _cut_astronaut(photo: Image, scale: float) -> Sprite:
    large = cv2.resize(photo[:342, :370], None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    opacity = np.zeros(large.shape[:2], np.uint8)
    cv2.fillPoly(opacity, [(np.array(_ASTRONAUT_OUTLINE) * scale).round().astype(np.int32)], 255)
    # Rounds the polygon's corners and pulls its edge in, off the photo's own background.
    soft = (cv2.GaussianBlur(opacity, (0, 0), 1.6 * scale) - 140.0) * 3.2
    return np.dstack([large, soft.clip(0, 255).astype(np.uint8)])


def _polygon(points: Sequence[tuple[int, int]]) -> Mask:
    return cv2.fillPoly(np.zeros(STAGE[::-1], np.uint8), [np.array(points)], 255, cv2.LINE_AA)


def _rounded(rectangle: _Rectangle, radius: int) -> Mask:
    x0, y0, x1, y1 = np.add(rectangle, (radius, radius, -radius, -radius)).tolist()
    corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    return cv2.polylines(_polygon(corners), [np.array(corners)], True, 255, max(2 * radius, 1), cv2.LINE_AA)


def _block(room: Image, rectangle: _Rectangle, colour: _Colour, *, radius: int = 0, shadow: int = 0) -> None:
    shape = _rounded(rectangle, radius)
    _paint(room, _shadowed(room, shape, shadow) if shadow else shape, colour)


def _shadowed(room: Image, shape: Mask, depth: int) -> Mask:
    """Casts the shape's shadow, away from the window, and hands the shape back."""
    moved = cv2.warpAffine(shape, np.array([[1, 0, -depth / 2], [0, 1, depth]]), STAGE)
    _paint(room, cv2.stackBlur(moved, (4 * depth + 1, 4 * depth + 1)) // 3, (20, 24, 28))
    return shape


def _paint(image: Image, opacity: Mask, colour: _Colour | Image) -> None:
    x, y, width, height = cv2.boundingRect(opacity)
    area = np.s_[y : y + height, x : x + width]
    share = opacity[area][..., None] / np.float32(255)
    image[area] = image[area] * (1 - share) + np.broadcast_to(colour, image.shape)[area] * share + 0.5

"""Put ink on skin and cloth, darken skin, and make a photo look as if a webcam took it."""

import math
import string
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from shroudcam.filters.grid import above, as_mask, close
from shroudcam.models.runtime import Array
from shroudcam.values import Image, Mask, size_of

SIDE = 160  # of a design, which is the share of each colour that the ink lets through


def design(random: Generator, tattoos: Sequence[Image]) -> Array:
    """Mostly lifted from a real tattoo. Real ones here are large and dense, so words and signs are added."""
    if random.random() < 0.65:
        return _lifted(random, tattoos[random.integers(len(tattoos))])
    strokes = _lettering(random) if random.random() < 0.55 else _sign(random)
    ink_bgr = np.array([0.3, 0.25, 0.2]) * random.uniform(0.4, 1.7) + random.uniform(0, 0.08, 3)
    return (1 - cv2.GaussianBlur(strokes, (0, 0), 0.8)[..., None] / 255 * (1 - ink_bgr)).astype(np.float32)


def _lifted(random: Generator, tattoo: Image) -> Array:
    picture = cv2.resize(tattoo, (round(SIDE * random.uniform(0.6, 1)), SIDE), interpolation=cv2.INTER_AREA)
    pixels = picture.reshape(-1, 3).astype(np.float32)
    lightness = pixels @ (-0.3, 0.3, 1)  # bare skin is the lightest and warmest thing there
    skin = pixels[lightness >= np.percentile(lightness, 75)].mean(axis=0)
    through = np.minimum(picture / (skin + 1), 1)
    down, across = np.ogrid[-1 : 1 : SIDE * 1j, -1 : 1 : picture.shape[1] * 1j]
    # The edge follows the drawing, so that no tell-tale oval is left.
    darkness = cv2.GaussianBlur(1 - through.mean(axis=2), (0, 0), 2)
    kept = np.clip((darkness - 0.1 - (down**2 + across**2) ** 2 * 0.8) * 8, 0, 1)
    return (1 - (1 - through) * kept[..., None]).astype(np.float32)


def _lettering(random: Generator) -> Mask:
    letters = list(random.choice([string.ascii_lowercase, string.ascii_uppercase, "IVXMC.0123456789"]))
    font = cv2.FontFace(random.choice(["sans", "italic"]))
    lines = random.integers(1, 4)
    strokes = np.zeros((44 * lines + 12, 2 * SIDE), np.uint8)
    for line in range(lines):
        word = "".join(random.choice(letters, random.integers(3, 11)))
        cv2.putText(strokes, word, (6, 40 + 44 * line), 255, font, 40, int(random.integers(300, 800)))
    x, _, width, _ = cv2.boundingRect(strokes)
    return strokes[:, : x + width + 6]


def _sign(random: Generator) -> Mask:
    strokes = np.zeros((SIDE, SIDE), np.uint8)
    turn = np.linspace(0, 2 * np.pi, random.choice([6, 11, 120]))
    for _ in range(random.integers(1, 4)):
        radius = random.uniform(20, 50) * (1 + random.uniform(0, 0.5) * np.cos(random.integers(2, 8) * turn))
        points = np.column_stack([np.sin(turn), np.cos(turn)]) * radius[:, None] + SIDE / 2
        cv2.polylines(strokes, [points.astype(np.int32)], True, 255, int(random.integers(3, 10)), cv2.LINE_AA)
    return strokes


def inked(random: Generator, image: Image, surface: Mask, ink: Array) -> tuple[Image, Mask]:
    """The design somewhere on the surface, sized to fit it, and the place that it takes."""
    depth = cv2.distanceTransform(cv2.copyMakeBorder(surface, 1, 1, 1, 1, 0), cv2.DIST_L2, 3)[1:-1, 1:-1]
    if depth.max() < 6:
        return image, np.zeros_like(surface)
    y, x = random.choice(np.argwhere(depth >= 0.6 * depth.max()))
    scale = depth[y, x] * random.uniform(2, 6.5) / max(ink.shape[:2])
    ink = cv2.GaussianBlur(ink, (0, 0), max(0.4 / scale, 0.3))
    centre = ink.shape[1] / 2, ink.shape[0] / 2
    move = cv2.getRotationMatrix2D(centre, random.uniform(0, 360), scale)
    move[:, 2] += np.subtract((x, y), centre)
    taken = cv2.warpAffine(1 - ink, move, size_of(image)) * random.uniform(0.75, 1)
    taken *= cv2.blur(surface, (3, 3))[..., None] / np.float32(255)
    place = close(as_mask(taken.max(axis=2) > 0.18), math.ceil(depth[y, x] / 3))
    return cv2.convertScaleAbs(image * (1 - taken)), place & above(surface, 0)


def darkened(image: Image, skin: Mask, melanin: float) -> Image:
    """Melanin lies over the ink and takes blue first. At 1, pale skin turns deep brown."""
    through = np.array([0.27, 0.3, 0.39], np.float32) ** melanin
    return cv2.convertScaleAbs(
        image * (1 - cv2.blur(skin, (5, 5))[..., None] / np.float32(255) * (1 - through))
    )


def as_webcam(random: Generator, image: Image) -> Image:
    levels = (np.arange(256)[:, None] / 255) ** random.uniform(0.7, 1.3) * random.uniform(0.92, 1.08, 3)
    levels = levels * random.uniform(170, 270) + random.uniform(0, 25)
    image = cv2.LUT(image, levels.clip(0, 255).astype(np.uint8)[None])
    image = cv2.GaussianBlur(image, (0, 0), random.uniform(0.3, 1.2))
    noise = random.standard_normal((*image.shape[:2], 1), np.float32) * random.uniform(0, 5)
    quality = cv2.IMWRITE_JPEG_QUALITY, int(random.integers(45, 95))
    packed = cv2.imencode(".jpg", (image + noise).clip(0, 255).astype(np.uint8), quality)[1]
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))

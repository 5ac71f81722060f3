"""Generate augmented examples of people's heads from video clips and portraits."""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from shroudcam.filters.grid import above, box_of
from shroudcam.values import WHOLE_FRAME, Box, Image, Instance, Mask, size_of


def read_frames(video: Path, frame_count: int) -> Iterator[Image]:
    """Yield `frame_count` evenly spaced frames."""
    with av.open(str(video)) as container:
        total_count = sum(packet.size > 0 for packet in container.demux(video=0))
    indices = set(np.linspace(0, total_count - 1, frame_count).round().astype(int).tolist())
    with av.open(str(video)) as container:
        for index, frame in enumerate(container.decode(video=0)):
            if index in indices:
                yield frame.to_ndarray(format="bgr24")


def create_person(mask: Mask) -> Instance:
    return Instance({"person": 0.99}, box_of(above(mask, 127)), mask, WHOLE_FRAME)


def change_light(image: Image, face: Box, random: np.random.Generator) -> Image:
    """Apply a random exposure, white balance, gamma and side light, and add sensor noise."""
    width, height = size_of(image)
    angle = random.uniform(0, 2 * np.pi)
    x = (np.linspace(0, 1, width, dtype=np.float32) - (face.x0 + face.x1) / 2) / face.width
    y = (np.linspace(0, 1, height, dtype=np.float32) - (face.y0 + face.y1) / 2) / face.height
    side_light = 1 + random.uniform(0, 0.4) * np.tanh(2 * (x * np.cos(angle) + y[:, None] * np.sin(angle)))
    warmth, tint = random.uniform(-0.25, 0.25), random.uniform(-0.08, 0.08)
    gains = np.exp(random.uniform(np.log(0.4), np.log(1.5)) + np.array([-warmth, tint, warmth]))
    levels = 255 * np.linspace(0, 1, 256)[:, None] ** np.exp(random.uniform(-0.25, 0.25)) * gains
    lit = cv2.LUT(image, levels[None].astype(np.float32)) * side_light[..., None].astype(np.float32)
    lit += random.standard_normal((height, width, 1), np.float32) * random.uniform(0, 3)
    return lit.clip(0, 255).astype(np.uint8)


def cover_face(image: Image, face: Box, random: np.random.Generator) -> Image:
    """Draw a skin-coloured ellipse, as a hand would be, over part of the lower face."""
    width, height = size_of(image)
    side = face.width * width
    centre = (
        (face.x0 + random.uniform(0.1, 0.9) * face.width) * width,
        (face.y0 + random.uniform(0.8, 1.1) * face.height) * height,
    )
    axes = side * random.uniform(0.4, 0.7), side * random.uniform(0.7, 1.1)
    colour = face.cut_from(image).mean(axis=(0, 1)) * random.uniform(0.8, 1.25)
    return cv2.ellipse(image.copy(), (centre, axes, random.uniform(-50, 50)), colour.tolist(), cv2.FILLED)


def augment_person(
    image: Image, mask: Mask, face: Box, random: np.random.Generator
) -> tuple[Image, Instance, Box]:
    """Change the background, light, roll and resolution, and add the errors of the mask and face box."""
    size = size_of(image)
    side_px = face.width * size.width
    # Each person has one room in the data, so the background must not predict the identity.
    colours = random.uniform(30, 230) + random.normal(0, 35, (9, 16, 1)) + random.normal(0, 15, 3)
    background = cv2.resize(colours.clip(0, 255).astype(np.uint8), size)
    alpha = mask.astype(np.float32) / 255
    image = cv2.blendLinear(image, background, alpha, 1 - alpha)
    if random.random() < 0.15:
        image = cover_face(image, face, random)
    centre = (face.x0 + face.x1) / 2 * size.width, (face.y0 + face.y1) / 2 * size.height
    rotation = cv2.getRotationMatrix2D(centre, random.normal(0, 7), 1)
    image, mask = (
        cv2.warpAffine(part, rotation, size, borderMode=cv2.BORDER_REPLICATE) for part in (image, mask)
    )
    if random.random() < 0.4 and (scale := random.uniform(28, 70) / side_px) < 1:
        image = cv2.resize(cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), size)
    kernel_px = max(round(side_px * random.uniform(0.05, 0.3)), 1)
    mask = above(cv2.blur(mask, (kernel_px, kernel_px)), int(random.integers(40, 190)))
    jitter = random.normal(0, 0.025, 4) * (face.width, face.height, face.width, face.height)
    return change_light(image, face, random), create_person(mask), Box(*(face + jitter).tolist())

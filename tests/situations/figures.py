"""A presenter made of flat-coloured shapes, as the gate would hand them over."""

from dataclasses import dataclass
from types import SimpleNamespace

import cv2
import numpy as np

# From very light to very dark, blue first.
SKIN_TONES = [(205, 220, 245), (160, 190, 230), (115, 150, 200), (80, 115, 160), (52, 72, 105), (36, 44, 62)]
WHITE, NAVY, BLACK, RED = (215, 215, 215), (90, 45, 25), (30, 30, 30), (40, 30, 190)


@dataclass
class Figure:
    skin_bgr: tuple = SKIN_TONES[2]
    top_bgr: tuple = NAVY
    x: int = 128
    y: int = 15
    uncovered: float = 0.0  # the share of the torso that has the colour of the face, from below
    is_sleeveless: bool = False
    hands: tuple = ()  # where each is, from the top of the head
    light: tuple = (1.0, 1.0, 1.0)
    is_there: bool = True
    scale: float = 1.0  # of the width; a narrow figure stands far enough away to show its legs

    def view(self):
        image, body = np.full((144, 256, 3), 120, np.uint8), np.zeros((144, 256), np.uint8)
        if self.is_there:
            self._paint(image, body)
        transform = np.float32([[self.scale, 0, self.x * (1 - self.scale)], [0, 1, 0]])
        options = {"flags": cv2.INTER_NEAREST, "borderMode": cv2.BORDER_REPLICATE}
        image, body = (cv2.warpAffine(x, transform, (256, 144), **options) for x in (image, body))
        shading = np.linspace(0.8, 1.1, 256)[:, None] * self.light
        noise = np.random.default_rng(0).integers(-2, 3, (8, 8, 3))
        image = (image * shading + np.tile(noise, (18, 32, 1))).clip(0, 255).astype(np.uint8)
        scene, outline = SimpleNamespace(is_lost=False), SimpleNamespace(body=body)
        return {"small": image, "exposure": 1.0, "scene": scene, "outline": outline}

    def _paint(self, image, body):
        x, y = self.x, self.y
        for canvas, skin, top in ((image, self.skin_bgr, self.top_bgr), (body, 255, 255)):
            cv2.rectangle(canvas, (x - 48, y + 58), (x + 48, 144), skin, -1)
            half, hem = 30 if self.is_sleeveless else 48, 144 - round(self.uncovered * (86 - y))
            if self.uncovered < 1:
                cv2.rectangle(
                    canvas, (x - half, y + (72 if self.is_sleeveless else 58)), (x + half, hem), top, -1
                )
            cv2.ellipse(canvas, (x, y + 30), (21, 30), 0, 0, 360, skin, -1)
            for across, down in self.hands:
                cv2.ellipse(canvas, (x + across, y + down), (14, 20), 0, 0, 360, skin, -1)
        cv2.ellipse(image, (x, y + 22), (20, 22), 0, 200, 340, (20, 20, 22), -1)

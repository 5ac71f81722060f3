"""Recordings of the demo scene, and how much of an actor a filtered copy still shows."""

from fractions import Fraction

import av
import cv2
import numpy as np

from shroudcam.app.demo_scene import DemoScene
from shroudcam.values import Size

SCENE = DemoScene(Size(640, 360))
FPS = 10
ALONE_S, TOGETHER_S = 1.0, 7.0


def record(path, images, fps=FPS):
    with av.open(str(path), "w") as container:
        height, width = images[0].shape[:2]
        stream = container.add_mux_stream("mjpeg", fps, width=width, height=height)
        for index, image in enumerate(images):
            packet = av.Packet(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 97])[1].tobytes())
            packet.stream, packet.time_base = stream, Fraction(1, fps)
            packet.pts = packet.dts = index
            packet.duration = 1
            container.mux(packet)
    return path


def times(start_s, end_s, fps=FPS):
    return [start_s + index / fps for index in range(round((end_s - start_s) * fps))]


def shown(output, original, mask):
    """The share of the mask's detail that is still there; None if it has next to none."""
    before, after = (cv2.cvtColor(x, cv2.COLOR_BGR2GRAY).astype(np.float32) for x in (original, output))
    spread = np.sqrt(np.maximum(cv2.blur(before**2, (5, 5)) - cv2.blur(before, (5, 5)) ** 2, 0))
    detail = (cv2.erode(mask, np.ones((5, 5), np.uint8)) > 200) & (spread > 8)
    if detail.sum() < 20:
        return None
    return float((cv2.blur(np.abs(after - before), (5, 5))[detail] < 3).mean())


def actor_shown(output, actor, time_s):
    return shown(output, SCENE.frame_at(time_s), SCENE.mask_at(actor, time_s))

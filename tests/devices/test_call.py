"""The whole live filter between a real webcam and a real reader, with colours in place of the models."""

from contextlib import ExitStack

import cv2
import numpy as np
import pytest

from shroudcam.app.engine import Engine
from shroudcam.app.perception import Perception
from shroudcam.app.slate import slate
from shroudcam.filters.rules import Rules
from shroudcam.media.camera import Camera
from shroudcam.media.virtual_camera import VirtualCamera
from shroudcam.values import Box, Instance
from tests.devices.rig import FPS, SIZE, Viewer, near, wait_for

pytestmark = pytest.mark.devices


def red(image):
    return cv2.inRange(image, (0, 0, 170), (50, 50, 255))


class RedIsACup:
    def segment(self, image_bgr, *, pixels, masks_for=None):
        mask = red(image_bgr)
        if not mask.any():
            return []
        x, y, width, height = cv2.boundingRect(mask)
        box = Box(*np.divide((x, y, x + width, y + height), mask.shape[::-1] * 2).tolist())
        return [Instance({"cup": 0.99}, box, mask, Box(0, 0, 1, 1))]


def nobody(image):
    return np.zeros(image.shape[:2], np.uint8)


def shows_the_room(image):
    return near(image[150, 100], (191, 191, 0), tolerance=15)  # vivid's cyan bar


def shows_the_slate(image):
    return near(image, slate(SIZE), tolerance=4)


def test_the_secret_never_arrives_through_start_unplugging_and_exit(webcam, loopback):
    engine = Engine(
        open_source=lambda: Camera(None, size=SIZE, fps=FPS),
        open_sink=VirtualCamera,
        perception=Perception(matte=lambda: nobody, segmenter=RedIsACup, rooms=lambda: None),
        rules=Rules(everywhere=frozenset({"cup"})),
        size=SIZE,
    )
    webcam.unplug()  # so that the reader is there before the first picture
    with ExitStack() as stack:
        engine.start()
        stack.callback(engine.stop)
        stack.callback(lambda: print(engine.status.problem, engine.stats.report()))  # shown if it fails
        wait_for(lambda: engine.status.output_name, "the virtual camera")
        viewer = stack.enter_context(Viewer.of(loopback))
        assert shows_the_slate(viewer.next())
        for _ in range(2):
            webcam.plug()
            viewer.until(shows_the_room)
            assert red(engine.status.source_bgr).any(), "the camera sees it"
            webcam.unplug()
            viewer.until(shows_the_slate)
        webcam.plug()
        viewer.until(shows_the_room)
        engine.stop()
        viewer.until(shows_the_slate)
        with Viewer.of(loopback) as newcomer:
            assert shows_the_slate(newcomer.next())
    assert not any(red(image).any() for image in viewer.seen)

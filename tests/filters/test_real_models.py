import cv2
import numpy as np

from shroudcam.app.demo_scene import DemoScene
from shroudcam.app.perception import Perception
from shroudcam.filters.pipeline import Pipeline
from shroudcam.filters.rules import Rules
from shroudcam.models.store import ModelStore
from shroudcam.values import Frame

CHECK_FRAMES = 12


def shown(output, source, mask):
    grey = cv2.cvtColor(source, cv2.COLOR_BGR2GRAY)
    detail = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > 30
    places = detail & (cv2.erode(mask, np.ones((9, 9), np.uint8)) > 250)
    same = cv2.blur(cv2.absdiff(output, source).max(axis=2), (5, 5)) <= 5
    return same[places].mean() if places.sum() > 300 else 0


def test_the_demo_scene_leaks_in_no_frame_and_keeps_the_presenter_and_the_cat():
    scene, perception = DemoScene(), Perception.from_store(ModelStore())
    pipeline, pending, kept = Pipeline(Rules(scene.ticks), perception.matte()), None, []
    for index in range(270):
        time_s = index / scene.fps
        source = scene.frame_at(time_s)
        if pending and index % CHECK_FRAMES == 0:
            pending = pipeline.accept(pending)
        output = pipeline.process(Frame(source, time_s))
        if index % CHECK_FRAMES == 0 and (request := pipeline.next_check()):
            pending = perception.examine(request)
        if output is not None:
            for secret in ("cup", "bystander"):
                assert shown(output, source, scene.mask_at(secret, time_s)) < 0.05, (secret, index)
        if index >= 60 and index % 10 == 0:
            kept.append(
                [shown(output, source, scene.mask_at(actor, time_s)) for actor in ("presenter", "cat")]
            )
    presenter, cat = np.transpose(kept)
    assert presenter.mean() > 0.9
    assert cat[0] > 0.9

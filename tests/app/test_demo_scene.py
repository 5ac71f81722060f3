from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from shroudcam.app import demo_source
from shroudcam.app.demo_scene import ACTORS, DemoScene
from shroudcam.app.demo_source import DemoSource
from shroudcam.models.detr import DetrSegmenter
from shroudcam.models.matte import SelfieMatte
from shroudcam.models.store import ModelStore
from shroudcam.values import Size


@pytest.fixture(scope="module")
def scene():
    return DemoScene()


def test_the_scene_repeats_without_a_seam(scene):
    def step(time_s):
        return cv2.absdiff(scene.frame_at(time_s), scene.frame_at(time_s - 1 / scene.fps)).mean()

    assert np.array_equal(scene.frame_at(5), DemoScene().frame_at(5 + scene.duration_s))
    assert 0 < step(scene.duration_s) < 1.5 * step(1 / scene.fps)


@pytest.mark.parametrize(
    ("time_s", "present"), [(0, False), (3.9, False), (4.5, True), (8, True), (11.8, False)]
)
def test_the_bystander_comes_and_goes(scene, time_s, present):
    assert (scene.box_at("bystander", time_s) is not None) == present


def test_only_the_people_move_and_the_masks_say_where(scene):
    people = sum(scene.mask_at(actor, t).astype(int) for actor in ("presenter", "bystander") for t in (1, 7))
    changed = (scene.frame_at(1) != scene.frame_at(7)).any(axis=2)
    assert not changed[people == 0].any()
    assert changed[scene.mask_at("bystander", 7) == 255].mean() > 0.99


def test_another_size_shows_the_same_scene(scene):
    small = DemoScene(Size(640, 360))
    assert small.frame_at(7).shape == (360, 640, 3)
    for actor in ACTORS:
        assert small.box_at(actor, 7) == pytest.approx(scene.box_at(actor, 7), abs=0.01)


def test_the_real_detector_recognises_every_actor(scene):
    found = DetrSegmenter(ModelStore()).segment(scene.frame_at(7), pixels=640 * 352, masks_for=())
    for actor, label in zip(ACTORS, ("cat", "cup", "person", "person"), strict=True):
        truth = scene.box_at(actor, 7)
        sure = [item.box for item in found if item.label == label and item.score > 0.9]
        assert any(box == pytest.approx(truth, abs=0.05) for box in sure), actor


def test_the_real_matte_finds_the_presenter(scene):
    matte, truth = SelfieMatte(ModelStore())(scene.frame_at(1)) > 127, scene.mask_at("presenter", 1) > 127
    assert (matte & truth).sum() / (matte | truth).sum() > 0.9


def test_the_source_keeps_time_like_a_camera(scene, monkeypatch):
    clock = [100.0]
    fake = SimpleNamespace(perf_counter=lambda: clock[0], sleep=lambda s: clock.insert(0, clock[0] + s))
    monkeypatch.setattr(demo_source, "time", fake)
    source = DemoSource(scene)
    assert source.read(1).frame.time_s == 0
    assert source.read(0.001) is None
    assert source.read(1).frame.time_s == pytest.approx(clock[0] - 100) == 1 / scene.fps
    fake.sleep(20.01)
    late = source.read(1)
    assert (late.dropped, late.frame.time_s) == (599, 601 / scene.fps)

"""After a cut, the presenter's position is no evidence of identity."""

from dataclasses import replace

import cv2
import pytest

from shroudcam.app.files.job import Job
from shroudcam.app.perception import Perception
from shroudcam.filters.appearance import compare_histograms, compute_histograms
from shroudcam.filters.palette import colours_of
from shroudcam.filters.rules import Rules
from shroudcam.filters.verification import CONFIG
from shroudcam.values import Box, Instance
from tests.files.scene import record, shown
from tests.filters.stage import Stage, presenter, settled, texture
from tests.media.clips import decoded

BYSTANDERS = Rules(frozenset({"bystanders"}))


def create_similar_stranger():
    return replace(presenter(), colour_bgr=(60, 140, 214), seed=9)


def compute_appearance(actor):
    image = texture(0, (150, 150, 150))
    actor.paint(image)
    return compute_histograms(colours_of(image), actor.mask)


def test_similar_stranger_passes_only_the_tracking_threshold():
    """The premise of the tests below."""
    similarity = compare_histograms(
        compute_appearance(presenter()), compute_appearance(create_similar_stranger())
    )
    assert CONFIG.colour_tracked < similarity < CONFIG.colour_returning


@pytest.mark.parametrize("frames_before_cut", [5, 15, 60], ids=["first check", "second check", "idle"])
@pytest.mark.parametrize("changes_room", [True, False])
def test_pipeline_hides_stranger_who_replaces_presenter_at_cut(frames_before_cut, changes_room):
    stage = Stage(BYSTANDERS, [me := presenter()])
    stage.play(10 + frames_before_cut)
    stage.actors = [stranger := create_similar_stranger()]
    if changes_room:
        stage.room = texture(5, (150, 150, 150), grain=12)
    for _ in range(70):
        stage.play()
        assert stage.shown(stranger) < 0.01
    stage.actors = [me]
    stage.play(45)
    assert stage.shown(me) > 0.9


def test_pipeline_keeps_presenter_through_jump_cut():
    stage, me = settled("bystanders")
    me.seed = 9
    for _ in range(30):
        stage.play()
        assert stage.shown(me) > 0.9


def test_pipeline_hides_stranger_when_result_from_before_cut_arrives():
    stage = Stage(BYSTANDERS, [presenter()])
    stage.play(5)
    stage.actors = [stranger := create_similar_stranger()]
    for _ in range(40):
        stage.play()
        assert stage.shown(stranger) < 0.01


@pytest.mark.parametrize("changes_room", [True, False])
@pytest.mark.parametrize("cut_index", [30, 35], ids=["at key frame", "between key frames"])
def test_file_job_hides_stranger_who_replaces_presenter_at_cut(tmp_path, changes_room, cut_index):
    me, stranger, images = presenter(), create_similar_stranger(), []
    for index in range(41):
        is_after_cut = index >= cut_index
        image = texture(5 * (changes_room and is_after_cut), (150, 150, 150), grain=12)
        (stranger if is_after_cut else me).paint(image)
        images.append(image)

    class PersonSegmenter:
        def segment(self, image_bgr, **options):
            return [Instance({"person": 0.99}, me.box, me.mask, Box(0, 0, 1, 1))]

    def compute_matte(image):
        return cv2.resize(me.mask, image.shape[1::-1], interpolation=cv2.INTER_AREA)

    perception = Perception(matte=lambda: compute_matte, segmenter=PersonSegmenter, rooms=lambda: None)
    Job(BYSTANDERS, perception).run(record(tmp_path / "in.mkv", images), tmp_path / "out.mkv")
    outputs = (image for _, image in decoded(tmp_path / "out.mkv"))
    visible_ratios = [shown(output, image, me.mask) for output, image in zip(outputs, images, strict=True)]
    assert min(visible_ratios[:cut_index]) > 0.9
    assert max(visible_ratios[cut_index:]) < 0.03

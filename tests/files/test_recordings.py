"""The look-ahead, with the real models on the demo scene."""

import cv2
import numpy as np
import pytest

from shroudcam.app.perception import Perception
from shroudcam.app.teaching.library import Library
from shroudcam.filters.cover import SOLID_BGR
from shroudcam.filters.grid import above, box_of, pick
from shroudcam.filters.rules import Rules
from shroudcam.values import Box, Instance, Style
from tests.files.scene import ALONE_S, SCENE, TOGETHER_S, actor_shown, record, shown, times
from tests.media.clips import decoded, make_clip, stream_types

LEAK = 0.03


@pytest.fixture
def filtered(tmp_path):
    def run(job, images, **options):
        report = job.run(record(tmp_path / "in.mkv", images, **options), tmp_path / "out.mkv")
        outputs = [image for _, image in decoded(tmp_path / "out.mkv")]
        assert len(outputs) == len(images)
        return outputs, report.files[0]

    return run


def seeing_the_cup_once(perception):
    """Only in frames with a black corner."""

    class SeesCupOnce:
        def segment(self, image_bgr, **options):
            found = perception.segmenter().segment(image_bgr, **options)
            is_marked = image_bgr[:8, :8].mean() < 20
            return [item for item in found if is_marked or "cup" not in item.scores]

    return Perception(matte=perception.matte, segmenter=SeesCupOnce, rooms=perception.rooms)


def test_a_bystander_is_covered_from_their_first_pixel_and_the_rest_stays(job, filtered):
    moments = times(3.0, 6.2)
    outputs, outcome = filtered(job("bystanders"), [SCENE.frame_at(at) for at in moments])
    leaks = [actor_shown(output, "bystander", at) for output, at in zip(outputs, moments, strict=True)]
    assert sum(leak is not None for leak in leaks) > 15
    assert max(leak or 0 for leak in leaks) < LEAK
    for actor in ("presenter", "cat"):
        assert min(actor_shown(out, actor, at) for out, at in zip(outputs, moments, strict=True)) > 0.85
    (span,) = outcome.hidden
    assert span.label == "person"
    assert 0.8 <= span.start_s <= 1.3
    assert span.end_s == pytest.approx(3.2)


def test_cover_holds_through_missed_detections_backwards_too(job, filtered, perception):
    moments = times(0.0, 3.1)
    images = [SCENE.frame_at(at) for at in moments]
    images[20][:8, :8] = 0  # the one key frame in which the detector may see it
    outputs, _ = filtered(job("cup", perception=seeing_the_cup_once(perception)), images)
    assert max(actor_shown(out, "cup", at) for out, at in zip(outputs, moments, strict=True)) < LEAK


def test_someone_who_shows_only_between_two_key_frames_is_covered(job, filtered):
    moments = [ALONE_S] * 4 + [TOGETHER_S] * 2 + [ALONE_S] * 5
    outputs, _ = filtered(job("bystanders"), [SCENE.frame_at(at) for at in moments])
    assert max(actor_shown(output, "bystander", TOGETHER_S) for output in outputs[4:6]) < LEAK


def test_cover_starts_and_ends_at_a_cut(job, filtered):
    other = cv2.flip(cv2.resize(SCENE.frame_at(ALONE_S)[:160, :200], SCENE.size), 0)
    outputs, _ = filtered(job("cup"), [other] * 3 + [SCENE.frame_at(ALONE_S)] * 4 + [other] * 4)
    assert max(actor_shown(output, "cup", ALONE_S) for output in outputs[3:7]) < LEAK
    assert max(cv2.absdiff(outputs[at], other).max() for at in (2, 7)) < 30


def test_cover_follows_a_camera_that_pans(job, filtered):
    def pan(image, index):
        return image[20:340, 10 * index :][:, :440]

    moments = list(enumerate(times(6.0, 8.0)))
    images = [pan(SCENE.frame_at(at), index) for index, at in moments]
    outputs, _ = filtered(job("bystanders"), images)

    def share(actor):
        masks = (pan(SCENE.mask_at(actor, at), index) for index, at in moments)
        return [one for one in map(shown, outputs, images, masks, strict=False) if one is not None]

    assert max(share("bystander")) < LEAK
    assert min(share("presenter")) > 0.85


def test_the_presenter_is_whoever_is_most_prominent_overall(job, filtered):
    # The recording opens on the bystander alone, whom a live filter would take for the presenter.
    opening = SCENE.frame_at(TOGETHER_S)
    opening[:, :430] = 128
    outputs, _ = filtered(job("bystanders"), [opening] * 2 + [SCENE.frame_at(TOGETHER_S)] * 10)
    visible = SCENE.mask_at("bystander", TOGETHER_S)
    visible[:, :434] = 0
    assert shown(outputs[0], opening, visible) < LEAK
    assert actor_shown(outputs[-1], "presenter", TOGETHER_S) > 0.85


def test_a_rooms_rules_hold_from_the_first_frame(job, filtered, perception):
    images = [SCENE.frame_at(ALONE_S)] * 3
    scores = perception.rooms().recognise(images[0], SCENE.mask_at("presenter", ALONE_S))
    here, elsewhere = max(scores, key=scores.get), min(scores, key=scores.get)
    rules = Rules(by_room={here: frozenset({"room"}), elsewhere: frozenset({"person"})})
    (first, *_), outcome = filtered(job(rules=rules), images)
    assert np.abs(first[:60, :160].astype(int) - SOLID_BGR).max() < 4
    assert actor_shown(first, "presenter", ALONE_S) > 0.8
    assert [span.label for span in outcome.hidden] == ["room"]


def test_zones_need_no_models_and_never_depend_on_what_is_beneath(job, tmp_path):
    def refuse():
        raise AssertionError("a model was loaded")

    unused = Perception(matte=refuse, segmenter=refuse, rooms=refuse)
    zoned = job(rules=Rules(zones=(Box(0.5, 0.5, 1, 1),)), perception=unused, force=True)
    results = []
    for colour in (0, 255):
        image = SCENE.frame_at(ALONE_S)
        image[208:, 336:] = colour
        zoned.run(record(tmp_path / "in.mkv", [image] * 2), tmp_path / "out.mkv")
        results.append(decoded(tmp_path / "out.mkv")[0][1])
    assert np.array_equal(*results)


def test_a_turned_variable_rate_clip_with_sound_is_filtered_upright(job, tmp_path):
    upright, times_s = SCENE.frame_at(ALONE_S), [0, 0.04, 0.5, 0.9]
    source = make_clip(
        tmp_path / "phone clip Ж.MOV",
        np.ascontiguousarray(np.rot90(upright, -1)),
        times_s,
        sound=("aac", "aac"),
        prepare=lambda _, stream: stream.set_display_rotation(90),
    )
    job("cup").run(source, tmp_path / "out.mp4")
    frames = decoded(tmp_path / "out.mp4")
    assert [at for at, _ in frames] == pytest.approx(times_s, abs=0.002)
    assert stream_types(tmp_path / "out.mp4") == ["video", "audio", "audio"]
    assert frames[0][1].shape == upright.shape
    assert max(actor_shown(image, "cup", ALONE_S) for _, image in frames) < LEAK


@pytest.mark.parametrize("blank_at", [4, 10])  # between two key frames, and on one
def test_a_blank_frame_does_not_lose_what_is_being_followed(job, filtered, perception, blank_at):
    images = [SCENE.frame_at(ALONE_S) for _ in range(14)]
    images[0][:8, :8] = images[blank_at][:] = 0
    outputs, _ = filtered(job("cup", perception=seeing_the_cup_once(perception)), images)
    assert outputs.pop(blank_at).max() < 4
    assert max(actor_shown(output, "cup", ALONE_S) for output in outputs) < LEAK


def test_erase_puts_back_the_room_that_a_visitor_hides(job, filtered):
    moments = times(3.0, 5.6)
    rules = Rules(frozenset({"bystanders"}), style=Style.ERASE)
    outputs, _ = filtered(job(rules=rules), [SCENE.frame_at(at) for at in moments])
    visitor = SCENE.mask_at("bystander", moments[-1])
    assert shown(outputs[-1], SCENE.frame_at(moments[0]), visitor) > 0.8
    assert (
        max(actor_shown(out, "bystander", at) or 0 for out, at in zip(outputs, moments, strict=True)) < LEAK
    )


def test_erase_never_brings_back_a_thing_that_is_hidden(job, filtered):
    rules = Rules(frozenset({"cup"}), style=Style.ERASE)
    outputs, _ = filtered(job(rules=rules), [SCENE.frame_at(ALONE_S)] * 4)
    assert max(actor_shown(output, "cup", ALONE_S) for output in outputs) < LEAK


def test_a_backdrop_replaces_the_room_and_the_visitor(job, filtered):
    backdrop = np.zeros((90, 160, 3), np.uint8)
    backdrop[:, :80], backdrop[:, 80:] = (200, 0, 0), (0, 0, 200)
    outputs, _ = filtered(
        job(rules=Rules(frozenset({"room"}), backdrop_bgr=backdrop)), [SCENE.frame_at(TOGETHER_S)] * 3
    )
    room = cv2.dilate(SCENE.mask_at("presenter", TOGETHER_S), np.ones((41, 41))) == 0
    wrong = cv2.absdiff(outputs[1], cv2.resize(backdrop, SCENE.size)).max(axis=2) > 40
    assert wrong[room].mean() < 0.01
    assert actor_shown(outputs[1], "presenter", TOGETHER_S) > 0.8


def test_a_taught_thing_is_covered_as_the_camera_pans(job, filtered, perception, tmp_path):
    taught = Perception(
        matte=perception.matte,
        segmenter=perception.segmenter,
        rooms=perception.rooms,
        library=Library(tmp_path / "library.sqlite"),
    )
    room, cat = SCENE.frame_at(ALONE_S), SCENE.mask_at("cat", ALONE_S)
    name = taught.teacher.teach_thing("portrait", room, SCENE.box_at("cat", ALONE_S))
    views = [np.s_[:, 3 * index : 3 * index + 600] for index in range(6)]
    outputs, outcome = filtered(job(name, perception=taught), [room[view] for view in views])
    assert max(shown(out, room[view], cat[view]) for out, view in zip(outputs, views, strict=True)) < LEAK
    assert shown(outputs[0], room[views[0]], SCENE.mask_at("presenter", ALONE_S)[views[0]]) > 0.85
    assert [span.label for span in outcome.hidden] == [name]


def test_someone_whom_a_check_takes_for_part_of_the_presenter_stays_covered(job, filtered, perception):
    class MergesPeople:
        def segment(self, image_bgr, **options):
            found = perception.segmenter().segment(image_bgr, **options)
            if image_bgr[:8, :8].mean() < 20:
                return found
            both = SCENE.mask_at("presenter", ALONE_S) | visitor_at(round(image_bgr[:8, :8].mean() / 10 - 5))
            return [Instance({"person": 1.0}, box_of(both), both, Box(0, 0, 1, 1))]

    def visitor_at(index):
        moved = np.roll(SCENE.mask_at("bystander", TOGETHER_S), -40 - 3 * index, axis=1)
        return moved & ~SCENE.mask_at("presenter", ALONE_S)

    images = []
    for index in range(21):
        moved = np.roll(SCENE.frame_at(TOGETHER_S), -40 - 3 * index, axis=1)
        images.append(pick(above(visitor_at(index), 127), moved, SCENE.frame_at(ALONE_S)))
        images[-1][:8, :8] = 0 if index == 0 else 10 * (index + 5)
    merging = Perception(matte=perception.matte, segmenter=MergesPeople, rooms=perception.rooms)
    outputs, _ = filtered(job("bystanders", perception=merging), images)
    assert max(map(shown, outputs, images, map(visitor_at, range(21)), strict=False)) < LEAK


def test_a_thing_seen_once_stays_covered_and_reported_through_fog_and_a_pan(job, filtered, perception):
    views = [np.s_[:, 2 * index : 2 * index + 580] for index in range(26)]
    room, cup = SCENE.frame_at(ALONE_S), SCENE.mask_at("cup", ALONE_S)
    images = [room[view].copy() for view in views]
    images[0][:8, :8] = 0
    images[10] = cv2.convertScaleAbs(images[10], alpha=0.4, beta=130)
    outputs, outcome = filtered(job("cup", perception=seeing_the_cup_once(perception)), images, fps=5)
    assert shown(outputs[-1], images[-1], cup[views[-1]]) < LEAK
    assert [(span.label, span.end_s) for span in outcome.hidden] == [("cup", 5.2)]

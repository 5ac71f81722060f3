"""Private moments and photo-taking in files. The verdicts are scripted: we hold no such footage."""

import json
from math import inf

import cv2
import numpy as np
import pytest

from shroudcam import api
from shroudcam.app.files.report import Span, Status
from shroudcam.app.perception import Perception
from shroudcam.app.slate import slate
from shroudcam.filters.grid import above, box_mask, box_of
from shroudcam.filters.lookahead.discretion import Sight, SituationTimeline
from shroudcam.filters.rules import OnPhoto, Rules
from shroudcam.models.photo_taking import PhotoTakingJudge
from shroudcam.values import Box, Instance, Size
from tests.files.scene import ALONE_S, SCENE, TOGETHER_S, record
from tests.media.clips import decoded

SHOWER = Rules(situations=frozenset({"shower"}))
FPS = 2


def flagged(image):
    image[:8, :8] = 0
    return image


def is_flagged(image):
    return image[:8, :8].mean() < 20


def slates_in(path):
    return [cv2.absdiff(image, slate(SCENE.size)).mean() < 3 for _, image in decoded(path)]


@pytest.fixture
def scripted(perception):
    """A frame with a black corner shows a shower."""

    def make(*actors):
        masks = [above(SCENE.mask_at(actor, TOGETHER_S), 127) for actor in actors or ["presenter"]]

        class Script:
            def segment(self, image_bgr, **options):
                return [Instance({"person": 0.99}, box_of(mask), mask, Box(0, 0, 1, 1)) for mask in masks]

            def recognise(self, image_bgr, instances, rooms, watched):
                return {"shower": float(is_flagged(image_bgr)), "ordinary": 0.5}

        return Perception(matte=perception.matte, segmenter=Script, rooms=perception.rooms, situations=Script)

    return make


@pytest.mark.parametrize("ticks", [(), ("cup",)])
def test_a_private_stretch_is_a_slate_from_before_it_begins(job, scripted, tmp_path, ticks):
    images = [SCENE.frame_at(ALONE_S) for _ in range(14 * FPS)]
    for image in images[6 * FPS : 10 * FPS]:
        flagged(image)
    rules = Rules(frozenset(ticks), situations=SHOWER.situations)
    source = record(tmp_path / "in.mkv", images, FPS)
    report = job(rules=rules, perception=scripted()).run(source, tmp_path / "out.mkv")
    assert slates_in(tmp_path / "out.mkv") == [3 <= index / FPS <= 11 for index in range(len(images))]
    assert str(report.files[0]).endswith(
        "hid everything 0:03.0-0:11.5. Looked away from: shower 0:03.0-0:11.5"
    )
    report.write(tmp_path / "report.json")
    (written,) = json.loads((tmp_path / "report.json").read_text())["files"]
    assert written["situations"] == [{"label": "shower", "start_s": 3, "end_s": 11.5}]


def test_a_private_shot_between_two_key_frames_is_a_slate(job, scripted, tmp_path):
    other = flagged(cv2.flip(cv2.resize(SCENE.frame_at(ALONE_S)[:160, :200], SCENE.size), 0))
    images = [SCENE.frame_at(ALONE_S)] * 3 + [other] * 3 + [SCENE.frame_at(ALONE_S)] * 3
    rules = Rules(frozenset({"cup"}), situations=SHOWER.situations)
    job(rules=rules, perception=scripted()).run(record(tmp_path / "in.mkv", images), tmp_path / "out.mkv")
    assert slates_in(tmp_path / "out.mkv") == [image is other for image in images]


def test_a_private_photo_is_withheld(job, scripted, photo, tmp_path):
    watching = job(rules=SHOWER, perception=scripted())
    assert watching.run(photo, tmp_path / "a.png").files[0].status is Status.FILTERED
    cv2.imwrite(str(photo), flagged(SCENE.frame_at(ALONE_S)))
    (outcome,) = watching.run(photo, tmp_path / "b.png").files
    assert str(outcome).endswith("withheld (a private moment: shower)")
    assert outcome.situations == (Span("shower", 0, 0),)
    assert not (tmp_path / "b.png").exists()


def test_a_photo_of_nobody_is_not_the_presenter_leaving(job, tmp_path):
    cv2.imwrite(str(tmp_path / "in.png"), SCENE.frame_at(ALONE_S)[:100, :160])
    report = job(rules=Rules(situations=frozenset({"empty"}))).run(tmp_path / "in.png", tmp_path / "out.png")
    assert report.files[0].status is Status.FILTERED


@pytest.mark.parametrize(
    ("keys", "asked", "stretches"),
    [
        ("...........", [0, 4, 8, 10], []),
        ("..m.", [0, 2, 3], []),  # the person moves, and moves back
        ("..c.", [0, 2, 3], []),  # or changes colour
        ("....s......", [0, 4, 5, 9, 10], []),  # overruled
        ("....s|.", [0, 4, 5, 6], [(-1, 6)]),  # but not from beyond a cut
        (".....s", [0, 4, 5], [(3, inf)]),
    ],
)
def test_situations_are_asked_for_sparingly(keys, asked, stretches):
    timeline, checks, grid = SituationTimeline(SHOWER.situations), [], Size(32, 32)
    for time_s, key in enumerate(keys):
        person = box_mask(Box(0.5, 0, 1, 1) if key == "m" else Box(0, 0, 0.5, 1), grid)
        colours = np.full((*grid, 3), 160 if key == "c" else 100, np.uint8)
        timeline.see(time_s, Sight(person, colours), is_new_view=key == "|")
        if timeline.wants_check(is_last=time_s == len(keys) - 1):
            checks.append(time_s)
            timeline.learn({"shower" if key == "s" else "ordinary": 1.0})
    assert (checks, [one[:2] for one in timeline.stretches()]) == (asked, stretches)


@pytest.mark.parametrize(
    ("on_photo", "actors", "is_reported"),
    [
        (OnPhoto.NOTIFY, ("presenter", "bystander"), True),
        (OnPhoto.COVER, ("presenter", "bystander"), True),
        (OnPhoto.COVER, ("presenter",), False),
    ],
)
def test_photo_taking_by_others_is_reported(job, scripted, tmp_path, on_photo, actors, is_reported):
    class Judge(PhotoTakingJudge):
        def __init__(self):
            pass

        def chance(self, image_bgr, box, pose, things):
            return float(is_flagged(image_bgr))

    seeing = scripted(*actors)
    seeing.lookout.judge = Judge
    images = [SCENE.frame_at(TOGETHER_S) for _ in range(8 * FPS)]
    for image in images[: 3 * FPS]:
        flagged(image)
    source = record(tmp_path / "in.mkv", images, FPS)
    (outcome,) = (
        job(rules=Rules(on_photo=on_photo), perception=seeing).run(source, tmp_path / "out.mkv").files
    )
    slates = slates_in(tmp_path / "out.mkv")
    assert [(span.start_s, 3 <= span.end_s < 6) for span in outcome.photo_taking] == [(0, True)] * is_reported
    assert ("take a photo 0:00.0-" in str(outcome)) == is_reported
    assert slates[: 3 * FPS] == [is_reported and on_photo is OnPhoto.COVER] * 3 * FPS
    assert not slates[-1]


def test_the_callers_loop_looks_away_until_it_resumes(scripted, monkeypatch):
    monkeypatch.setattr(api, "_perception", lambda *_: scripted())
    private, clock = flagged(SCENE.frame_at(ALONE_S)), iter(np.arange(0, 60, 0.1))
    assert not api.hiding("cup").rules().situations
    with api.FrameFilter(api.Profile(hide=frozenset({"cup"})), wait=True) as shroud:
        for image in [private] * 5 + [SCENE.frame_at(ALONE_S)] * 3:
            output = shroud(image, next(clock))
        assert shroud.looking_away == "shower"
        assert np.array_equal(output, slate(SCENE.size))
        shroud.resume()
        for _ in range(3):
            output = shroud(SCENE.frame_at(ALONE_S), next(clock))
        assert shroud.looking_away is None
        assert not np.array_equal(output, slate(SCENE.size))

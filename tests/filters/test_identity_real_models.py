"""`Identity` with the real detector and head embedding, on frames made from the demo scene."""

import cv2
import numpy as np
import pytest
from skimage import data

from shroudcam.app.demo_scene import DemoScene
from shroudcam.app.perception import Perception
from shroudcam.filters.checks import CheckRequest
from shroudcam.filters.grid import blank, grid_for, share, shrink
from shroudcam.filters.identity import SURE_SCORE, Identity
from shroudcam.filters.lookahead.survey import people_in
from shroudcam.filters.palette import colours_of
from shroudcam.filters.rules import PERSON
from shroudcam.values import Frame

SCENE = DemoScene()
GRID = grid_for(SCENE.size)
LIGHT_GAINS_BGR = {"darker": 0.45, "brighter": 1.4, "warmer": (0.65, 0.95, 1.25), "cooler": (1.25, 0.9, 0.6)}


@pytest.fixture(scope="module")
def examine(store):
    perception = Perception.from_store(store)

    def examine_image(image):
        result = perception.examine(CheckRequest(Frame(image, 0.0), frozenset({PERSON})))
        people = list(people_in(result.instances, GRID, SURE_SCORE))
        assert people
        return people, colours_of(shrink(image, GRID))

    return examine_image


@pytest.fixture(scope="module")
def first_check(examine):
    return examine(SCENE.frame_at(0.0))


def enrol_presenter(first_check):
    identity = Identity()
    person = identity.choose(*first_check, blank(GRID))
    assert identity.appearance.embedding is not None
    return identity, person.mask


def render_stranger():
    """Return the presenter's frame with another person's head: the seat and the clothes are the same."""
    image = SCENE.frame_at(0.0)
    head = cv2.resize(data.camera()[55:195, 160:280], (312, 364), interpolation=cv2.INTER_CUBIC)
    tinted = (head[..., None] * (0.85, 1.0, 1.25)).clip(0, 255).astype(np.uint8)
    mask = cv2.ellipse(np.zeros_like(head), (156, 170), (150, 168), 0, 0, 360, 255, cv2.FILLED)
    cv2.copyTo(tinted, mask, image[140:504, 535:847])
    return image


@pytest.mark.parametrize("light", LIGHT_GAINS_BGR)
def test_choose_recognises_presenter_in_changed_light(examine, first_check, light):
    check = examine((SCENE.frame_at(1.5) * np.float32(LIGHT_GAINS_BGR[light])).clip(0, 255).astype(np.uint8))
    for is_tracked in (True, False):
        identity, mask = enrol_presenter(first_check)
        assert identity.choose(*check, mask if is_tracked else blank(GRID))


def test_choose_keeps_tracked_presenter_with_covered_face(examine, first_check):
    identity, mask = enrol_presenter(first_check)
    image = cv2.ellipse(SCENE.frame_at(0.0), (690, 370), (85, 80), 0, 0, 360, (140, 165, 210), cv2.FILLED)
    check = examine(image)
    assert all(identity.choose(*check, mask) for _ in range(10))


def test_choose_rejects_stranger_in_presenters_seat_and_clothes(examine, first_check):
    people, colours = examine(render_stranger())
    assert any(person.embedding is not None for person in people)
    identity, mask = enrol_presenter(first_check)
    assert identity.choose(people, colours, blank(GRID)) is None
    assert identity.choose(people, colours, None) is None
    identity.matches_after_cut(mask, colours)
    assert identity.choose(people, colours, mask) is None
    assert identity.choose(*first_check, None)


def test_choose_rejects_demo_bystander_with_same_face_and_other_colours(examine, first_check):
    identity, mask = enrol_presenter(first_check)
    people, colours = examine(SCENE.frame_at(8.0))
    assert sum(person.embedding is not None for person in people) >= 2
    assert share(identity.choose(people, colours, mask).mask, inside=mask) > 0.9
    others = [person for person in people if share(person.mask, inside=mask) < 0.5]
    assert identity.choose(others, colours, blank(GRID)) is None

"""The rules of `Identity`, with constructed embeddings. Everyone has the same colours unless stated."""

import numpy as np
import pytest

from shroudcam.filters.appearance import Appearance
from shroudcam.filters.identity import Identity, Person
from shroudcam.filters.palette import colours_of
from shroudcam.filters.verification import CONFIG
from tests.filters.stage import presenter, stranger, texture

SEAT, DOOR = presenter(), stranger(400)
EMPTY = np.zeros_like(SEAT.mask)
INCONCLUSIVE = (CONFIG.embedding_tracked + CONFIG.embedding_with_colours) / 2


def render_colours(gains_bgr=(1, 1, 1)):
    image = texture(0, (150, 150, 150))
    SEAT.paint(image)
    DOOR.paint(image)
    return colours_of((image * gains_bgr).clip(0, 255).astype(np.uint8))


COLOURS = render_colours()


def create_person(similarity, actor=SEAT):
    """`similarity` is to the enrolled embedding, or `None` for a person without a visible face."""
    embedding = None if similarity is None else np.float32([similarity, np.sqrt(1 - similarity**2)])
    return Person(0.99, actor.mask, embedding)


def is_chosen(identity, similarity, followed, colours=COLOURS):
    person = create_person(similarity)
    return identity.choose([person], colours, followed) is person


@pytest.fixture
def identity():
    identity = Identity()
    assert is_chosen(identity, 1.0, EMPTY)
    return identity


@pytest.mark.parametrize("followed", [EMPTY, None], ids=["loss", "cut"])
@pytest.mark.parametrize("similarity", [None, 0.0, INCONCLUSIVE])
def test_choose_without_track_requires_matching_embedding(identity, followed, similarity):
    assert not is_chosen(identity, similarity, followed)
    assert identity.is_unsure
    assert is_chosen(identity, 0.9, followed, render_colours((0.9, 0.5, 0.3)))


@pytest.mark.parametrize("similarity", [None, INCONCLUSIVE])
def test_choose_keeps_tracked_presenter_with_averted_face_in_changed_light(identity, similarity):
    colours = render_colours((0.9, 0.6, 0.4))
    assert all(is_chosen(identity, similarity, SEAT.mask, colours) for _ in range(20))


def test_choose_tolerates_mismatching_embedding_for_limited_checks(identity):
    results = [is_chosen(identity, 0.0, SEAT.mask) for _ in range(CONFIG.max_occluded_checks + 2)]
    assert results == [True] * CONFIG.max_occluded_checks + [False] * 2


def test_choose_prefers_matching_face_to_track(identity):
    tracked, matching = create_person(INCONCLUSIVE), create_person(0.95, DOOR)
    assert identity.choose([tracked, matching], COLOURS, SEAT.mask) is matching


def test_choose_rejects_stranger_whose_colours_passed_at_cut(identity):
    assert identity.matches_after_cut(SEAT.mask, COLOURS)
    assert is_chosen(identity, 1.0, SEAT.mask)  # the result of a frame from before the cut
    assert not is_chosen(identity, INCONCLUSIVE, SEAT.mask)


def test_choose_accepts_weaker_embedding_only_with_same_colours(identity):
    similarity = (CONFIG.embedding_with_colours + CONFIG.embedding_match) / 2
    assert not is_chosen(identity, similarity, EMPTY, render_colours((1, 0.5, 0.2)))
    assert is_chosen(identity, similarity, EMPTY)


def test_references_ignore_person_accepted_by_marginal_match(identity):
    assert is_chosen(identity, CONFIG.embedding_match + 0.02, EMPTY)
    assert all(is_chosen(identity, CONFIG.embedding_match + 0.02, SEAT.mask) for _ in range(10))
    assert not is_chosen(identity, INCONCLUSIVE, EMPTY)


def test_references_do_not_follow_gradually_changing_embedding(identity):
    for similarity in np.linspace(1, -0.5, 200):
        is_chosen(identity, similarity, SEAT.mask)
    assert not is_chosen(identity, -0.5, EMPTY)
    assert is_chosen(identity, 1.0, EMPTY)


def test_choose_recognises_presenter_stored_without_embedding_and_enrols_face(identity):
    identity.recall(Appearance(identity.appearance.histograms))
    assert not is_chosen(identity, 1.0, EMPTY, render_colours((1, 0.5, 0.2)))
    assert identity.is_unsure
    assert is_chosen(identity, 1.0, EMPTY)
    assert not is_chosen(identity, 0.0, EMPTY)


def test_is_guest_requires_matching_embedding_after_absence(identity):
    def check_guest(similarity):
        person = create_person(similarity, DOOR)
        identity.choose([create_person(1.0), person], COLOURS, SEAT.mask)
        return identity.is_guest(person, COLOURS)

    identity.invite(DOOR.box)
    assert check_guest(-1.0)
    assert check_guest(None)
    identity.choose([], COLOURS, EMPTY)
    assert not check_guest(None)
    assert not check_guest(0.0)
    assert check_guest(-0.9)

"""What is taught from the window ends up hidden, and replaces nothing that is."""

import threading

import numpy as np
import pytest

from shroudcam.app import taught
from shroudcam.app.profile_store import profile_path
from shroudcam.app.shared_models import OnDemand
from shroudcam.app.storage import write_atomically
from shroudcam.app.teaching import examples, words
from shroudcam.app.teaching.lessons import TeachingError
from shroudcam.values import WHOLE_FRAME
from tests.ui import rig as rigging
from tests.ui.rig import PATIENCE_S

rig = rigging.rig
PICTURE, VECTORS = np.zeros((90, 160, 3), np.uint8), {"any": np.ones((1, 4), np.float32)}


@pytest.fixture
def session(rig, monkeypatch):
    monkeypatch.setattr(OnDemand, "__call__", lambda _: None)
    monkeypatch.setattr(examples, "learn", lambda *_: VECTORS)
    rig.sessions.append(session := rig.build())
    return session


@pytest.fixture
def described(monkeypatch):
    phrases = []
    monkeypatch.setattr(words, "learn", lambda _, descriptions: phrases.extend(descriptions) or [VECTORS])
    return phrases


def test_two_things_taught_at_once_under_one_name_are_both_hidden(session, monkeypatch):
    both = threading.Barrier(2, timeout=PATIENCE_S)
    monkeypatch.setattr(examples, "learn", lambda *_: (both.wait(), VECTORS)[1])
    lessons = [taught.hide_example(session, "this cup", PICTURE, WHOLE_FRAME) for _ in range(2)]
    names = {lesson.result(PATIENCE_S) for lesson in lessons}
    assert names == {"this cup", "this cup 2"} == set(session.choices.library.lessons.things)
    assert names <= session.profile.hide


def test_a_thing_that_could_not_be_ticked_is_not_called_hidden(session):
    write_atomically(profile_path("default"), b"hide = [")
    with pytest.raises(TeachingError, match=r"could not be ticked.*default\.toml"):
        taught.hide_example(session, "diploma", PICTURE, WHOLE_FRAME).result(PATIENCE_S)
    assert "diploma" in session.choices.library.lessons.things


def test_the_same_words_again_only_tick_their_thing(session, described):
    taught.hide_words(session, "pill box").result(PATIENCE_S)
    session.edit_profile(lambda profile: profile.with_tick("pill box", False))
    assert taught.hide_words(session, "Pill Box").result(PATIENCE_S) == "pill box"
    assert described == ["pill box"] and "pill box" in session.profile.hide


def test_the_number_that_keeps_two_names_apart_is_not_searched_for(session, described):
    taught.hide_example(session, "diploma", PICTURE, WHOLE_FRAME).result(PATIENCE_S)
    assert taught.hide_words(session, "diploma").result(PATIENCE_S) == "diploma 2"
    assert described == ["diploma"] and {"diploma", "diploma 2"} <= session.profile.hide

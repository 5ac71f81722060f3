import numpy as np
import pytest
from safetensors.numpy import load_file
from skimage import data

from shroudcam.models.paint_out import paint_out
from shroudcam.models.prompts import EMBEDDINGS_FILE, PHRASES
from shroudcam.models.room_names import ROOM_CLASSES
from shroudcam.models.room_prompts import PROMPTS
from shroudcam.models.rooms import SiglipRooms
from shroudcam.models.siglip import TextEmbedder


@pytest.fixture(scope="module")
def recogniser(store):
    return SiglipRooms(store)


def test_the_shipped_embeddings_are_those_of_the_phrases(store):
    shipped, some = load_file(EMBEDDINGS_FILE), PHRASES[::50]
    assert sorted(shipped) == PHRASES, "run python -m training.embed_prompts"
    assert np.abs(TextEmbedder.from_store(store)(some) - [shipped[one] for one in some]).max() < 1e-3


def test_every_room_has_prompts():
    assert tuple(PROMPTS) == ROOM_CLASSES


def test_names_the_place(recogniser, photos):
    chances = recogniser.recognise(photos["coffee"])
    assert tuple(chances) == recogniser.rooms
    assert sum(chances.values()) == pytest.approx(1)
    assert max(chances, key=chances.get) == "café"


def test_a_lawn_behind_a_photographer_makes_outdoors_a_candidate(recogniser):
    chances = recogniser.recognise(np.dstack([data.camera()] * 3))
    assert chances["outdoors"] >= 0.15 > chances["bathroom"]


def test_who_is_painted_out_makes_no_difference(recogniser, photos):
    people = np.zeros((30, 40), np.uint8)
    people[10:, 10:30] = 255
    with_person, with_cat = photos["coffee"].copy(), photos["coffee"].copy()
    with_person[150:, 160:440] = photos["astronaut"][:250, 100:380]
    with_cat[150:, 160:440] = photos["chelsea"][:250, 100:380]
    assert recogniser.recognise(with_person, people) == recogniser.recognise(with_cat, people)
    assert recogniser.recognise(with_person) != recogniser.recognise(with_cat)


def test_painting_out_continues_the_surroundings():
    image = np.full((224, 224, 3), (200, 100, 50), np.uint8)
    people = np.zeros((224, 224), np.uint8)
    image[60:, 50:170], people[60:, 50:170] = 0, 255
    assert np.abs(paint_out(image, people) - np.array([200, 100, 50])).max() <= 1


def test_painting_out_nobody_or_everything(photos):
    np.testing.assert_array_equal(paint_out(photos["chelsea"], np.zeros((1, 1), np.uint8)), photos["chelsea"])
    assert np.ptp(paint_out(photos["chelsea"], np.full((1, 1), 255, np.uint8))) == 0

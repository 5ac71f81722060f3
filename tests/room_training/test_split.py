from collections import Counter

import cv2
import numpy as np
import pytest
from skimage import data

from shroudcam.app.room_training.batches import BATCH, batches
from shroudcam.app.room_training.duplicates import views_of
from shroudcam.app.room_training.split import split_photos
from tests.room_training.albums import picture, room_photo


def album(room, numbers, tint="grey"):
    return [room_photo(room, picture(number, tint), number) for number in numbers]


def held_names(photos, seed):
    return [photo.path for photo in split_photos(photos, seed, pytest.fail).held_back]


def test_copies_and_bursts_are_one_view():
    coffee = data.coffee()
    copies = [coffee, cv2.resize(coffee, (150, 100)), coffee // 2, coffee[12:, 20:]]
    views = views_of([*copies, data.chelsea(), data.astronaut()])
    assert len(set(views[:4])) == 1
    assert len(set(views)) == 3


def test_a_fifth_of_each_room_is_held_back_as_the_seed_decides():
    photos = album("office", range(30)) + album("kitchen", range(30, 35))
    split = split_photos(photos, 0, pytest.fail)
    assert Counter(photo.room for photo in split.held_back) == {"office": 6, "kitchen": 1}
    assert Counter(split.training + split.held_back) == Counter(photos)
    assert held_names(photos, 0) == held_names(photos, 0) != held_names(photos, 1)


@pytest.mark.parametrize("seed", range(3))
def test_no_view_is_on_both_sides(seed):
    photos = album("office", [*range(6)] * 3) + album("kitchen", [*range(6, 11)] * 2)
    split = split_photos(photos, seed, pytest.fail)
    assert {photo.room for photo in split.held_back} == {"office", "kitchen"}
    assert not {photo.path for photo in split.held_back} & {photo.path for photo in split.training}


def test_a_photo_in_two_rooms_is_reported_and_tests_nothing():
    told = []
    split = split_photos(album("office", [0, 1, 2, 3, 4]) + album("den", [0, 1, 2, 3, 5]), 0, told.append)
    assert sorted(photo.path.name for photo in split.held_back) == ["4", "5"]
    assert ["different rooms" in line for line in told] == [True] * 4


def test_a_room_with_one_view_is_trained_on_and_its_score_called_unfair():
    told = []
    split = split_photos(album("office", [0] * 10) + album("den", range(1, 6)), 0, told.append)
    assert Counter(photo.room for photo in split.training) == {"office": 8, "den": 4}
    assert ["'office' are too alike" in line for line in told] == [True]


def test_batches_hold_every_room_equally_under_its_own_number():
    photos = album("den", range(20), "red") + album("office", [20], "blue")
    drawn = list(batches(photos, ["den", "office"], side=64, steps=2, seed=0))
    assert len(drawn) == 2
    for pictures_rgb, numbers in drawn:
        assert pictures_rgb.shape == (BATCH, 64, 64, 3)
        assert np.bincount(numbers).tolist() == [BATCH // 2] * 2
        assert (pictures_rgb.mean(axis=(1, 2)).argmax(axis=1) == 2 * numbers).all()

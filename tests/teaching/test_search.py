import cv2
import numpy as np
import pytest

from shroudcam.app.teaching.calibration import Calibration
from shroudcam.app.teaching.lessons import Thing
from shroudcam.app.teaching.search import Search
from shroudcam.filters.grid import box_of
from shroudcam.filters.rules import BASIC_SCORE, OPTIMAL_SCORE
from shroudcam.values import Instance

THINGS = [Thing("red", False, {})]


class FindsRed:
    def __init__(self):
        self.shares = []

    def __call__(self, image, things, share):
        self.shares.append(share)
        count, regions = cv2.connectedComponents(np.uint8(image[..., 2] > 160))
        return [Instance.boxed("red", 1.0, box_of(np.uint8(regions == number))) for number in range(1, count)]


def room(*lefts, red=255):
    image = np.full((360, 640, 3), 100, np.uint8)
    for left in lefts:
        image[100:160, left : left + 60, 2] = red
    return image


def lefts(found):
    return sorted(round(item.box.x0 * 640) for item in found)


def test_noise_costs_no_search():
    search = Search(find := FindsRed())
    search.everywhere(room(40), THINGS)
    noisy = (room(40) + np.random.default_rng(0).normal(0, 4, (360, 640, 3))).clip(0, 255).astype(np.uint8)
    assert lefts(search.everywhere(noisy, THINGS)) == [40]
    assert find.shares == [1]


def test_a_change_is_searched_and_the_rest_is_kept():
    search = Search(find := FindsRed())
    for places in ([40], [40, 500], [40, 460], [460], []):
        assert lefts(search.everywhere(room(*places), THINGS)) == pytest.approx(places, abs=1)
    assert max(find.shares[1:]) < 0.35


def test_a_thing_at_the_edge_of_a_change_is_not_cut_in_two():
    search = Search(FindsRed())
    search.everywhere(room(180), THINGS)
    assert lefts(search.everywhere(room(180, 300), THINGS)) == pytest.approx([180, 300], abs=1)


def test_a_slow_fade_is_noticed():
    search = Search(FindsRed())
    for red in range(100, 180):
        found = search.everywhere(room(300, red=red), THINGS)
    assert found


def test_other_things_and_thorough_checks_search_it_all():
    search = Search(find := FindsRed())
    search.everywhere(room(), THINGS)
    search.everywhere(room(), THINGS, afresh=True)
    search.everywhere(room(), [Thing("red", False, {})])
    assert find.shares == [1, 1, 1]


def test_calibration_meets_both_thresholds():
    scores = map(Calibration(basic=-3, optimal=-2).score, (-1e6, -3, -2, 1e6))
    assert list(scores) == pytest.approx([0, BASIC_SCORE, OPTIMAL_SCORE, 1])

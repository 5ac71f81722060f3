import numpy as np
import pytest

from shroudcam.values import WHOLE_FRAME, Box, Instance

LEFT, MIDDLE, RIGHT = Box(0, 0, 0.5, 1), Box(0.25, 0, 0.75, 1), Box(0.6, 0, 1, 1)
POINT = Box(0.5, 0.5, 0.5, 0.5)


@pytest.mark.parametrize(
    ("one", "other", "shared", "overlap"),
    [(LEFT, LEFT, 0.5, 1), (LEFT, MIDDLE, 0.25, 1 / 3), (LEFT, RIGHT, 0, 0), (POINT, POINT, 0, 0)],
)
def test_what_two_boxes_share(one, other, shared, overlap):
    assert one.shared_area(other) == other.shared_area(one) == pytest.approx(shared)
    assert one.overlap(other) == pytest.approx(overlap)


def test_a_box_grows_no_further_than_the_frame():
    assert LEFT.grown(0.5) == Box(0, 0, 0.75, 1)
    assert LEFT.joined(RIGHT) == Box(-1, -1, 2, 2).clipped() == WHOLE_FRAME


@pytest.mark.parametrize(
    ("box", "columns"),
    [(MIDDLE, [2, 3, 4, 5]), (Box(-0.25, 0, 0.25, 1), [0, 1]), (POINT, [4]), (Box(1, 1, 2, 2), [7])],
)
def test_a_cut_stays_in_the_picture_and_is_never_empty(box, columns):
    assert box.cut_from(np.tile(np.arange(8), (4, 1)))[0].tolist() == columns


def test_a_find_in_a_crop_is_placed_in_the_frame():
    found = Instance.boxed("cup", 0.9, LEFT).placed(MIDDLE)
    assert (found.label, found.box, found.mask_box) == ("cup", Box(0.25, 0, 0.5, 1), Box(0.25, 0, 0.5, 1))

import numpy as np
import pytest

from shroudcam.app.room_training.confusion_picture import draw_confusion
from shroudcam.app.room_training.scores import Scores


def test_scores_are_those_worked_out_by_hand():
    scores = Scores.of("abc", ["aa", "aa", "aa", "ab", "bb", "cb"])
    assert scores.counts.tolist() == [[3, 1, 0], [0, 1, 0], [0, 1, 0]]
    assert scores.precision == pytest.approx([1, 1 / 3, 0])
    assert scores.recall == pytest.approx([3 / 4, 1, 0])
    assert scores.f1 == pytest.approx([6 / 7, 1 / 2, 0])
    assert (scores.macro_f1, scores.accuracy) == pytest.approx((19 / 42, 4 / 6))


@pytest.mark.parametrize("names", [("den", "hall"), ("küche", "кухня " + "with a very long name " * 3)])
def test_the_picture_has_true_rooms_down_and_answers_across_within_its_margins(names):
    sheet = draw_confusion(Scores(names, np.array([[5, 0], [5, 0]])), "AlexNet").astype(int)
    blueness = sheet[..., 0] - sheet[..., 2]
    right, wrong = (np.argwhere(cells).mean(axis=0) for cells in (blueness > 100, blueness < -100))
    assert wrong[0] - right[0] > 50
    assert abs(wrong[1] - right[1]) < 5
    sheet[30:-30, 30:-30] = 255
    assert sheet.min() == 255

"""What can be tested of Detectron2's files without Detectron2."""

import pickle
import sys
from collections import OrderedDict

import numpy as np
import pytest

from shroudcam.models.class_names import names_file
from shroudcam.models.coco import COCO_LABELS
from shroudcam.models.detectron2_checkpoint import read_weights
from shroudcam.models.detectron2_segmenter import Detectron2Segmenter, labels_of
from shroudcam.models.errors import ModelError

WEIGHTS = OrderedDict(
    plain=np.arange(6, dtype=np.float32).reshape(2, 3),
    transposed=np.arange(6, dtype=np.float64).reshape(2, 3).T,
    swapped=np.arange(3, dtype=">f2"),
    count=np.array(7),
)


class Touch:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.PKL"


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_reads_the_zoo_format(path, protocol):
    path.write_bytes(pickle.dumps({"model": WEIGHTS, "__author__": "Detectron2 Model Zoo"}, protocol))
    np.testing.assert_equal(read_weights(path), dict(WEIGHTS))


def test_nothing_in_a_pickle_is_run(path, tmp_path):
    path.write_bytes(pickle.dumps({"model": WEIGHTS, "extra": Touch(tmp_path / "touched")}))
    with pytest.raises(ModelError, match="could run code"):
        read_weights(path)
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a whole"),
        (pickle.dumps({"model": WEIGHTS})[:-40], "not a whole"),
        (pickle.dumps([1, 2]), "not a whole"),
        (pickle.dumps({"model": {"objects": np.array([None])}}), "not a whole"),
        (pickle.dumps({"model": {"conv.weight": np.array([1, np.nan])}}), r"invalid numbers in conv\.weight"),
    ],
    ids=["empty", "cut", "list", "objects", "diverged"],
)
def test_any_other_file_is_refused(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(ModelError, match=rf"model\.PKL .*{cause}"):
        read_weights(path)


def test_classes_are_coco_unless_they_are_listed(path):
    assert labels_of(None) == labels_of(path) == COCO_LABELS
    names_file(path).write_text("Badge\nPerson\n")
    assert labels_of(path) == ("badge", "person")


def test_without_detectron2_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "detectron2", None)
    with pytest.raises(ModelError, match=r"not installed.*conda create"):
        Detectron2Segmenter(None, store=None)  # nothing is downloaded first

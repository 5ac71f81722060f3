import numpy as np
import pytest

from shroudcam.models.errors import ModelError
from shroudcam.models.onnx_metadata import metadata_of
from shroudcam.models.onnx_rooms import OnnxRooms, room_metadata, rooms_of
from tests.models.room_file import SIDE, write_room_file

RED, BLUE = (0, 0, 255), (255, 0, 0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rooms.onnx"


def likeliest(chances):
    return max(chances, key=chances.get)


def test_the_file_carries_its_rooms(path):
    rooms = ("küche", "living room", "書斎")
    recogniser = OnnxRooms(write_room_file(path, rooms))
    assert recogniser.rooms == rooms_of(path) == rooms
    chances = recogniser.recognise(np.full((720, 1280, 3), RED, np.uint8))
    assert likeliest(chances) == "küche"
    assert sum(chances.values()) == pytest.approx(1)


def test_people_are_painted_out(path):
    recogniser = OnnxRooms(write_room_file(path))
    image, people = np.full((360, 640, 3), RED, np.uint8), np.zeros((36, 64), np.uint8)
    image[:, 200:], people[:, 20:] = BLUE, 255
    assert likeliest(recogniser.recognise(image)) == "office"
    assert likeliest(recogniser.recognise(image, people)) == "bathroom"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metadata": {}}, "names no rooms"),
        ({"metadata": room_metadata(["office", "office", "hall"], SIDE)}, "description is damaged"),
        ({"metadata": room_metadata(["office", "hall"], SIDE)}, "does not match its rooms"),
        ({"metadata": room_metadata(["office", "hall", "den"], SIDE + 1)}, "does not run"),
        ({"weights": np.full((3, 3), np.nan)}, "no usable answer"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_on_loading(path, options, cause):
    with pytest.raises(ModelError, match=f"rooms.onnx is not a room model: .*{cause}"):
        OnnxRooms(write_room_file(path, **options))


def test_a_file_cut_short_anywhere_is_refused(path):
    whole = write_room_file(path).read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(ModelError, match=r"rooms\.onnx"):
            rooms_of(path)


@pytest.mark.parametrize("contents", [b"PK\x03\x04" + bytes(99), b"version https", bytes(99), b"\xff" * 99])
def test_other_files_are_not_taken_for_onnx(path, contents):
    path.write_bytes(contents)
    with pytest.raises(ModelError, match="not an ONNX file"):
        metadata_of(path)


def test_a_missing_file_is_named(path):
    with pytest.raises(ModelError, match=r"Cannot read .*rooms\.onnx"):
        rooms_of(path)

"""What `train-rooms` refuses before it needs PyTorch."""

import sys

import pytest

from shroudcam.values import ShroudcamError


@pytest.fixture(autouse=True)
def _without_pytorch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torchvision", None)


def test_without_pytorch_the_install_command_is_given(train_rooms, out):
    with pytest.raises(ShroudcamError, match="-m pip install torch torchvision") as caught:
        train_rooms()
    assert sys.executable in str(caught.value)
    assert not list(out.iterdir())


@pytest.mark.parametrize("name", ["rooms.onnx", "rooms-confusion.png"])
def test_an_output_that_exists_is_kept(train_rooms, out, name):
    (out / name).write_text("mine")
    with pytest.raises(ShroudcamError, match=f"{name} exists already"):
        train_rooms()
    with pytest.raises(ShroudcamError, match="PyTorch"):
        train_rooms("--force")
    assert [file.read_text() for file in out.iterdir()] == ["mine"]


def test_an_output_with_no_folder_is_refused(train_rooms):
    with pytest.raises(ShroudcamError, match="there is no folder"):
        train_rooms("-o", "missing/rooms.onnx")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--weights", __file__, "--from-scratch"], "either"),
        (["--weights", "missing.pth"], "does not exist"),
        (["--output", "rooms.png"], ".onnx"),
        (["--epochs", "0"], "--epochs"),
        (["--seed", "-1"], "--seed"),
    ],
)
def test_wrong_usage(train_rooms, options, cause):
    result = train_rooms(*options)
    assert result.exit_code == 2
    assert cause in result.stderr

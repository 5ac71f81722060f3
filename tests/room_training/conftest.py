import signal

import pytest
from typer.testing import CliRunner

from shroudcam.app.cli.main import build_cli
from tests.room_training.albums import write_album


@pytest.fixture
def rooms(tmp_path):
    write_album(tmp_path / "rooms/Living_Room", 10, tint="red")
    write_album(tmp_path / "rooms/Küche", 10, first=10, tint="blue")
    return tmp_path / "rooms"


@pytest.fixture
def out(tmp_path, monkeypatch):
    """The working folder."""
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def train_rooms(rooms, out):
    def run(*options):
        arguments = ["train-rooms", *map(str, (rooms, *options))]
        return CliRunner().invoke(build_cli(int, int), arguments, catch_exceptions=False)

    before = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, before)

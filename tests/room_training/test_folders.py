import os

import numpy as np
import pytest
from PIL import Image

from shroudcam.app.room_training.folders import RoomFolderError, find_photos
from shroudcam.app.room_training.photos import read_photos
from shroudcam.media.ports import SourceError
from tests.room_training.albums import write_album


def counts_in(folder, told=None):
    found = find_photos(folder, ([] if told is None else told).append)
    return {room: len(photos) for room, photos in found.items()}


@pytest.mark.parametrize(
    ("name", "room"),
    [
        ("Living_Room", "living room"),
        ("livingroom", "living room"),
        ("DINING-ROOM", "dining room"),
        ("Cafe", "café"),
        ("Ku\u0308che", "küche"),
        ("Guest_ Room", "guest room"),
        ("書斎", "書斎"),
    ],
)
def test_a_folder_names_its_room(tmp_path, name, room):
    write_album(tmp_path / name)
    write_album(tmp_path / "office")
    assert counts_in(tmp_path) == {room: 5, "office": 5}


def test_nested_folders_count_and_clutter_does_not(tmp_path):
    for folder in (
        "kitchen",
        "kitchen/2024/May",
        "Bed_Room",
        "bedroom",
        ".trash",
        "__MACOSX",
        "kitchen/.thumbs",
    ):
        write_album(tmp_path / folder)
    (tmp_path / "garage").mkdir()
    for file in ("loose.jpg", "kitchen/clip.mov", "kitchen/._0.jpg", "kitchen/Thumbs.db", "bedroom/A.JPG"):
        (tmp_path / file).touch()
    told = []
    assert counts_in(tmp_path, told) == {"bedroom": 11, "kitchen": 10}
    assert len(told) == 2
    assert "garage holds no photos" in told[0]
    assert ": 2, such as" in told[1]


def test_collections_of_rooms_are_merged(tmp_path):
    for folder in ("flat/kitchen", "flat/study", "house/Kitchen"):
        write_album(tmp_path / folder)
    assert counts_in(tmp_path) == {"kitchen": 10, "study": 5}


def test_albums_inside_rooms_are_not_taken_for_rooms(tmp_path):
    for folder in ("study/day", "study/night", "den/day", "den/night"):
        write_album(tmp_path / folder)
    assert counts_in(tmp_path) == {"den": 10, "study": 10}


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_are_followed_but_not_in_circles(tmp_path):
    write_album(tmp_path / "elsewhere")
    write_album(tmp_path / "rooms/office")
    (tmp_path / "rooms/kitchen").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "rooms/office/again").symlink_to(tmp_path / "rooms/office")
    assert counts_in(tmp_path / "rooms") == {"kitchen": 5, "office": 5}


def test_a_name_that_nearly_is_a_built_in_one_is_pointed_out(tmp_path):
    write_album(tmp_path / "Bathrooms")
    write_album(tmp_path / "garage")
    told = []
    counts_in(tmp_path, told)
    assert told == ["'bathrooms' is a room of its own. For the rules of 'bathroom', give it that name."]


@pytest.mark.parametrize(
    ("albums", "cause"),
    [
        ({".": 9}, "It has none"),
        ({"kitchen": 9}, "It has only kitchen"),
        ({"kitchen": 9, "office": 4}, "office has 4"),
        ({"kitchen": 5, "hall, upstairs": 5}, "cannot be a room's name"),
    ],
)
def test_a_folder_that_cannot_be_trained_on_is_refused(tmp_path, albums, cause):
    for name, count in albums.items():
        write_album(tmp_path / name, count)
    with pytest.raises(RoomFolderError, match=cause):
        counts_in(tmp_path)


def test_phone_photos_are_read_upright_and_damaged_ones_reported(tmp_path):
    upright = np.zeros((64, 48, 3), np.uint8)
    upright[:32] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "turned.jpg", exif=exif)
    Image.fromarray(upright).save(tmp_path / "phone.heic")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "turned.jpg").read_bytes()[:300])
    damaged, *photos = read_photos({"office": sorted(tmp_path.iterdir())})
    assert isinstance(damaged, SourceError)
    assert [(p.image_bgr[:100].min() > 240, p.image_bgr[-100:].max() < 15) for p in photos] == [
        (True, True)
    ] * 2

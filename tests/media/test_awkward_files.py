"""Files as real devices save them. They may not be redistributed, so they lie beside the project."""

from pathlib import Path

import cv2
import pytest

from shroudcam.media.formats import Kind, kind_of
from shroudcam.media.photo import read_photo, write_photo
from shroudcam.media.video_reader import VideoReader
from tests.media.clips import copy, stream_types

FOLDER = Path(__file__).parents[3] / "shared" / "data" / "awkward"

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="needs the sample files in ../shared")


def samples(kind):
    return [pytest.param(path, id=path.name) for path in sorted(FOLDER.glob("*")) if kind_of(path) is kind]


@pytest.mark.parametrize("path", samples(Kind.VIDEO))
def test_videos(tmp_path, path):
    source, result = VideoReader(path), VideoReader(copy(path, tmp_path / path.name))
    assert stream_types(result.path) == ["video"] + ["audio"] * stream_types(path).count("audio")
    for before, after in zip(source.frames(), result.frames(), strict=True):
        assert after.time_s == pytest.approx(before.time_s, abs=0.002)
        assert cv2.PSNR(before.image_bgr, after.image_bgr) > 30
    if source.duration_s:
        assert result.duration_s == pytest.approx(source.duration_s, abs=0.034)


@pytest.mark.parametrize("path", samples(Kind.PHOTO))
def test_photos(tmp_path, path):
    photo = read_photo(path)
    write_photo(output := tmp_path / path.name, photo, [photo.image_bgr])
    assert cv2.PSNR(read_photo(output).image_bgr, photo.image_bgr) > 30
    assert not [
        word for word in (b"Exif\0", b"ns.adobe.com", b"ftypisom", b"ftypmp4") if word in output.read_bytes()
    ]

"""Files with several pages, views or animation frames."""

import struct
import tracemalloc

import numpy as np
import pytest
from PIL import ExifTags
from PIL import Image as Pillow

from shroudcam.media import image_spool
from shroudcam.media import photo as photo_module
from shroudcam.media.photo import read_photo, write_photo
from shroudcam.media.ports import SinkError, SourceError
from tests.media.clips import alike, card
from tests.media.test_photo import copy, pillow

PAGES = [card(), card(64, 128)[::-1], card(200, 80)[:, ::-1]]
FRAMES = [card(), card()[::-1], card()[:, ::-1]]


def save_images(path, images, format_name=None, **options):
    first, *rest = map(pillow, images)
    first.save(path, format_name, save_all=True, append_images=rest, **options)
    return path


def save_tiff(path, pages):
    """Write (image, tags) pairs, so that each page has tags of its own."""
    first, *rest = pictures = [pillow(image) for image, _ in pages]
    for picture, (_, tags) in zip(pictures, pages, strict=True):
        picture.encoderinfo = {"tiffinfo": tags}
    first.save(path, save_all=True, append_images=rest)
    return path


def assert_frames(path, expected):
    frames = list(read_photo(path).iter_frames())
    assert len(frames) == len(expected)
    assert all(alike(frame.image_bgr, image, 12) for frame, image in zip(frames, expected, strict=True))


def build_box(name, payload):
    return struct.pack(">I4s", 8 + len(payload), name) + payload


@pytest.mark.parametrize("output_name", ["out.tiff", "out.heic"])
@pytest.mark.parametrize("source_name", ["in.tiff", "in.heic"])
def test_write_photo_keeps_pages_of_different_sizes(tmp_path, monkeypatch, source_name, output_name):
    monkeypatch.setattr(image_spool, "MAX_MEMORY_BYTES", 0)
    assert_frames(copy(save_images(tmp_path / source_name, PAGES), tmp_path / output_name), PAGES)


def test_read_photo_puts_primary_heic_image_first(tmp_path):
    assert_frames(save_images(tmp_path / "in.heic", PAGES, primary_index=1), [PAGES[1], PAGES[0], PAGES[2]])


def test_read_photo_orients_each_tiff_page_and_skips_thumbnails(tmp_path):
    pages = [
        (card(48, 32), {ExifTags.Base.NewSubfileType: 1}),
        (card(), {ExifTags.Base.Orientation: 6}),
        (card(), {ExifTags.Base.NewSubfileType: 2}),
    ]
    assert_frames(save_tiff(tmp_path / "in.tiff", pages), [np.rot90(card(), -1), card()])


@pytest.mark.parametrize("kept_ratio", [0.4, 0.67, 0.9])
@pytest.mark.parametrize("compression", ["raw", "tiff_adobe_deflate"])
def test_read_photo_refuses_truncated_multi_page_tiff(tmp_path, compression, kept_ratio):
    noise = np.random.default_rng(0).integers(0, 256, (3, 64, 96, 3), np.uint8)
    path = save_images(tmp_path / "in.tiff", noise, compression=compression)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept_ratio)])
    with pytest.raises(SourceError, match="damaged"):
        list(read_photo(path).iter_frames())


@pytest.mark.parametrize(
    ("source_name", "output_name", "remedy"),
    [
        ("in.tiff", "out.jpg", r"3 pages.*\.tiff"),
        ("in.heic", "out.png", r"3 pages.*\.heic"),
        ("in.gif", "out.jpg", r"3 animation frames.*\.gif"),
        ("in.webp", "out.tiff", r"3 animation frames.*\.webp"),
    ],
)
def test_write_photo_refuses_format_that_would_lose_frames(tmp_path, source_name, output_name, remedy):
    with pytest.raises(SinkError, match=remedy):
        copy(save_images(tmp_path / source_name, FRAMES), tmp_path / output_name)
    assert [path.name for path in tmp_path.iterdir()] == [source_name]


@pytest.mark.parametrize("output_name", ["out.jpg", "out.tiff"])
def test_write_photo_keeps_mpo_views(tmp_path, output_name):
    assert_frames(copy(save_images(tmp_path / "in.jpg", FRAMES, "MPO"), tmp_path / output_name), FRAMES)


@pytest.mark.parametrize("extra", ["small", "gray", "gain map", "typed thumbnail", "cut off"])
def test_write_photo_drops_auxiliary_jpeg_images(tmp_path, extra):
    second = pillow(card(48, 32) if extra == "small" else card()).convert("L" if extra == "gray" else "RGB")
    second.encoderinfo = {"xmp": b"<apdi:AuxiliaryImageType/>"} if extra == "gain map" else {}
    pillow(card()).save(path := tmp_path / "in.jpg", "MPO", save_all=True, append_images=[second])
    data = bytearray(path.read_bytes())
    if extra == "typed thumbnail":
        struct.pack_into(
            "<I", data, data.index(struct.pack("<I", 0x030000), data.index(b"MPF")) + 16, 0x010001
        )
    path.write_bytes(data[: data.rindex(b"\xff\xd8\xff")] if extra == "cut off" else data)
    assert copy(path, tmp_path / "out.jpg").read_bytes().count(b"\xff\xd8\xff") == 1
    assert_frames(copy(path, tmp_path / "out.png"), [card()])


def test_read_photo_refuses_avif_with_several_still_images(tmp_path):
    picture = pillow(card())
    picture.putalpha(100)
    picture.save(path := tmp_path / "in.avif")
    assert read_photo(path).frame_count == 1
    # Without its reference to the main image, the alpha plane is an image of its own.
    path.write_bytes(path.read_bytes().replace(b"auxl", b"none"))
    with pytest.raises(SourceError, match="2 still images"):
        read_photo(path)


def test_read_photo_refuses_heif_sequence(tmp_path):
    pillow(card()).save(path := tmp_path / "in.heic")
    path.write_bytes(path.read_bytes() + build_box(b"moov", build_box(b"mvhd", bytes(100))))
    with pytest.raises(SourceError, match="image sequence"):
        read_photo(path)


def test_read_photo_applies_pixel_limit_per_frame(tmp_path, monkeypatch):
    monkeypatch.setattr(photo_module, "MAX_PHOTO_PIXELS", 96 * 64)
    assert_frames(save_images(tmp_path / "in.gif", FRAMES), FRAMES)
    with pytest.raises(SourceError, match="per page or frame"):
        read_photo(save_images(tmp_path / "in.tiff", PAGES))


@pytest.mark.parametrize("suffix", [".png", ".webp", ".avif"])
def test_write_photo_keeps_transparency_that_starts_in_later_frame(tmp_path, suffix):
    first, second = (pillow(image).convert("RGBA") for image in FRAMES[:2])
    second.paste((0, 0, 0, 0), (4, 4, 48, 32))
    first.save(tmp_path / "in.png", save_all=True, append_images=[second])
    opaque, transparent = read_photo(copy(tmp_path / "in.png", tmp_path / f"out{suffix}")).iter_frames()
    assert opaque.alpha is None
    assert transparent.alpha[8, [8, 88]].tolist() == [0, 255]


def test_write_photo_bounds_memory_for_long_animation(tmp_path, monkeypatch):
    monkeypatch.setattr(image_spool, "MAX_MEMORY_BYTES", 2**20)
    images = [np.roll(card(320, 180), shift, axis=1) for shift in range(100)]
    photo = read_photo(save_images(tmp_path / "in.png", images))
    tracemalloc.start()  # NumPy reports its arrays
    try:
        write_photo(tmp_path / "out.gif", photo, (frame.image_bgr for frame in photo.iter_frames()))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < sum(image.nbytes for image in images) / 4
    with Pillow.open(tmp_path / "out.gif") as output:
        assert output.n_frames == len(images)
    assert_frames(tmp_path / "out.gif", images)

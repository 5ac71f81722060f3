import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, ImageCms, ImageOps
from PIL import Image as Pillow

from shroudcam.media.formats import PHOTO_FORMATS
from shroudcam.media.photo import read_photo, write_photo
from shroudcam.media.ports import SinkError, SourceError
from tests.media.clips import alike, card


def pillow(image_bgr):
    return Pillow.fromarray(image_bgr[..., ::-1])


def copy(source, output):
    photo = read_photo(source)
    write_photo(output, photo, [frame.image_bgr for frame in photo.iter_frames()])
    return output


def rgba(path):
    with Pillow.open(path) as picture:
        return np.array(picture.convert("RGBA"))


@pytest.mark.parametrize("suffix", PHOTO_FORMATS)
def test_every_format_keeps_its_colours(tmp_path, suffix):
    pillow(card()).save(tmp_path / "in.png")
    output = copy(tmp_path / "in.png", tmp_path / f"写真 1{suffix.upper()}")
    assert alike(rgba(output)[..., 2::-1], card())
    assert alike(read_photo(output).image_bgr, card())


@pytest.mark.parametrize("suffix", [".jpg", ".heic", ".tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(tmp_path, orientation, suffix):
    picture = pillow(card())
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    picture.save(tmp_path / f"in{suffix}", exif=picture.getexif().tobytes())
    expected = np.asarray(ImageOps.exif_transpose(picture))[..., ::-1]
    assert alike(read_photo(tmp_path / f"in{suffix}").image_bgr, expected)


@pytest.mark.parametrize(
    ("mode", "name"), [("CMYK", "a.jpg"), ("P", "a.png"), ("RGBA", "a.png"), ("LAB", "a.tif")]
)
def test_colour_modes(tmp_path, mode, name):
    image = card() // 4 + 90 if mode == "LAB" else card()
    pillow(image).convert(mode).save(tmp_path / name)
    assert alike(read_photo(tmp_path / name).image_bgr, image)


def test_16_bits_are_scaled_not_clipped(tmp_path):
    Pillow.fromarray(np.array([[0, 257 * 100, 65535]], np.uint16)).save(tmp_path / "a.png")
    assert read_photo(tmp_path / "a.png").image_bgr[0, :, 0].tolist() == [0, 100, 255]


def test_a_colour_profile_is_applied_and_a_broken_one_ignored(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    for profile, expected in ((swapped, card()[..., ::-1]), (b"nonsense", card())):
        pillow(card()).save(tmp_path / "a.png", icc_profile=profile)
        assert alike(read_photo(tmp_path / "a.png").image_bgr, expected)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic", ".avif", ".tiff"])
def test_no_metadata_or_appended_clip_survives(tmp_path, suffix):
    exif = Pillow.Exif()
    exif[ExifTags.Base.Model] = "SECRET phone"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "SECRET place"
    source = tmp_path / f"in{suffix}"
    pillow(card()).save(source, exif=exif.tobytes(), xmp=b"<x>SECRET xmp</x>", comment=b"SECRET comment")
    assert b"SECRET" in source.read_bytes()
    if suffix == ".jpg":
        source.write_bytes(source.read_bytes() + b"ftypmp42 SECRET motion clip")
    assert b"SECRET" not in copy(source, tmp_path / f"out{suffix}").read_bytes()


@pytest.mark.parametrize("suffix", [".png", ".webp", ".gif", ".tiff", ".heic", ".jpg"])
def test_colour_under_transparent_pixels_cannot_reach_the_output(tmp_path, suffix):
    outputs = []
    for index, hidden in enumerate((0, 200)):
        pixels = np.dstack([card(), np.full((64, 96), 255, np.uint8)])
        pixels[:, :48] = (hidden, 50, hidden, 0)
        Pillow.fromarray(pixels).save(tmp_path / "in.png")
        outputs.append(copy(tmp_path / "in.png", tmp_path / f"{index}{suffix}"))
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
    assert rgba(outputs[0])[8, [8, 88], 3].tolist() == [255 if suffix == ".jpg" else 0, 255]


def test_a_cover_also_hides_what_the_transparency_draws(tmp_path):
    pixels = np.zeros((64, 96, 4), np.uint8)
    pixels[20:40, 20:24, 3] = pixels[36:40, 20:40, 3] = 255  # a black L
    Pillow.fromarray(pixels).save(tmp_path / "in.png")
    photo = read_photo(tmp_path / "in.png")
    assert photo.image_bgr.std() > 0, "the detectors must see it"
    write_photo(tmp_path / "out.png", photo, [np.full_like(photo.image_bgr, 128)])
    alpha = rgba(tmp_path / "out.png")[..., 3]
    assert alpha[20:40, 20:40].all() and not alpha[:, 50:].any()


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp", ".avif"])
def test_animations_keep_their_frames_and_times(tmp_path, suffix):
    images = [card(), card()[::-1], card()[:, ::-1]]
    first, *rest = map(pillow, images)
    first.save(tmp_path / f"in{suffix}", save_all=True, append_images=rest, duration=[50, 300, 120], loop=0)
    photo = read_photo(copy(tmp_path / f"in{suffix}", tmp_path / f"out{suffix}"))
    assert [frame.time_s for frame in photo.iter_frames()] == pytest.approx([0, 0.05, 0.35])
    assert all(
        alike(frame.image_bgr, image, 12) for frame, image in zip(photo.iter_frames(), images, strict=True)
    )


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic", ".avif", ".gif", ".tiff"])
def test_a_photo_that_was_cut_off_is_refused(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    pillow(np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(SourceError, match="damaged"):
        read_photo(path)


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_an_oversized_photo_is_refused_from_its_header(tmp_path, side):
    pillow(card()).save(path := tmp_path / "a.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(SourceError, match="120 megapixels"):
        read_photo(path)


def test_the_input_is_not_overwritten(tmp_path):
    pillow(card()).save(tmp_path / "a.png")
    photo = read_photo(tmp_path / "a.png")
    with pytest.raises(SinkError, match="is the input"):
        write_photo(photo.path, photo, [photo.image_bgr], overwrite=True)

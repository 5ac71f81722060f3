"""Find which of a photo file's images are content, as opposed to thumbnails, depth maps and gain maps."""

import mmap
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PIL import ExifTags
from PIL import Image as Pillow
from PIL.MpoImagePlugin import MpoImageFile
from PIL.TiffImagePlugin import TiffImageFile

from shroudcam.media.ports import SourceError

_TIFF_REDUCED_OR_MASK = 0b101  # bits of NewSubfileType
_TIFF_REDUCED = 2  # a value of the older SubfileType
_MP_ENTRIES = 0xB002
_AUXILIARY_MARKERS = (b"hdrgm", b"gainmap", b"auxiliaryimagetype", b"depth", b"iso:ts:21496")
_IMAGE_ITEM_TYPES = (b"av01", b"grid", b"iovl", b"iden")


def list_frame_indices(picture: Pillow.Image, path: Path) -> list[int]:
    """Return the index, for `picture.seek`, of each page or animation frame, from the headers alone.

    Raises:
        SourceError: The file has content that its decoder would omit.
    """
    indices = list(range(getattr(picture, "n_frames", 1)))
    if isinstance(picture, TiffImageFile):
        return [index for index in indices if _is_tiff_page(picture, index)] or [0]
    if isinstance(picture, MpoImageFile):
        main_size = picture.size
        return [0, *(index for index in indices[1:] if _is_mpo_view(picture, index, main_size))]
    if picture.format in ("HEIF", "AVIF"):
        _check_heif_is_decodable(path, picture.format, len(indices))
        return sorted(indices, key=lambda index: index != picture.tell())  # it opens at the primary image
    # An animated PNG may begin with a fallback for viewers that cannot play it.
    return indices[1:] if len(indices) > 1 and picture.info.get("default_image") else indices


def _is_tiff_page(picture: TiffImageFile, index: int) -> bool:
    picture.seek(index)
    return (
        not picture.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _TIFF_REDUCED_OR_MASK
        and picture.tag_v2.get(ExifTags.Base.SubfileType) != _TIFF_REDUCED
    )


def _is_mpo_view(picture: MpoImageFile, index: int, main_size: tuple[int, int]) -> bool:
    assert picture.mpinfo is not None
    image_type = picture.mpinfo[_MP_ENTRIES][index]["Attribute"]["MPType"]
    if image_type != "Undefined":
        return bool(image_type.startswith(("Multi-Frame", "Baseline")))
    # Phones leave the type of their maps undefined, and some programs that of every further picture.
    with suppress(OSError, ValueError, SyntaxError):  # editors cut the maps off and keep their entries
        picture.seek(index)
        metadata = b"".join(segment for _, segment in picture.applist).lower()
        return (
            picture.mode != "L"
            and picture.width * picture.height >= main_size[0] * main_size[1]
            and not any(marker in metadata for marker in _AUXILIARY_MARKERS)
        )
    return False


def _check_heif_is_decodable(path: Path, format_name: str, frame_count: int) -> None:
    """libheif, as Pillow uses it, skips sequences, and libavif every still image but the primary one."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        boxes = {name: (start, end) for name, start, end in _iter_boxes(data, 0, len(data))}
        if format_name == "HEIF" and b"moov" in boxes:
            raise SourceError(
                f"{path} holds a HEIF image sequence, which cannot be decoded. "
                "Export it as a video, or export one still image."
            )
        if format_name == "AVIF" and frame_count == 1 and b"meta" in boxes:
            start, end = boxes[b"meta"]
            if (image_count := _count_image_items(data[start:end])) > 1:
                raise SourceError(
                    f"{path} holds {image_count} still images, and only the first of an AVIF file can be "
                    "decoded. Export each image to a file of its own."
                )


def _count_image_items(meta: bytes) -> int:
    """Count the items of a `meta` box that are neither hidden nor a part, thumbnail or map of another."""
    images, dependents = set(), set()
    for name, start, end in _iter_boxes(meta, 4, len(meta)):
        if name == b"iinf":
            for _, entry, _ in _iter_boxes(meta, start + (8 if meta[start] else 6), end):
                layout = ">3xBI2x4s" if meta[entry] > 2 else ">3xBH2x4s"
                flags, item_id, item_type = struct.unpack_from(layout, meta, entry)
                if item_type in _IMAGE_ITEM_TYPES and not flags & 1:
                    images.add(item_id)
        elif name == b"iref":
            id_code = "I" if meta[start] else "H"
            header = struct.Struct(f">{id_code}H")
            for reference, entry, _ in _iter_boxes(meta, start + 4, end):
                item_id, count = header.unpack_from(meta, entry)
                if reference in (b"thmb", b"auxl"):
                    dependents.add(item_id)
                elif reference == b"dimg":
                    dependents.update(struct.unpack_from(f">{count}{id_code}", meta, entry + header.size))
    return len(images - dependents)


def _iter_boxes(data: bytes | mmap.mmap, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Yield the type, and the start and end of the payload, of each ISO base media box in a range."""
    while start + 8 <= end:
        (size, name), header_size = struct.unpack_from(">I4s", data, start), 8
        if size == 1:
            size, header_size = int.from_bytes(data[start + 8 : start + 16]), 16
        size = size or end - start
        if size < header_size:
            return
        yield name, start + header_size, min(start + size, end)
        start += size

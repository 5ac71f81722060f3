"""Photos, multi-page images and animations: read upright, and written from their pixels alone."""

import struct
import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import pillow_heif
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from shroudcam.media.containers import require_file
from shroudcam.media.formats import PHOTO_FORMATS
from shroudcam.media.image_spool import ImageSpool
from shroudcam.media.output_file import atomic_output, writing
from shroudcam.media.photo_colours import to_bgr
from shroudcam.media.photo_index import list_frame_indices
from shroudcam.media.ports import SinkError, SourceError
from shroudcam.media.sizes import MAX_PHOTO_PIXELS
from shroudcam.values import Image, Mask, Size, size_of

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

_READABLE = sorted(set(PHOTO_FORMATS.values()))  # Pillow knows more, and hands some to other programs
_ANIMATED = ("GIF", "PNG", "WEBP", "AVIF")
_MULTI_PAGE = ("TIFF", "HEIF")
_OPAQUE = ("JPEG", "MPO", "BMP")
_DECODE_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    LookupError,
    TypeError,
    struct.error,
)
_BACKDROP = 128  # shows the detectors both black and white drawings
_DEFAULT_LENGTH_S = 0.1  # what browsers give a frame that states none
_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 93, "subsampling": "4:4:4"},
    "MPO": {"quality": 93, "subsampling": "4:4:4"},
    "PNG": {"compress_level": 3},
    "WEBP": {"quality": 95},
    "HEIF": {"quality": 75, "enc_params": {"preset": "ultrafast"}},
    "AVIF": {"quality": 85, "speed": 8},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    "GIF": {"disposal": 2},  # else a frame shows through the next one's transparent parts
}


class PhotoFrame(NamedTuple):
    """A page, or a frame of an animation."""

    image_bgr: Image  # mid-grey where it is transparent
    alpha: Mask | None
    time_s: float
    duration_s: float


@dataclass(frozen=True)
class Photo:
    """Only the first frame is held in memory."""

    path: Path
    format_name: str  # Pillow's
    frame_indices: tuple[int, ...]
    first_frame: PhotoFrame
    loop: int | None

    @property
    def image_bgr(self) -> Image:
        return self.first_frame.image_bgr

    @property
    def size(self) -> Size:
        return size_of(self.image_bgr)

    @property
    def frame_count(self) -> int:
        return len(self.frame_indices)

    @property
    def is_animated(self) -> bool:
        """Otherwise its frames are independent pages, whose sizes may differ."""
        return self.frame_count > 1 and self.format_name in _ANIMATED

    def iter_frames(self) -> Generator[PhotoFrame]:
        """Decode the frames one at a time, anew on each call. Raises SourceError."""
        if self.frame_count == 1:
            yield self.first_frame
            return
        time_s = 0.0
        with _open_picture(self.path) as picture:
            for index in self.frame_indices:
                frame = _decode_frame(picture, self.path, index, time_s)
                if self.is_animated:
                    # A GIF frame may extend beyond the canvas. Viewers crop it; Pillow enlarges the canvas.
                    canvas = np.s_[: self.size.height, : self.size.width]
                    alpha = None if frame.alpha is None else frame.alpha[canvas]
                    frame = frame._replace(
                        image_bgr=np.ascontiguousarray(frame.image_bgr[canvas]), alpha=alpha
                    )
                    time_s += frame.duration_s
                yield frame


def read_photo(path: Path | str) -> Photo:
    """Read the headers and the first frame. Raises SourceError."""
    path = Path(path)
    require_file(path)
    with _open_picture(path) as picture, _translate_read_errors(path):
        format_name, indices = picture.format or "", list_frame_indices(picture, path)
        if format_name not in _ANIMATED:
            for index in indices:
                _seek_frame(picture, path, index)  # refuses an oversized page before any work
        first_frame = _decode_frame(picture, path, indices[0], 0.0)
        return Photo(path, format_name, tuple(indices), first_frame, picture.info.get("loop"))


def select_output_format(path: Path, photo: Photo) -> str:
    """Return Pillow's name of the format for `path`. Raise SinkError unless it holds all of `photo`."""
    if (format_name := PHOTO_FORMATS.get(path.suffix.lower())) is None:
        raise SinkError(f"Cannot write a photo as {path}: end its name in {', '.join(PHOTO_FORMATS)}.")
    capable_formats = _ANIMATED if photo.is_animated else _MULTI_PAGE
    if photo.frame_count == 1 or format_name in capable_formats:
        return format_name
    if (photo.format_name, format_name) == ("MPO", "JPEG"):
        return "MPO"
    content = "animation frames" if photo.is_animated else "pages"
    extensions = ", ".join(extension for extension, name in PHOTO_FORMATS.items() if name in capable_formats)
    raise SinkError(
        f"Cannot write {path}: {format_name} cannot hold the {photo.frame_count} {content} of {photo.path}. "
        f"Use one of these extensions: {extensions}."
    )


def write_photo(path: Path | str, photo: Photo, images: Iterable[Image], *, overwrite: bool = False) -> None:
    """Write `images`, a filtered copy of each of its frames, whole or not at all. Raises SinkError."""
    path = Path(path)
    format_name = select_output_format(path, photo)
    spool, durations_ms, has_alpha = ImageSpool(), [], False
    with closing(photo.iter_frames()) as frames:
        for image, frame in zip(images, frames, strict=True):
            alpha = None if frame.alpha is None else _opacity(image, frame.image_bgr, frame.alpha)
            spool.append(_convert_to_rgb(image, alpha, format_name))
            durations_ms.append(round(frame.duration_s * 1000))
            has_alpha |= alpha is not None
    mode = "RGBA" if has_alpha and format_name not in _OPAQUE else "RGB"
    options = dict(_SAVE_OPTIONS.get(format_name, {}))
    if photo.is_animated:
        options["duration"] = durations_ms
        if photo.loop is not None or format_name != "GIF":  # a GIF plays once by saying nothing
            options["loop"] = 1 if photo.loop is None else photo.loop
    with atomic_output(path, source=photo.path, overwrite=overwrite) as partial, writing(path):
        try:
            if format_name == "MPO":  # its writer calls save() again on each frame
                first, *rest = map(Pillow.fromarray, spool)
                first.save(partial, format_name, save_all=True, append_images=rest, **options)
            else:
                _SpooledSequence(spool, mode).save(partial, format_name, save_all=len(spool) > 1, **options)
        except (ValueError, RuntimeError) as error:  # such as a side too long for the format
            raise SinkError(f"Cannot write {path}: {error}.") from error


class _SpooledSequence(Pillow.Image):
    """Feed Pillow's writers one frame at a time. It is a new image, so it has no metadata."""

    def __init__(self, spool: ImageSpool, mode: str) -> None:
        super().__init__()
        self._spool, self._mode, self._index = spool, mode, -1
        self.n_frames, self.is_animated = len(spool), len(spool) > 1
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame >= self.n_frames:
            raise EOFError
        if frame != self._index:
            picture = Pillow.fromarray(self._spool[frame]).convert(self.mode)
            self.im, self._size, self._index = picture.im, picture.size, frame

    def tell(self) -> int:
        return self._index


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    try:
        # Pillow warns of odd metadata, which we drop, and of sizes, which we limit ourselves.
        with warnings.catch_warnings(action="ignore"):
            yield
    except Pillow.DecompressionBombError as error:
        raise _too_large(path) from error
    except UnidentifiedImageError as error:
        raise SourceError(
            f"{path} is damaged, or is not a photo in a format that Shroudcam reads."
        ) from error
    except _DECODE_ERRORS as error:
        raise SourceError(f"{path} is damaged: {str(error).strip()}.") from error


def _open_picture(path: Path) -> closing[Pillow.Image]:
    with _translate_read_errors(path):
        return closing(Pillow.open(path, formats=_READABLE))


def _seek_frame(picture: Pillow.Image, path: Path, index: int) -> None:
    picture.seek(index)
    if picture.width * picture.height > MAX_PHOTO_PIXELS:
        raise _too_large(path)


def _decode_frame(picture: Pillow.Image, path: Path, index: int, time_s: float) -> PhotoFrame:
    with _translate_read_errors(path):
        _seek_frame(picture, path, index)
        picture.load()
        image, alpha = to_bgr(ImageOps.exif_transpose(picture))
    if alpha is not None:
        image[alpha == 0] = _BACKDROP
    return PhotoFrame(image, alpha, time_s, (picture.info.get("duration") or 0) / 1000 or _DEFAULT_LENGTH_S)


def _opacity(filtered: Image, original: Image, alpha: Mask) -> Mask:
    """Transparency alone can draw a face or a word, so a box round each cover becomes opaque."""
    changed = (filtered != original).any(axis=2).astype(np.uint8)
    reach = max(changed.shape) // 50 | 1
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    alpha = alpha.copy()
    for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        alpha[y : y + height, x : x + width] = 255
    return alpha


def _convert_to_rgb(image: Image, alpha: Mask | None, format_name: str) -> Image:
    """Return RGBA instead if there is an `alpha` and the format can store it."""
    rgb: Image = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
    if alpha is None:
        return rgb
    if format_name == "GIF":  # it knows only clear and opaque
        alpha = np.where(alpha < 128, 0, 255).astype(np.uint8)
    rgb[alpha == 0] = 0
    rgba = np.dstack([rgb, alpha])
    if format_name not in _OPAQUE:
        return rgba
    picture = Pillow.fromarray(rgba)
    return np.asarray(
        Pillow.alpha_composite(Pillow.new("RGBA", picture.size, "white"), picture).convert("RGB")
    )


def _too_large(path: Path) -> SourceError:
    return SourceError(
        f"{path} is too large: the limit is {MAX_PHOTO_PIXELS // 10**6} megapixels per page or frame."
    )

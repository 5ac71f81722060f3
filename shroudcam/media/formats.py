"""The file types that we read and write, by extension."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Kind(StrEnum):
    PHOTO = "photo"
    VIDEO = "video"


@dataclass(frozen=True)
class VideoFormat:
    muxer: str
    picture_codec: str
    audio_encoder: str
    copied_audio: tuple[str, ...]  # what players expect in it; anything else is encoded anew
    near_lossless_codec: str | None = None  # replaces picture_codec for a lossless or intra-only source
    has_timestamps: bool = True  # otherwise each track starts at 0 and advances at a fixed rate


_MP4_AUDIO = ("aac", "mp3", "ac3", "eac3", "alac")
_PCM = ("pcm_s16le", "pcm_s24le")
_MP4 = VideoFormat("mp4", "libx264", "aac", _MP4_AUDIO)
_TRANSPORT_STREAM = VideoFormat("mpegts", "libx264", "aac", ("aac", "mp2", "mp3", "ac3", "eac3"))
_PROGRAM_STREAM = VideoFormat("vob", "libx264", "mp2", ("mp2", "mp3", "ac3"))

VIDEO_FORMATS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": VideoFormat("mov", "libx264", "aac", (*_MP4_AUDIO, *_PCM)),
    ".mkv": VideoFormat(
        "matroska",
        "libx264",
        "aac",
        (*_MP4_AUDIO, *_PCM, "opus", "vorbis", "flac"),
        near_lossless_codec="mjpeg",
    ),
    ".webm": VideoFormat("webm", "libvpx-vp9", "libopus", ("opus", "vorbis")),
    ".3gp": VideoFormat("3gp", "libx264", "aac", ("aac",)),
    ".avi": VideoFormat("avi", "libx264", "libmp3lame", ("mp3", "ac3", "pcm_s16le"), has_timestamps=False),
    ".flv": VideoFormat("flv", "libx264", "aac", ("aac",)),
    ".wmv": VideoFormat("asf", "libx264", "wmav2", ("wmav2",)),
    ".ts": _TRANSPORT_STREAM,
    ".mts": _TRANSPORT_STREAM,
    ".m2ts": _TRANSPORT_STREAM,
    ".mpg": _PROGRAM_STREAM,
    ".mpeg": _PROGRAM_STREAM,
}

PHOTO_FORMATS = {  # Pillow's names
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".jfif": "JPEG",
    ".png": "PNG",
    ".apng": "PNG",
    ".webp": "WEBP",
    ".gif": "GIF",
    ".heic": "HEIF",
    ".heif": "HEIF",
    ".avif": "AVIF",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".bmp": "BMP",
}


def kind_of(path: Path | str) -> Kind | None:
    suffix = Path(path).suffix.lower()
    if suffix in PHOTO_FORMATS:
        return Kind.PHOTO
    return Kind.VIDEO if suffix in VIDEO_FORMATS else None

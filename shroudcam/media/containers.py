"""Open a video file, and nothing but that file."""

from pathlib import Path

import av
from av.container import InputContainer

from shroudcam.media.ports import SourceError
from shroudcam.media.sizes import MAX_VIDEO_PIXELS

# FFmpeg goes by content, so a playlist named clip.mp4 would have it open whatever the list names.
_SELF_CONTAINED = "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,dv,gif,h264,hevc,m4v,yuv4mpegpipe"


def require_file(path: Path) -> None:
    """Also keeps out addresses, devices and pipes, which could block for ever."""
    try:
        if not path.is_file():
            raise SourceError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
        with path.open("rb") as file:
            if not file.read(1):
                raise SourceError(f"{path} is empty.")
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}.") from error


def open_container(path: Path) -> InputContainer:
    require_file(path)
    options = {
        "format_whitelist": _SELF_CONTAINED,
        "protocol_whitelist": "file",
        "max_pixels": str(2 * MAX_VIDEO_PIXELS),  # probing decodes a frame before we can look at its size
    }
    try:
        return av.open(f"file:{path}", "r", options=options)
    except av.FFmpegError as error:
        raise SourceError(
            f"{path} is damaged, was not saved to its end, or is not a video file ({error.strerror})."
        ) from error


def read_packet_times(path: Path, stream_index: int) -> list[tuple[float, float]]:
    """Return (timestamp_s, duration_s) of each packet of a stream, in file order, without decoding."""
    with open_container(path) as container:
        unit_s = float(container.streams[stream_index].time_base or 0)
        try:
            return [
                ((packet.pts or 0) * unit_s, (packet.duration or 0) * unit_s)
                for packet in container.demux(stream_index)
                if packet.size and not packet.is_discard
            ]
        except av.FFmpegError as error:
            raise SourceError(f"{path} is damaged ({error.strerror}).") from error

"""Cut the presenters out of the leak test's stages, and seat them in other rooms."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from shroudcam.values import Image, Mask

PRESENTER_SHARE = 0.3


def frames(video: Path, step: int) -> Iterator[Image]:
    with av.open(str(video)) as container:
        for frame in islice(container.decode(video=0), 0, None, step):
            yield frame.to_ndarray(format="bgr24")


def stage_videos(stages: Path) -> list[Path]:
    return [video for video in sorted(stages.iterdir()) if ".matte" not in video.suffixes]


def presenters(stages: Path) -> list[tuple[Image, Mask]]:
    """Head and chest, as a webcam frames them."""
    cutouts = []
    for video in stage_videos(stages):
        pairs = zip(frames(video, 12), frames(video.with_suffix(".matte.mkv"), 12), strict=False)
        for image, matte in islice(pairs, 5):
            matte = cv2.resize(matte[..., 0], image.shape[1::-1])
            x, y, width, height = cv2.boundingRect((matte > 127).astype(np.uint8))
            part = np.s_[y : y + min(height, width), x : x + width]
            cutouts.append((image[part], matte[part]))
    return cutouts


def with_presenter(room: Image, presenter: tuple[Image, Mask]) -> Image:
    """A 16:9 frame with the presenter at the bottom centre."""
    width, height = 640, 360
    image, matte = presenter
    area = PRESENTER_SHARE * width * height / (matte.mean() / 255)
    rows = min(height, round((area * matte.shape[0] / matte.shape[1]) ** 0.5))
    columns = min(width, round(area / rows))
    image, matte = (cv2.resize(part, (columns, rows), interpolation=cv2.INTER_AREA) for part in presenter)
    frame = cv2.resize(room, (width, height))
    place = frame[height - rows :, (width - columns) // 2 :][:, :columns]
    alpha = matte[..., None] / 255
    place[:] = image * alpha + place * (1 - alpha)
    return frame

"""Clips and photos of every size for `everywhere.py`, made from the public data."""

import shutil
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image as Pillow

from benchmarks.staging import FPS, cut_out, over, room_photo, seated, write_h264, write_video
from shroudcam.media.video_reader import VideoReader
from shroudcam.values import Image, Size

SIZES = {"480p": Size(854, 480), "720p": Size(1280, 720), "1080p": Size(1920, 1080), "4K": Size(3840, 2160)}
CLIP_FRAMES = 10 * FPS
CROWD = {477234: 0.1, 1731875: 0.26, 205665: 0.74, 484611: 0.9, 460155: 0.38, 1238870: 0.62, 519905: 0.5}
NOISE_LEVELS = 2


class Inputs:
    """Each is made on first need, and kept in `work`."""

    def __init__(self, data: Path, work: Path) -> None:
        self._data, self._work = data, work

    def clip(self, scene: str, size: str, ending: str) -> Path:
        """Motion JPEG as from a webcam for `.mkv`, and H.264 as from a recorder for `.mp4`."""
        path = self._work / f"{scene}-{size}{ending}"
        if not path.exists():
            images = _filmed(self._scene(scene), SIZES[size])
            write_video(path, images) if ending == ".mkv" else write_h264(path, images, SIZES[size])
        return path

    def photo(self, megapixels: float, ending: str) -> Path:
        path = self._work / f"photo-{megapixels}{ending}"
        if not path.exists():
            width = round((megapixels * 1e6 * 4 / 3) ** 0.5)
            (image,) = _filmed(islice(self._scene("crowd"), 1), Size(width, width * 3 // 4))
            pillow_heif.register_heif_opener()
            Pillow.fromarray(image[..., ::-1]).save(path, quality=60 if ending == ".heic" else 90)
        return path

    def folder(self, count: int) -> Path:
        path = self._work / f"photos-{count}"
        if not path.exists():
            path.mkdir()
            photos = sorted((self._data / "actions").rglob("*.jpg"))
            photos = [photos[at] for at in np.random.default_rng(0).permutation(len(photos))]
            for number, photo in zip(range(count), cycle(photos)):
                shutil.copyfile(photo, path / f"{number}.jpg")
        return path

    def _scene(self, name: str) -> Iterator[Image]:
        """Forwards and then backwards, so that it repeats without a cut."""
        room, half = room_photo(self._data, "house/living_room"), CLIP_FRAMES // 2
        if name == "empty":
            images = [room] * half
        elif name == "call":
            frames = VideoReader(self._data / "clips/doctor_desk.mp4").frames()
            images = [frame.image_bgr for frame in islice(frames, 3 * half, 4 * half)]
        else:
            images = [self._crowded(room, index / FPS) for index in range(half)]
        yield from images + images[::-1]

    def _crowded(self, room: Image, time_s: float) -> Image:
        for number, (annotation, x) in enumerate(CROWD.items()):
            room = over(seated(cut_out(self._data, annotation), time_s + number, x), room)
        return room


def _filmed(images: Iterator[Image], size: Size) -> Iterator[Image]:
    """With a sensor's noise, without which a large picture would cost a codec next to nothing."""
    noises = [np.zeros((size.height, size.width, 3), np.int8) for _ in range(3)]
    for noise in noises:
        cv2.randn(noise, (0,) * 3, (NOISE_LEVELS,) * 3)
    for image, noise in zip(images, cycle(noises)):
        yield cv2.add(cv2.resize(image, size, interpolation=cv2.INTER_CUBIC), noise, dtype=cv2.CV_8U)

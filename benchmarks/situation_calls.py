"""Play videos through the pipeline as calls, on a simulated clock. Nothing private happens in any of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.presenters import frames, stage_videos
from benchmarks.situation_models import KeptModels
from benchmarks.staging import FPS, over, there_and_back
from shroudcam.app.profile import DEFAULT_PROFILE
from shroudcam.filters.pipeline import Pipeline
from shroudcam.media.video_reader import VideoReader
from shroudcam.models.matte import SelfieMatte
from shroudcam.models.situations import PRIVATE
from shroudcam.values import Frame, Image

CHECK_S = 0.6
HEIGHT = 360  # every decision is made on a smaller copy still
CALM_S = 120

type Call = tuple[str, Iterable[Frame]]


def recorded(data: Path, stages: Path) -> Iterator[Call]:
    for video in (*stage_videos(stages), *sorted((data / "clips").iterdir())):
        yield video.name, (Frame(_small(one.image_bgr), one.time_s) for one in VideoReader(video).frames())
    for folder in sorted((data / "sequences").iterdir()):
        yield folder.name, _timed(cv2.imread(str(path)) for path in sorted((folder / "frames").iterdir()))


def in_bedrooms(data: Path, stages: Path) -> Iterator[Call]:
    bedrooms = iter(sorted((data / "rooms/web/bedroom").iterdir())[1::2])
    for video in stage_videos(stages):
        for bedroom in islice(bedrooms, 3):
            yield f"{video.name} in {bedroom.name[:16]}", _timed(_before(cv2.imread(str(bedroom)), video))


def calm(videos: Iterable[Path]) -> Iterator[Call]:
    """Each video forwards and backwards, for long enough to count how often checks are asked for."""
    for video in videos:
        images = [_small(image) for image in frames(video, 1)]
        yield f"{video.name}, looped", _timed(islice(cycle(there_and_back(images)), CALM_S * FPS))


def play(call: Iterable[Frame], models: KeptModels) -> Counter[str]:
    """With the default profile and sleeping watched too. After a false alarm the user resumes at once."""
    rules = replace(DEFAULT_PROFILE.rules(), situations=frozenset(PRIVATE))
    pipeline, counts = Pipeline(rules, SelfieMatte(models.store)), Counter[str]()
    pending, was_covered, passes = None, False, models.situation_passes
    for frame in call:
        if pending and frame.time_s >= pending.request.frame.time_s + CHECK_S:
            pipeline.accept(pending)
            pending = None
        pipeline.process(frame)
        if pipeline.looking_away:
            counts["false alarms"] += 1
            pipeline.resume()
        counts["presenter covers"] += pipeline.covers_presenter and not was_covered
        was_covered = pipeline.covers_presenter
        if not pending and (request := pipeline.next_check()):
            pending = models.examine(request)
            counts["object checks"] += request.objects
            counts["situation checks"] += bool(request.situations)
    counts["SigLIP passes"] = models.situation_passes - passes
    counts["seconds"] = round(frame.time_s)
    return counts


def _small(image: Image) -> Image:
    return cv2.resize(image, None, None, *[HEIGHT / len(image)] * 2, cv2.INTER_AREA)


def _timed(images: Iterable[Image]) -> Iterator[Frame]:
    return (Frame(image, index / FPS) for index, image in enumerate(images))


def _before(room: Image, video: Path) -> Iterator[Image]:
    for image, matte in zip(frames(video, 1), frames(video.with_suffix(".matte.mkv"), 1), strict=False):
        image = _small(image)
        size = image.shape[1::-1]
        yield over(np.dstack([image, cv2.resize(matte[..., 0], size)]), cv2.resize(room, size))

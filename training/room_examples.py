"""Generate the bathroom probe's examples: webcam-like frames of calls, rooms, walls and graphics."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from shroudcam.values import NO_ROOM, Image, Mask, Matte
from training.files import read

FOLD_COUNT = 5
_FRAME_SIZE = (512, 288)
_LOOK_TIMES_S = (0.5, 7.0, 13.0)
# Ranges of the crop's width as a fraction of the photo's, and of the presenter's fraction of the frame.
_FRAMINGS = {"wide": ((0.75, 1.0), (0.2, 0.35)), "tight": ((0.5, 0.75), (0.35, 0.5))}
_PHOTO_STEPS = {"bathroom": 1, "bedroom": 3}  # every nth photo is used, once per framing
_OTHER_PHOTO_STEP = 6
_EMPTY_PHOTO_STEP = 14
_SYNTHETIC_COUNT = 60
_WALL_HEADSHOT_COUNT = 30
# Photos of Stanford 40's `brushing_teeth` that show a clothed adult in a visible bathroom. Model-labelled.
_STANFORD_BATHROOMS = (
    *(10, 19, 21, 23, 37, 44, 45, 56, 63, 96, 108, 116),
    *(117, 119, 134, 137, 154, 159, 161, 162, 166, 173, 186),
)


@dataclass(frozen=True)
class Example:
    """Examples that share a `source` photo or clip, or a pasted presenter, share a `fold`."""

    group: str
    source: str
    variant: int
    fold: int
    room: str | None  # None: unlabelled, and taken to be no bathroom
    render: Callable[[Generator], Image]
    has_presenter: bool = True

    @property
    def name(self) -> str:
        return f"{self.group}-{self.source}-{self.variant}"


class ExampleGenerator:
    """`data_directory` holds `calls` and `rooms`, and `stanford_directory` the photos of Stanford 40."""

    def __init__(self, data_directory: Path, stanford_directory: Path, matte: Matte) -> None:
        self._stanford_directory = stanford_directory
        self._data_directory, self._matte = data_directory, matte
        self._clips = list(assign_folds(sorted(data_directory.glob("calls/*.mp4"))))
        if len(self._clips) < FOLD_COUNT:
            raise SystemExit(f"{data_directory / 'calls'} needs at least {FOLD_COUNT} MP4 clips")

    def __iter__(self) -> Iterator[Example]:
        for clip, fold in self._clips:
            for index, time_s in enumerate(_LOOK_TIMES_S):
                yield Example("call", clip.stem, index, fold, None, partial(_render_call, clip, time_s))
            for side in range(2):
                render = partial(self._render_call_side, clip, side, fold)
                yield Example("call side", clip.stem, side, fold, None, render)
            render = partial(_render_headshot, partial(_render_call, clip, _LOOK_TIMES_S[1]))
            yield Example("headshot", clip.stem, 0, fold, None, render)
        for index in range(_WALL_HEADSHOT_COUNT):
            render = partial(_render_headshot, partial(self._render_wall, index % FOLD_COUNT))
            yield Example("headshot", str(index), 0, index % FOLD_COUNT, NO_ROOM, render)
        photos = [
            self._stanford_directory / f"brushing_teeth_{number:03}.jpg" for number in _STANFORD_BATHROOMS
        ]
        for photo, fold in assign_folds(photos):
            yield Example("stanford", photo.stem, 0, fold, "bathroom", partial(_render_whole_photo, photo))
        for index in range(_SYNTHETIC_COUNT):
            fold, has_presenter = index // 2 % FOLD_COUNT, bool(index % 2)
            render = partial(self._render_wall, fold) if has_presenter else _render_graphic
            yield Example("synthetic", str(index), 0, fold, NO_ROOM, render, has_presenter)
        for directory in sorted(self._data_directory.glob("rooms/*/*/")):
            yield from self._generate_room_examples(directory)

    def _generate_room_examples(self, directory: Path) -> Iterator[Example]:
        room = directory.name.replace("_", " ")
        photos = list(assign_folds(sorted(directory.iterdir())))
        for framing in _FRAMINGS:
            for photo, fold in photos[:: _PHOTO_STEPS.get(room, _OTHER_PHOTO_STEP)]:
                render = partial(self._render_room, photo, framing, fold)
                yield Example(framing, f"{room}-{photo.stem}", 0, fold, room, render)
        for photo, fold in photos[::_EMPTY_PHOTO_STEP]:
            yield Example(
                "empty", f"{room}-{photo.stem}", 0, fold, room, partial(_render_photo, photo), False
            )

    def _render_room(self, photo: Path, framing: str, fold: int, random: Generator) -> Image:
        width_range, area_range = _FRAMINGS[framing]
        background = _crop_randomly(_trim_borders(read(photo)), random.uniform(*width_range), random)
        return self._paste_presenter(background, random.uniform(*area_range), fold, random)

    def _render_call_side(self, clip: Path, side: int, fold: int, random: Generator) -> Image:
        """What is beside a presenter, enlarged: mostly walls, doors, wardrobes, shelves and curtains."""
        frame = _read_frame(clip, random.uniform(0, 13))
        width = frame.shape[1] // 3
        background = _crop_randomly(frame[:, -width:] if side else frame[:, :width], 1.0, random)
        return self._paste_presenter(background, random.uniform(0.2, 0.5), fold, random)

    def _render_wall(self, fold: int, random: Generator) -> Image:
        shades = random.uniform(120, 240) + random.normal(0, 14, (1, 1, 3)) + random.normal(0, 14, (2, 3, 1))
        wall = cv2.resize(shades.clip(0, 255).astype(np.uint8), _FRAME_SIZE, interpolation=cv2.INTER_CUBIC)
        return self._paste_presenter(wall, random.uniform(0.2, 0.6), fold, random)

    def _paste_presenter(
        self, background: Image, area_fraction: float, fold: int, random: Generator
    ) -> Image:
        clips = [clip for clip, clip_fold in self._clips if clip_fold == fold]
        while True:
            frame = _read_frame(clips[random.integers(len(clips))], random.uniform(0, 13))
            if 0.15 < (mask := self._matte(frame)).mean() / 255 < 0.6:
                break
        frame, mask = _scale_presenter(frame, mask, area_fraction, random.uniform(-0.1, 0.1))
        alpha = mask[..., None] / 255
        return _degrade_image(frame * alpha + background * (1 - alpha), random)


def assign_folds(paths: list[Path]) -> Iterator[tuple[Path, int]]:
    """Folds are contiguous, because files with adjacent names can show the same room."""
    return ((path, index * FOLD_COUNT // len(paths)) for index, path in enumerate(paths))


def _read_frame(clip: Path, time_s: float) -> Image:
    capture = cv2.VideoCapture(str(clip), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    frame_index = min(time_s * capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT) - 5)
    capture.set(cv2.CAP_PROP_POS_FRAMES, int(frame_index))
    is_read, frame = capture.read()
    if not is_read:
        raise SystemExit(f"Could not read {clip} at {time_s:.1f} s")
    return cv2.resize(frame, _FRAME_SIZE)


def _render_call(clip: Path, time_s: float, _random: Generator) -> Image:
    return _read_frame(clip, time_s)


def _render_photo(photo: Path, _random: Generator) -> Image:
    return _trim_borders(read(photo))


def _render_whole_photo(photo: Path, _random: Generator) -> Image:
    return read(photo)


def _render_headshot(render_frame: Callable[[Generator], Image], random: Generator) -> Image:
    """The middle of a frame at a low resolution, as in a profile picture."""
    frame, scale = render_frame(random), random.uniform(0.4, 0.9)
    margin = round(frame.shape[1] * random.uniform(0.1, 0.27))
    crop = cv2.resize(frame[:, margin:-margin], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return _degrade_image(crop, random)


def _render_graphic(random: Generator) -> Image:
    """A flat colour with up to 7 shapes and lines of text, as in a slide or an animation."""
    image = np.empty((*_FRAME_SIZE[::-1], 3), np.uint8)
    image[:] = (0, 255, random.integers(0, 256, 3))[random.integers(3)]
    for _ in range(random.integers(8)):
        colour, (x, y) = random.integers(0, 256, 3).tolist(), random.integers(0, _FRAME_SIZE).tolist()
        size = int(random.integers(10, 90))
        match random.integers(3):
            case 0:
                cv2.circle(image, (x, y), size, colour, -1)
            case 1:
                cv2.rectangle(image, (x, y), (x + size, y + int(random.integers(10, 150))), colour, -1)
            case _:
                text = "".join(random.choice(list("abcdefghilmnoprstu 0123 "), 16))
                cv2.putText(image, text, (x // 2, y), cv2.FONT_HERSHEY_SIMPLEX, 0.4 + size / 90, colour, 2)
    return image


def _trim_borders(photo: Image) -> Image:
    """Remove the white padding that many of the photos have."""
    is_content = photo.min(axis=2) < 240
    rows, columns = (np.flatnonzero(is_content.mean(axis=axis) > 0.1) for axis in (1, 0))
    return photo[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _crop_randomly(photo: Image, width_fraction: float, random: Generator) -> Image:
    """A crop between 4:3 and 16:9. It avoids the bottom of the photo, since a webcam sees little floor."""
    height, width = photo.shape[:2]
    crop_width = round(width * width_fraction)
    crop_height = min(height, round(crop_width / random.uniform(4 / 3, 16 / 9)))
    x, y = (
        round(random.uniform() * (width - crop_width)),
        round(random.uniform(0.2, 0.7) * (height - crop_height)),
    )
    return cv2.resize(
        photo[y : y + crop_height, x : x + crop_width], _FRAME_SIZE, interpolation=cv2.INTER_CUBIC
    )


def _scale_presenter(frame: Image, mask: Mask, area_fraction: float, shift: float) -> tuple[Image, Mask]:
    """Scale until `mask` covers `area_fraction` of the frame, and move by `shift` frame widths."""
    width, height = _FRAME_SIZE
    scale, scaled_mask = 1.0, mask
    for _ in range(3):  # enlarging crops the body, so the area is not proportional to the scale squared
        scale *= (area_fraction * 255 / scaled_mask.mean()) ** 0.5
        transform = np.array(
            [[scale, 0, width * ((1 - scale) / 2 + shift)], [0, scale, height * max(1 - scale, 0)]]
        )
        scaled_mask = cv2.warpAffine(mask, transform, _FRAME_SIZE)
    return cv2.warpAffine(frame, transform, _FRAME_SIZE), scaled_mask


def _degrade_image(image: Image, random: Generator) -> Image:
    """Apply a webcam's exposure, colour cast, blur and compression."""
    image = 255 * (image / 255) ** random.uniform(0.9, 1.5) * random.uniform(0.55, 1.1)
    image = cv2.GaussianBlur(image * random.normal(1, 0.07, 3), (0, 0), random.uniform(0.3, 1.2))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40, 90))]
    _, encoded = cv2.imencode(".jpg", image.clip(0, 255).astype(np.uint8), quality)
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))

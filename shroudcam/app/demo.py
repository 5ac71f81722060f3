"""Play the demo scene through the live engine, and write what went in beside what came out."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from shroudcam.app.demo_scene import DemoScene
from shroudcam.app.demo_source import DemoSource
from shroudcam.app.engine import Engine
from shroudcam.app.files.fingerprints import hash_file
from shroudcam.app.files.output_records import OutputRecord, read_verified_record, write_record
from shroudcam.app.lineup import BUILT_IN_LINEUP, Lineup
from shroudcam.app.perception import Perception
from shroudcam.filters.rules import Rules
from shroudcam.media.output_file import atomic_output, writing
from shroudcam.media.picture_track import PictureTrack
from shroudcam.media.recording import Recording
from shroudcam.media.video_reader import VideoReader
from shroudcam.models.store import ModelStore
from shroudcam.values import Frame, Image, Size

_OUTPUT_STEM = "before-after"
_PANEL = Size(800, 450)
_CAPTION_HEIGHT, _GAP = 44, 8
_SHEET = Size(2 * _PANEL.width + _GAP, _CAPTION_HEIGHT + _PANEL.height)
_STILL_AT_S = 8.5  # the bystander is in full view


def run_demo(folder: Path, store: ModelStore, lineup: Lineup = BUILT_IN_LINEUP) -> tuple[Path, Path]:
    """Returns the video and the picture. The user's profile plays no part."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    video, picture = _choose_output_paths(folder)
    scene = DemoScene()
    # The two are put side by side afterwards, so that the filter runs as it would in a call.
    with _write_recorded_output(video) as partial, TemporaryDirectory() as scratch:
        recording = Path(scratch) / "call.mkv"
        _play(scene, Perception.from_store(store, lineup=lineup), recording)
        with writing(video):
            still_bgr = _write_comparison(scene, recording, partial)
    with _write_recorded_output(picture) as partial, writing(picture):
        partial.write_bytes(cv2.imencode(".jpg", still_bgr)[1].tobytes())
    return video, picture


def _choose_output_paths(directory: Path) -> tuple[Path, Path]:
    """Return the first pair of names that holds no file other than the unmodified output of a demo."""
    stems = chain([_OUTPUT_STEM], (f"{_OUTPUT_STEM}-{number}" for number in count(2)))
    pairs = ((directory / f"{stem}.mp4", directory / f"{stem}.jpg") for stem in stems)
    return next(
        pair
        for pair in pairs
        if all(not path.exists(follow_symlinks=False) or _is_demo_output(path) for path in pair)
    )


def _is_demo_output(path: Path) -> bool:
    record = read_verified_record(path)
    return record is not None and not record.source_path


@contextmanager
def _write_recorded_output(path: Path) -> Iterator[Path]:
    with atomic_output(path, overwrite=_is_demo_output(path)) as partial:
        yield partial
        with writing(path):
            write_record(path, OutputRecord(hash_file(partial)))


def _play(scene: DemoScene, perception: Perception, recording: Path) -> None:
    engine = Engine(
        open_source=lambda: DemoSource(scene),
        open_sink=None,
        open_recording=lambda size, fps: Recording(recording, size, fps),
        perception=perception,
        rules=Rules(everywhere=scene.ticks),
        duration_s=scene.duration_s,
        stop_on_fault=True,
    )
    engine.start()
    try:
        engine.wait()
    finally:
        engine.stop()


def _write_comparison(scene: DemoScene, recording: Path, target: Path) -> Image:
    still_bgr = blank = _captioned(f"What the call sees, with these hidden: {', '.join(sorted(scene.ticks))}")
    output = av.open(f"file:{target}", "w", format="mp4")
    with output, closing(VideoReader(recording).pictures()) as pictures:
        track = PictureTrack(output, "libx264", _SHEET, scene.fps)
        for picture in pictures:
            sheet = blank.copy()
            sheet[_CAPTION_HEIGHT:, : _PANEL.width] = _shrunk(scene.frame_at(picture.time_s))
            sheet[_CAPTION_HEIGHT:, -_PANEL.width :] = _shrunk(picture.render())
            track.write(Frame(sheet, picture.time_s))
            if picture.time_s <= _STILL_AT_S:
                still_bgr = sheet
        track.finish()
    return still_bgr


def _captioned(after: str) -> Image:
    sheet = Pillow.new("RGB", _SHEET, "#1b222c")
    for x, caption in ((0, "What the camera sees"), (_PANEL.width + _GAP, after)):
        place = (x + 14, _CAPTION_HEIGHT // 2)
        ImageDraw.Draw(sheet).text(place, caption, "white", ImageFont.load_default(22), anchor="lm")
    return cv2.cvtColor(np.asarray(sheet), cv2.COLOR_RGB2BGR)


def _shrunk(image_bgr: Image) -> Image:
    return cv2.resize(image_bgr, _PANEL)

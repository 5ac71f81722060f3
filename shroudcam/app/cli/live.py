"""The `run` and `demo` commands."""

import json
import re
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shroudcam.app.cli.downloads import store_with_progress
from shroudcam.app.cli.options import (
    DurationOption,
    HideOption,
    ModelsOption,
    ProfileOption,
    RoomsOption,
    SegmenterOption,
    SourceOption,
    StyleOption,
    ZoneOption,
    models_from,
    profile_from,
    source_opener,
    video_in,
)

if TYPE_CHECKING:
    from shroudcam.values import Size

SMALLEST_SIDE, LARGEST_SIDE = 64, 4096


def run(
    source: SourceOption = None,
    output: Annotated[
        str, typer.Option(metavar="virtual|null|FILE.mkv", help="Where frames go.")
    ] = "virtual",
    loop: Annotated[bool, typer.Option("--loop", help="Repeat the video.")] = False,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="If not the source's.")] = None,
    fps: Annotated[float | None, typer.Option(min=1, max=240, help="If not the source's.")] = None,
    duration: DurationOption = None,
    stats: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the run's figures as JSON.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the --output and --stats files if they exist.")
    ] = False,
    profile: ProfileOption = None,
    hide: HideOption = None,
    style: StyleOption = None,
    zone: ZoneOption = None,
    segmenter: SegmenterOption = None,
    rooms: RoomsOption = None,
    models: ModelsOption = None,
) -> None:
    """Run the live filter without a window."""
    from shroudcam.app.beacons.listener import Beacons
    from shroudcam.app.cli.supervision import supervise_call
    from shroudcam.app.engine import Engine
    from shroudcam.app.perception import Perception
    from shroudcam.app.permission import ask_for_camera_permission
    from shroudcam.app.remote import remote_control
    from shroudcam.app.settings import load_settings
    from shroudcam.app.teaching.library import Library
    from shroudcam.app.vigil import Vigil
    from shroudcam.media.output_file import atomic_output, check_output, is_same_path, writing
    from shroudcam.media.recording import Recording
    from shroudcam.media.virtual_camera import VirtualCamera

    chosen = profile_from(profile, hide=hide, style=style, zones=zone, segmenter=segmenter, rooms=rooms)
    rules, picture_size = chosen.rules(), _parse_size(size)
    video = video_in(source)
    recording = None if output in ("virtual", "null") else Path(output)
    if recording and recording.suffix.lower() != ".mkv":
        raise typer.BadParameter(
            f"{output!r} is not virtual, null or a file ending in .mkv.", param_hint="--output"
        )
    if loop and not video:
        raise typer.BadParameter("Only a video can repeat.", param_hint="--loop")
    if recording and stats and is_same_path(recording, stats):
        raise typer.BadParameter(f"{stats} is also the --output file.", param_hint="--stats")
    for path in filter(None, (recording, stats)):
        check_output(path, source=video, overwrite=force)

    if not video:
        ask_for_camera_permission()
    library = Library()
    with store_with_progress(models) as store, closing(Beacons(library)) as beacons:
        perception = Perception.from_store(store, lineup=chosen.lineup, beacons=None if video else beacons)
        engine = Engine(
            open_source=source_opener(source, loop=loop, size=picture_size, fps=fps),
            open_sink=VirtualCamera if output == "virtual" else None,
            open_recording=partial(Recording, recording, overwrite=force) if recording else None,
            perception=perception,
            rules=rules,
            size=picture_size,
            fps=fps,
            duration_s=duration,
            stop_on_fault=video is not None,
        )
        if not video:
            lessons = library.lessons
            if lessons.problem:
                raise lessons.problem
            engine.order(lambda pipeline: pipeline.recall_presenter(lessons.presenter))
        vigil = Vigil(engine, perception.lookout, engine.set_mode)
        tend = partial(vigil.tend, rules.on_photo, keeps_journal=not video and load_settings().journal)
        with remote_control(engine, engine.set_mode), closing(vigil):
            supervise_call(
                engine, vigil, tend, may_idle=output == "virtual" and not video and duration is None
            )
    if stats:
        with atomic_output(stats, source=video, overwrite=force) as temporary_path, writing(stats):
            temporary_path.write_text(json.dumps(engine.stats.report(), indent=2) + "\n")


def demo(
    folder: Annotated[Path, typer.Argument(file_okay=False)] = Path("shroudcam-demo"),
    segmenter: SegmenterOption = None,
    models: ModelsOption = None,
) -> None:
    """Filter a built-in scene, and write a before-and-after video and picture."""
    from shroudcam.app.demo import run_demo
    from shroudcam.app.lineup import Lineup
    from shroudcam.app.model_choice import BUILT_IN_MODELS

    lineup = Lineup(models_from(BUILT_IN_MODELS, segmenter, None))
    with store_with_progress(models) as store:
        video, picture = run_demo(folder, store, lineup)
    typer.echo(f"Video:   {video.resolve()}\nPicture: {picture.resolve()}")


def _parse_size(text: str | None) -> Size | None:
    from shroudcam.values import Size

    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d+)\s*[x×]\s*(\d+)\s*", text, re.IGNORECASE)
    sides = [int(side) for side in match.groups()] if match else []
    # A virtual camera accepts an odd size and then rejects every frame.
    if not sides or any(side % 2 or not SMALLEST_SIDE <= side <= LARGEST_SIDE for side in sides):
        message = (
            f"{text!r} is not two even numbers from {SMALLEST_SIDE} to {LARGEST_SIDE}, such as 1280x720."
        )
        raise typer.BadParameter(message, param_hint="--size")
    return Size(*sides)

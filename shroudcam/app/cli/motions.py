"""The `motions` command."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shroudcam.app.cli.downloads import store_with_progress
from shroudcam.app.cli.options import ModelsOption, SourceOption, source_opener, video_in

if TYPE_CHECKING:
    from shroudcam.app.lookout.motions import Motions


def motions(
    record: Annotated[
        str | None, typer.Option(metavar="photo|browsing", help="Record yourself making this motion.")
    ] = None,
    source: SourceOption = None,
    forget: Annotated[str | None, typer.Option(metavar="NAME|all", help="Erase a recorded motion.")] = None,
    recalibrate: Annotated[
        bool, typer.Option("--recalibrate", help="Fit the threshold to the recorded motions.")
    ] = False,
    models: ModelsOption = None,
) -> None:
    """List, record or forget the motions that the lookout compares people with."""
    from shroudcam.app.lookout.motions import Motions, in_words

    if source is not None and record is None:
        raise typer.BadParameter("It is only for --record.", param_hint="--source")
    library = Motions()
    if forget is not None and forget.strip().casefold() == "all":
        library.forget_all()
    elif forget is not None:
        library.forget(forget)
    if record is not None:
        typer.echo(f"Recorded {_record(library, record, source, models)}.", err=True)
    if recalibrate:
        typer.echo(in_words(library.recalibrate()), err=True)
    recorded = library.read()
    for name, motion in recorded.motions.items():
        typer.echo(f"{name}: {motion.summary}")
    typer.echo(recorded.summary)


def _record(library: Motions, typed_kind: str, source: str | None, models: Path | None) -> str | None:
    from shroudcam.app.lookout.motions import Kind
    from shroudcam.app.lookout.recording import Recorder, View
    from shroudcam.app.ticks import UnknownNameError, match_name
    from shroudcam.media.video_reader import VideoReader
    from shroudcam.models.pose import PoseEstimator

    try:
        kind = Kind(match_name(typed_kind, list(map(str, Kind)), "a kind of motion"))
    except UnknownNameError as error:
        raise typer.BadParameter(str(error), param_hint="--record") from error
    with store_with_progress(models) as store:
        poses = PoseEstimator(store)
    recorder = Recorder(lambda: poses, library)
    if video := video_in(source):
        with closing(VideoReader(video).frames()) as frames:
            return recorder.record_video(kind, frames)
    said: set[str] = set()

    def view() -> View | None:
        if recorder.cue and recorder.cue.words not in said:
            said.add(recorder.cue.words)
            typer.echo(recorder.cue.words, err=True)
        capture = camera.read(0.5)
        return View(capture.frame.image_bgr) if capture else None

    with closing(source_opener(source)()) as camera:
        return recorder.record_live(kind, view)

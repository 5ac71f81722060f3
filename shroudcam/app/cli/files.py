"""The `filter` and `inspect` commands."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shroudcam.app.cli.downloads import store_with_progress
from shroudcam.app.cli.options import (
    HideOption,
    ModelsOption,
    ProfileOption,
    RoomsOption,
    SegmenterOption,
    StyleOption,
    ZoneOption,
    models_from,
    profile_from,
)
from shroudcam.app.cli.termination import console_interrupted

if TYPE_CHECKING:
    from shroudcam.app.files.progress import Progress
    from shroudcam.app.files.report import Outcome


def filter_files(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A video, a photo or a folder.")],
    output: Annotated[Path, typer.Argument(metavar="OUTPUT", help="Its extension sets the format.")],
    force: Annotated[
        bool, typer.Option("--force", help="Replace outputs that exist, whoever wrote them.")
    ] = False,
    drop_unreadable_audio: Annotated[
        bool,
        typer.Option(
            "--drop-unreadable-audio", help="Omit audio tracks that cannot be decoded, instead of failing."
        ),
    ] = False,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write what was hidden when, as JSON.")
    ] = None,
    withhold: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Leave out photos that show one of these rooms or objects."),
    ] = None,
    profile: ProfileOption = None,
    hide: HideOption = None,
    style: StyleOption = None,
    zone: ZoneOption = None,
    segmenter: SegmenterOption = None,
    rooms: RoomsOption = None,
    models: ModelsOption = None,
) -> None:
    """Write a filtered copy of a video, a photo or a folder."""
    from shroudcam.app.files.job import Job
    from shroudcam.app.files.report import check_report
    from shroudcam.app.files.threads import threads_for
    from shroudcam.app.perception import Perception
    from shroudcam.media.output_file import writing
    from shroudcam.models import accelerator
    from shroudcam.values import ShroudcamError

    chosen = profile_from(
        profile, hide=hide, style=style, zones=zone, segmenter=segmenter, rooms=rooms, withhold=withhold or []
    )
    rules = chosen.rules()
    if report:
        check_report(report, source, output, force=force)
    try:
        with store_with_progress(models) as store, _progress_bar() as (show, tell):
            job = Job(
                rules,
                Perception.from_store(store, lineup=chosen.lineup, threads=threads_for(source)),
                chosen.withhold,
                force,
                on_progress=show,
                on_outcome=tell,
                cancel=console_interrupted,
                drop_unreadable_audio=drop_unreadable_audio,
            )
            result = job.run(source, output)
            if problem := accelerator.problem():
                typer.echo(f"{problem} The models ran on the processor.", err=True)
    except KeyboardInterrupt:
        raise ShroudcamError("Cancelled. No partial file was left.") from None
    if report:
        with writing(report):
            report.parent.mkdir(parents=True, exist_ok=True)
        result.write(report)
        if report.resolve().is_relative_to(output.resolve()):
            typer.echo(f"{report} names what was hidden. Remove it before you share {output}.", err=True)
    if source.is_dir():
        typer.echo(result.summary())
    if result.failures:
        raise typer.Exit(1)


def inspect(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Photos.")],
    profile: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Use its models, not the current profile's.")
    ] = None,
    segmenter: SegmenterOption = None,
    rooms: RoomsOption = None,
    models: ModelsOption = None,
) -> None:
    """Print the room, the objects, the situation and any photo-taking in each photo, as one line of JSON."""
    from shroudcam.app.files.examiner import Examiner
    from shroudcam.app.files.photos import inspect_photo
    from shroudcam.app.files.threads import BUFFER_SIZE, threads_for, workers
    from shroudcam.app.lineup import Lineup
    from shroudcam.app.perception import Perception
    from shroudcam.app.profile_store import load_profile
    from shroudcam.media.ports import SourceError

    lineup = Lineup(models_from(load_profile(profile).model_choice, segmenter, rooms))
    has_failed = False
    with store_with_progress(models) as store, workers() as pool:
        examiner = Examiner(Perception.from_store(store, lineup=lineup, threads=threads_for(*files)))

        def describe(path: Path) -> str | SourceError:
            try:
                return json.dumps(inspect_photo(path, examiner))
            except SourceError as error:
                return error

        for line in pool.map(describe, files, buffersize=BUFFER_SIZE):
            is_error = isinstance(line, SourceError)
            typer.echo(f"Error: {line}" if is_error else line, err=is_error)
            has_failed |= is_error
    if has_failed:
        raise typer.Exit(1)


@contextmanager
def _progress_bar() -> Iterator[tuple[Callable[[Progress], None], Callable[[Outcome], None]]]:
    from rich.console import Console
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn
    from rich.progress import Progress as Bar

    from shroudcam.app.files.report import Status

    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[left]}"),
    )
    with Bar(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=1, left="")

        def show(progress: Progress) -> None:
            bar.update(
                task, completed=progress.share, description=progress.file.name, left=progress.time_left
            )

        def tell(outcome: Outcome) -> None:
            if console.is_terminal:
                bar.stop()  # else the line would land in the middle of the bar
            typer.echo(str(outcome).encode(errors="replace").decode(), err=outcome.status is Status.FAILED)
            bar.start()

        yield show, tell

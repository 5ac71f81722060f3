"""The `models` command, and a model store that shows its progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shroudcam.app.cli.options import ModelsOption

if TYPE_CHECKING:
    from shroudcam.app.lineup import Lineup
    from shroudcam.models.store import ModelStore


@contextmanager
def store_with_progress(folder: Path | None) -> Iterator[ModelStore]:
    """Draws nothing unless something has to be fetched or prepared."""
    from rich.console import Console
    from rich.progress import Progress, TaskID

    from shroudcam.models.store import ModelStore

    bars = Progress(console=Console(stderr=True), auto_refresh=False, redirect_stdout=False)
    tasks: dict[str, TaskID] = {}

    def show(what: str, done: int, total: int) -> None:
        if not total:
            bars.console.print(what, markup=False, highlight=False)
            return
        if what not in tasks:
            bars.start()
            tasks[what] = bars.add_task(what, total=total)
        bars.update(tasks[what], completed=done, refresh=True)

    try:
        yield ModelStore(folder, progress=show)
    finally:
        if tasks:
            bars.stop()


def models(
    folder: ModelsOption = None,
    only_list: Annotated[bool, typer.Option("--list", help="Fetch nothing.")] = False,
    export: Annotated[
        Path | None,
        typer.Option(
            file_okay=False, help="Copy the downloads to this folder, for a machine with no network."
        ),
    ] = None,
) -> None:
    """Fetch the models, and list them."""
    from rich.console import Console
    from rich.table import Table

    from shroudcam.app.model_choice import DETECTRON2
    from shroudcam.models.catalog import export_downloads, fetch_all, statuses
    from shroudcam.models.downloads import MASK_RCNN_WEIGHTS

    lineup = _current_lineup()
    with store_with_progress(folder) as store:
        if export:
            export_downloads(store, export)
        elif not only_list:
            fetch_all(store)
            if lineup.choice.segmenter == DETECTRON2 and not lineup.choice.problem:
                store.downloaded(MASK_RCNN_WEIGHTS)
    table = Table("Model", "Job", "Download", "Licence", "Ready", box=None)
    for model in statuses(store):
        size = f"{model.size_bytes / 10**6:.0f} MB"
        table.add_row(model.name, model.job, size, model.licence, "yes" if model.ready else "no")
    Console().print(table)
    if problem := lineup.choice.problem:
        typer.echo(f"The current profile's own model cannot be used. {problem}", err=True)
    elif lineup.summary:
        typer.echo(lineup.summary)
    if export:
        typer.echo(f"Carry {export} to the other machine, and run there: shroudcam models --models FOLDER")


def _current_lineup() -> Lineup:
    """A profile that cannot be read is no reason not to fetch the built-in models."""
    from shroudcam.app.lineup import BUILT_IN_LINEUP
    from shroudcam.app.profile_store import load_profile
    from shroudcam.values import ShroudcamError

    try:
        return load_profile().lineup
    except ShroudcamError as error:
        typer.echo(f"The current profile may need other models, but it cannot be read. {error}", err=True)
        return BUILT_IN_LINEUP

"""The `train-rooms` command."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shroudcam.app.cli.downloads import store_with_progress
from shroudcam.app.cli.options import ModelsOption

if TYPE_CHECKING:
    from shroudcam.app.room_training.scores import Scores
    from shroudcam.models.alexnet_weights import Weights

_ENOUGH_HELD_BACK = 10
_ENOUGH_RECALL = 0.8


def train_rooms(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER", exists=True, file_okay=False, help="Holds one folder of photos for each room."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="The model; its confusion matrix goes beside."),
    ] = Path("rooms.onnx"),
    weights: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="AlexNet weights to start from, instead of ImageNet's.",
            metavar="FILE",
        ),
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Start from no weights. Needs far more photos.")
    ] = False,
    epochs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Passes over the photos: 10, or 40 from scratch; more if few."),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Decides the split and the training.")
    ] = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace outputs that exist.")] = False,
    models: ModelsOption = None,
) -> None:
    """Train AlexNet to recognise your own rooms. Needs PyTorch."""
    if weights and from_scratch:
        raise typer.BadParameter("Choose either --weights or --from-scratch.")
    if output.suffix.lower() != ".onnx":
        raise typer.BadParameter("End its name in .onnx.", param_hint="--output")
    from shroudcam.app.room_training.job import TrainingJob
    from shroudcam.values import ShroudcamError

    start = (lambda: None) if from_scratch else partial(_starting_weights, weights, models)
    job = TrainingJob(folder, output, start, _tell, _track, epochs, seed, force)
    try:
        scores = job.run()
    except KeyboardInterrupt:
        raise ShroudcamError("Cancelled. Nothing was written.") from None
    _print_scores(scores)
    typer.echo(
        f"\nWrote {output} and {job.picture}. To use the model:\n"
        f'  shroudcam run --rooms "{output}"\n'
        "To keep it, choose it in the window under Advanced > Models."
    )


def _starting_weights(file: Path | None, models: Path | None) -> Weights:
    from shroudcam.models.alexnet_weights import imagenet_weights, read_weights

    if file:
        return read_weights(file)
    with store_with_progress(models) as store:
        return imagenet_weights(store)


def _tell(line: str) -> None:
    from tqdm import tqdm

    with tqdm.external_write_mode():
        typer.echo(line.encode(errors="replace").decode(), err=True)


def _track[Item](items: Iterable[Item], what: str, total: int) -> Iterator[Item]:
    from tqdm import tqdm

    shape = "{desc} {bar:30} {percentage:3.0f}%, {remaining} left"
    yield from tqdm(items, what, total, leave=False, disable=None, smoothing=0.05, bar_format=shape)


def _print_scores(scores: Scores) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    figures = (Column(name, justify="right") for name in ("Held back", "Precision", "Recall", "F1"))
    table = Table("Room", *figures, box=None, pad_edge=False)
    for room, photos, *shares in zip(
        scores.rooms, scores.photos, scores.precision, scores.recall, scores.f1, strict=True
    ):
        table.add_row(Text(room), str(photos), *(f"{share:.2f}" for share in shares))
    Console().print(table)
    typer.echo(f"Macro F1 {scores.macro_f1:.3f}, accuracy {scores.accuracy:.3f}")
    if scores.photos.min() < _ENOUGH_HELD_BACK:
        typer.echo("With so few photos these figures are rough. Aim for 50 or more of each room.")
    if weak := [
        room for room, share in zip(scores.rooms, scores.recall, strict=True) if share < _ENOUGH_RECALL
    ]:
        typer.echo(f"Often missed, so their rules would often not apply: {', '.join(weak)}. Add photos.")

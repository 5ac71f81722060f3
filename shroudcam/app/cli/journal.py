"""The `journal` command."""

from typing import Annotated

import typer


def journal(clear: Annotated[bool, typer.Option("--clear", help="Delete every entry.")] = False) -> None:
    """Show when Shroudcam looked away, if you have switched the journal on."""
    from shroudcam.app.journal import Journal
    from shroudcam.values import ShroudcamError

    try:
        if clear:
            Journal().clear()
        entries = Journal().entries()
    except ShroudcamError as error:
        remedy = "" if clear else " `shroudcam journal --clear` starts afresh."
        raise SystemExit(f"Error: {error}{remedy}") from error
    typer.echo("\n".join(map(str, entries)) or "The journal is empty.")

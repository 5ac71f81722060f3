"""The `doctor` and `autostart` commands."""

from contextlib import suppress
from typing import Annotated, Literal

import typer

from shroudcam.app.cli.options import ModelsOption


def doctor(models: ModelsOption = None) -> None:
    """Check the camera, the virtual camera, the models and the speed, and say how to fix each."""
    from shroudcam.app.control import tell_all
    from shroudcam.app.doctor import Verdict, examine
    from shroudcam.models.store import ModelStore

    running = None
    with suppress(OSError):
        running = next(iter(tell_all("status")), None)
    colours = {Verdict.OK: "green", Verdict.NOTE: "yellow", Verdict.FAILED: "red"}
    has_failed = False
    for finding in examine(ModelStore(models), running):
        mark = typer.style(f"{finding.verdict:<6}", fg=colours[finding.verdict], bold=True)
        typer.echo(f"{mark} {finding.subject + ':':<16}{finding.words}")
        has_failed |= finding.verdict is Verdict.FAILED
    if has_failed:
        raise typer.Exit(1)


def autostart(switch: Annotated[Literal["on", "off"] | None, typer.Argument()] = None) -> None:
    """Start at login with the camera off, or stop doing so."""
    from shroudcam.app.autostart import start_at_login, starts_at_login

    try:
        if switch:
            start_at_login(switch == "on")
    except OSError as error:
        raise SystemExit(f"Error: That could not be changed ({error}).") from error
    typer.echo(f"Shroudcam {'starts' if starts_at_login() else 'does not start'} at login.")

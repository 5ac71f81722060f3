"""The `tag` commands."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer
from typer.core import TyperCommand

Names = list[str] | None


def tag_commands(show_tag: Callable[[], int], kind: type[TyperCommand]) -> typer.Typer:
    cli = typer.Typer()

    @cli.callback(invoke_without_command=True)
    def tag(
        context: typer.Context,
        size: Annotated[
            int | None, typer.Option(min=72, max=480, help="In pixels; it is remembered.")
        ] = None,
    ) -> None:
        """Show a ScreenTag: a small QR code that tells Shroudcam whether this screen is sensitive."""
        from shroudcam.app.screens.key import own_key
        from shroudcam.app.screens.watchlist import edit_watchlist, load_watchlist

        if size:
            edit_watchlist(lambda watchlist: watchlist.changed(size=size))
        if context.invoked_subcommand is None:
            load_watchlist()  # a damaged file is better explained here than in a tool tip
            own_key()
            raise typer.Exit(show_tag())

    cli.command("list", cls=kind)(list_names)
    for command in (add, remove, status, pair, join, new_key):
        cli.command(cls=kind)(command)
    return cli


def list_names() -> None:
    """Show the applications and sites that count as sensitive."""
    from shroudcam.app.screens.watchlist import load_watchlist

    watchlist = load_watchlist()
    typer.echo(f"Applications: {', '.join(watchlist.applications) or 'none'}")
    typer.echo(f"Sites: {', '.join(watchlist.sites) or 'none'}")


def add(
    applications: Annotated[Names, typer.Option("--app", help="Part of a program's name.")] = None,
    sites: Annotated[Names, typer.Option("--site", help="Words in a window's title.")] = None,
) -> None:
    """Add applications and sites to the list."""
    from shroudcam.app.screens.watchlist import edit_watchlist

    if not applications and not sites:
        raise typer.BadParameter("Name something with --app or --site.")
    edit_watchlist(
        lambda old: old.changed(
            applications=[*old.applications, *(applications or ())], sites=[*old.sites, *(sites or ())]
        )
    )
    list_names()


def remove(names: list[str]) -> None:
    """Take applications and sites off the list."""
    from functools import reduce

    from shroudcam.app.screens.watchlist import Watchlist, edit_watchlist

    edit_watchlist(lambda old: reduce(Watchlist.without, names, old))
    list_names()


def status() -> None:
    """Say what the tag would say now, and why."""
    from contextlib import closing

    from shroudcam.app.screens.tagger import Tagger

    with closing(Tagger()) as tagger:
        typer.echo(tagger.look().words)


def pair() -> None:
    """Print the code that lets another computer share this one's key."""
    from shroudcam.app.screens.key import own_key, pairing_code

    typer.echo(pairing_code(own_key()))
    typer.echo("Run `shroudcam tag join` on the other computer. Keep this code away from cameras.", err=True)


def join() -> None:
    """Replace this computer's key with another's. Asks for its code, which keeps it out of the history."""
    from shroudcam.app.screens import key

    key.join(typer.prompt("Pairing code", hide_input=True) if sys.stdin.isatty() else sys.stdin.read())
    typer.echo("Paired. Both computers need the right time, to within two seconds.")


def new_key() -> None:
    """Make a new key. Computers that had the old one can no longer unhide a screen."""
    from shroudcam.app.screens.key import renew_key

    renew_key()
    typer.echo("This computer has a new key. Pair the others again with `shroudcam tag pair`.")

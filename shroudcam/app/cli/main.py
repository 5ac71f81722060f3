"""Put the commands together."""

import time
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from shroudcam.app.autostart import LOGIN_FLAG
from shroudcam.app.cli import (
    downloads,
    files,
    journal,
    live,
    lookout,
    motions,
    remote,
    setup,
    tag,
    train_rooms,
)
from shroudcam.app.control import private_folder, tell_all

_OTHER_STARTS_WITHIN_S = 20.0


class _Command(TyperCommand):
    def get_help_option(self, ctx: Any) -> Any:
        return _off_by_default(super().get_help_option(ctx))


class _Group(TyperGroup):
    def get_help_option(self, ctx: Any) -> Any:
        return _off_by_default(super().get_help_option(ctx))


def _off_by_default(flag: Any) -> Any:
    """For a flag that is neither on nor off, Typer loads pydantic, which doubles the time of `cover`."""
    flag.default = False
    return flag


def build_cli(open_window: Callable[[], int], show_tag: Callable[[], int]) -> typer.Typer:
    cli = typer.Typer(
        cls=_Group,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @cli.callback(invoke_without_command=True)
    def window(
        context: typer.Context,
        at_login: Annotated[
            bool, typer.Option(LOGIN_FLAG, help="Start in the tray, with the camera off.")
        ] = False,
    ) -> None:
        """A privacy filter between your webcam and the call. With no command, opens the window."""
        if context.invoked_subcommand is None:
            raise typer.Exit(_open_only_window(open_window, "status" if at_login else "show"))

    cli.command()(live.run)
    cli.command("filter")(files.filter_files)
    commands: tuple[Callable[..., None], ...] = (
        *(files.inspect, live.demo, setup.doctor, downloads.models),
        *(remote.cover, remote.resume, remote.toggle, remote.status, setup.autostart),
        *(journal.journal, lookout.lookout, motions.motions, train_rooms.train_rooms),
    )
    for command in commands:
        cli.command(cls=_Command)(command)
    cli.add_typer(tag.tag_commands(show_tag, _Command), name="tag", cls=_Group)
    return cli


def _open_only_window(open_window: Callable[[], int], otherwise_say: str) -> int:
    from filelock import FileLock, Timeout

    give_up_at_s = time.monotonic() + _OTHER_STARTS_WITHIN_S
    try:
        lock = FileLock(private_folder() / "window.lock")
        while True:  # the lock's holder may be still starting, or about to end
            try:
                lock.acquire(timeout=0.2)
                break
            except Timeout:
                if any(reply["window"] for reply in tell_all(otherwise_say)):
                    return 0
                if time.monotonic() > give_up_at_s:
                    raise TimeoutError("it is running, but does not answer") from None
    except OSError as error:
        raise SystemExit(f"Error: Could not start Shroudcam: {error}.") from error
    try:
        return open_window()
    finally:
        lock.release()

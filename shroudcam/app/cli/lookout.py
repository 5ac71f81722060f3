"""The `lookout` command."""

import time
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from shroudcam.app.cli.downloads import store_with_progress
from shroudcam.app.cli.options import DurationOption, ModelsOption, SourceOption, source_opener, video_in

if TYPE_CHECKING:
    from shroudcam.app.lookout.suspicion import Event

_FPS = 15.0  # nobody sees the picture, and the lookout needs ten a second
_QUIET_S = 20.0  # between notifications: a tourist takes many photos


def lookout(
    source: SourceOption = None,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="You are not in the picture: watch the nearest person too.")
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Only print, with no desktop notification.")] = False,
    duration: DurationOption = None,
    models: ModelsOption = None,
) -> None:
    """Warn when someone takes a photo, without a call. Nothing is sent or saved."""
    from shroudcam.app.cli.supervision import supervise
    from shroudcam.app.engine import Engine
    from shroudcam.app.lookout.motions import Motions
    from shroudcam.app.lookout.watcher import Watcher
    from shroudcam.app.perception import Perception
    from shroudcam.app.permission import ask_for_camera_permission
    from shroudcam.filters.rules import BYSTANDERS, Rules

    Motions().read()
    if not (video := video_in(source)):
        ask_for_camera_permission()
    with store_with_progress(models) as store:
        perception = Perception.from_store(store)
        perception.lookout.judge()
        # The filter's own engine finds people and knows the user. Its picture goes nowhere.
        engine = Engine(
            open_source=source_opener(source),
            open_sink=None,
            perception=perception,
            rules=Rules(everywhere=frozenset({BYSTANDERS})),
            fps=_FPS,
            duration_s=duration,
            stop_on_fault=video is not None,
        )
        herald = _Herald(is_video=video is not None, notifies=not quiet)
        watcher = Watcher(lambda: engine.status, perception.lookout, herald.tell, everyone=everyone)
        whom = "everyone" if everyone else "everyone but the nearest person, who is taken to be you"
        watcher.set_on(True)
        watcher.start()
        with closing(watcher):
            supervise(
                engine,
                has_begun=lambda status: status.source_bgr is not None,
                on_beginning=partial(herald.begin, whom),
                attend=lambda _: watcher.problem,
            )


class _Herald:
    def __init__(self, *, is_video: bool, notifies: bool) -> None:
        self._is_video, self._notifies = is_video, notifies
        self._began_at_s = time.monotonic()
        self._notified_at_s = self._began_at_s - _QUIET_S

    def begin(self, whom: str) -> None:
        self._began_at_s = time.monotonic()
        typer.echo(f"Watching {whom}. Ctrl-C stops.", err=True)

    def tell(self, event: Event) -> None:
        from shroudcam.app.lookout.watcher import TITLE, whereabouts
        from shroudcam.app.notifications import send_notification

        if event.is_over:
            typer.echo(f"{self._when(event.end_s)}  It is over, after {event.end_s - event.start_s:.0f} s.")
            return
        typer.echo(f"{self._when(event.start_s)}  {TITLE} ({event.score:.0%}). {whereabouts(event)}")
        if self._notifies and event.end_s - self._notified_at_s >= _QUIET_S:
            self._notified_at_s = event.end_s
            send_notification(TITLE, whereabouts(event)).add_done_callback(self._report_failure)

    def _report_failure(self, accepted: Future[bool]) -> None:
        if not accepted.result():
            typer.echo("\aThe desktop did not take the notification, so watch this terminal.", err=True)

    def _when(self, time_s: float) -> str:
        if self._is_video:
            return f"{max(time_s - self._began_at_s, 0):.1f} s"
        return time.strftime("%H:%M:%S", time.localtime(time.time() + time_s - time.monotonic()))

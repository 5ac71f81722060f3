"""Run an engine from a terminal: stop on a signal, and say what the user should know."""

import time
from collections.abc import Callable

import typer

from shroudcam.app.engine import Engine
from shroudcam.app.idle import Idler
from shroudcam.app.lookout.watcher import TITLE
from shroudcam.app.status import State, Status
from shroudcam.app.vigil import Vigil
from shroudcam.values import ShroudcamError

_POLL_S = 0.1


def supervise(
    engine: Engine,
    *,
    has_begun: Callable[[Status], bool],
    on_beginning: Callable[[], None],
    attend: Callable[[Status], str | None],
) -> None:
    """A fault before the beginning is a set-up to fix. Later ones are told, and ridden out.

    `attend` is called several times a second, and gives any other news.
    """
    is_under_way, told = False, None
    engine.start()
    try:
        while not engine.wait(_POLL_S):
            status = engine.status
            problem = status.problem or status.output_problem
            if problem and not is_under_way:
                raise ShroudcamError(problem)
            if not is_under_way and has_begun(status):
                is_under_way = True
                on_beginning()
            news = attend(status)
            if (news := problem or news) and news != told:
                typer.echo(news, err=True)
            told = news
    except KeyboardInterrupt:
        pass
    finally:
        engine.stop()


def supervise_call(engine: Engine, vigil: Vigil, tend: Callable[[], None], *, may_idle: bool) -> None:
    idler: Idler | None = None

    def begin() -> None:
        nonlocal idler
        idler = Idler() if may_idle else None

    def attend(status: Status) -> str | None:
        tend()
        if idler:
            engine.set_idle(idler.is_idle(engine.is_watched(), time.monotonic()))
        return _news(status, vigil)

    vigil.start()
    supervise(
        engine,
        has_begun=lambda status: status.state in (State.LIVE, State.COVERED, State.LOOKING_AWAY),
        on_beginning=begin,
        attend=attend,
    )


def _news(status: Status, vigil: Vigil) -> str | None:
    """The most pressing."""
    if status.insight.looking_away:
        opening = "Still looking away" if vigil.needs_reminding else "Looking away"
        return f"{opening} from a private moment. `shroudcam resume` brings the picture back."
    if photo := vigil.photo_news():
        return f"{TITLE}. {photo}"
    if problem := vigil.lookout.problem or vigil.journal_problem:
        return problem
    if status.state is State.COVERED:
        return "Covered. `shroudcam resume` brings the picture back."
    if status.insight.zones_lost:
        return "The view has changed, so the zones may be wrong. The room is hidden until it changes back."
    if status.insight.presenter_unsure:
        return "The person in view does not look like the presenter, and is treated as someone else."
    hint = status.output_name and f"Pick {status.output_name!r} as the camera in your call."
    slowdown = status.gpu_problem and f"{status.gpu_problem} The models run on the processor."
    return " ".join(filter(None, (hint, slowdown)))

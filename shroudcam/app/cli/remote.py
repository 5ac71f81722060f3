"""The commands that control the running app."""

import json
from typing import Annotated

import typer

from shroudcam.app.control import Reply, tell_all

_STATES = {
    "starting": "Getting ready. The call sees a pause sign.",
    "live": "Protection is on.",
    "covered": "Covered. The call sees a pause sign.",
    "looking_away": "Looking away from a private moment. `shroudcam resume` brings the picture back.",
    "unprotected": "Protection is off. The call sees everything.",
    "unchecked": "Not checked yet. The call sees you on a hidden room.",
    "fault": "Covered for now.",
    "camera_off": "The camera is off.",
    "idle": "Resting. The camera is released until an app wants the picture.",
}


def cover() -> None:
    """Replace the running app's picture with a pause sign."""
    if any(reply["state"] in ("live", "unprotected", "unchecked") for reply in _tell("cover")):
        raise _failure("Shroudcam has not covered the picture yet. Turn your video off in the meeting app.")
    typer.echo(_STATES["covered"])


def resume() -> None:
    """Go back to the protected picture. A camera that is off stays off."""
    before, replies = _tell("status"), _tell("resume")
    if any(one["looking_away"] and (one["covered"] or one["state"] == "unprotected") for one in before):
        typer.echo(_STATES["looking_away"])  # it began under the cover, and needs its own yes
    else:
        typer.echo(_STATES["camera_off" if all(one["state"] == "camera_off" for one in replies) else "live"])


def toggle() -> None:
    """Cover the picture, or resume if it is covered."""
    (resume if all(reply["covered"] for reply in _tell("status")) else cover)()


def status(as_json: Annotated[bool, typer.Option("--json", help="One line of JSON.")] = False) -> None:
    """Say what the call is getting. Fails if the app is not running."""
    for reply in _tell("status"):
        hiding = reply["state"] == "live" and reply["hiding"] and f"Hiding {', '.join(reply['hiding'])}."
        problems = (reply.get(kind) for kind in ("problem", "output_problem", "gpu_problem"))
        words = (_STATES[reply["state"]], hiding, *problems)
        typer.echo(json.dumps(reply) if as_json else " ".join(filter(None, words)))


def _tell(command: str) -> list[Reply]:
    try:
        replies = tell_all(command)
    except OSError as error:
        raise _failure(f"Could not reach Shroudcam: {error}.") from error
    if not replies:
        raise _failure("Shroudcam is not running.")
    return replies


def _failure(message: str) -> SystemExit:
    return SystemExit(f"Error: {message}")

"""Options that several commands share, and their meaning."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from shroudcam.app.model_choice import ModelChoice
    from shroudcam.app.profile import Profile, Zone
    from shroudcam.media.ports import Source
    from shroudcam.values import Size

ProfileOption = Annotated[
    str | None,
    typer.Option("--profile", metavar="NAME|FILE", help="The rules to use, if not the current ones."),
]
HideOption = Annotated[
    list[str] | None,
    typer.Option(
        "--hide",
        metavar="A,B",
        help="Hide exactly these everywhere: objects, bystanders, screens, text, tattoos, room or none.",
    ),
]
StyleOption = Annotated[
    str | None, typer.Option("--style", metavar="STYLE", help="blur, erase, solid, gaussian or pixelate.")
]
ZoneOption = Annotated[
    list[str] | None,
    typer.Option(
        "--zone", metavar="X,Y,W,H", help="Always hide this area, in shares of the frame. Repeatable."
    ),
]
SegmenterOption = Annotated[
    str | None,
    typer.Option(
        "--segmenter",
        metavar="NAME|FILE",
        help="What finds things: detr, detectron2, a Detectron2 checkpoint or an RF-DETR-Seg .onnx.",
    ),
]
RoomsOption = Annotated[
    str | None,
    typer.Option(
        "--rooms", metavar="NAME|FILE", help="What tells rooms: siglip, or an .onnx from train-rooms."
    ),
]
SourceOption = Annotated[
    str | None, typer.Option(metavar="CAMERA|FILE", help="A camera's index, name or path, or a video.")
]
DurationOption = Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Stop after this.")]
ModelsOption = Annotated[
    Path | None,
    typer.Option(
        "--models", exists=True, file_okay=False, help="Take the models from this folder, not the network."
    ),
]


def models_from(choice: ModelChoice, segmenter: str | None, rooms: str | None) -> ModelChoice:
    """The flags take the place of what `choice` names."""
    with _blaming("--segmenter"):
        choice = choice.choosing(segmenter=segmenter)
    with _blaming("--rooms"):
        choice = choice.choosing(rooms=rooms)
    choice.require()
    return choice


def profile_from(
    name: str | None,
    *,
    hide: list[str] | None,
    style: str | None,
    zones: list[str] | None,
    segmenter: str | None,
    rooms: str | None,
    withhold: list[str] | None = None,
) -> Profile:
    """The profile as the flags change it. `withhold` is `None` where nothing can be withheld."""
    from shroudcam.app.profile_store import load_profile
    from shroudcam.app.ticks import match_name, parse_ticks, parse_withheld
    from shroudcam.values import Style

    profile = load_profile(name)
    choice = models_from(profile.model_choice, segmenter, rooms)
    if hide is not None:
        profile = profile.changed(hide=(), rooms={}, look_away=(), on_photo="off")
    if withhold is None:
        profile = profile.changed(withhold=())
    with _blaming("--segmenter or --rooms"):
        profile = profile.using(choice)
    if hide is not None:
        with _blaming("--hide"):
            if not (names := [text for text in hide if text.replace(",", "").strip()]):
                raise ValueError("Name something to hide, or say 'none'.")
            profile = profile.changed(hide=parse_ticks(names, choice.labels))
    with _blaming("--withhold"):
        withheld = parse_withheld(withhold or (), (*choice.labels, *choice.room_names))
    with _blaming("--style"):
        style = profile.style if style is None else match_name(style, list(map(str, Style)), "a style")
    return profile.changed(
        style=style,
        withhold=profile.withhold | withheld,
        zones=(*profile.zones, *map(_parse_zone, zones or ())),
    )


def video_in(source: str | None) -> Path | None:
    from shroudcam.media.formats import VIDEO_FORMATS

    path = Path(source or "")
    return path if path.is_file() or path.suffix.lower() in VIDEO_FORMATS else None


def source_opener(
    source: str | None, *, loop: bool = False, size: Size | None = None, fps: float | None = None
) -> Callable[[], Source]:
    """By default the camera chosen in the window: zones were drawn for it, and another may face anything."""
    from shroudcam.app.settings import load_settings
    from shroudcam.media.camera import Camera
    from shroudcam.media.playback import Playback

    if video := video_in(source):
        return partial(Playback, video, loop=loop)
    return partial(Camera, source or load_settings().camera, size=size, fps=fps)


@contextmanager
def _blaming(flag: str) -> Iterator[None]:
    from shroudcam.values import ShroudcamError

    try:
        yield
    except (ValueError, ShroudcamError) as error:
        raise typer.BadParameter(str(error), param_hint=flag) from error


def _parse_zone(text: str) -> Zone:
    from shroudcam.app.profile import Zone

    try:
        x, y, width, height = map(float, text.split(","))
        return Zone(x=x, y=y, width=width, height=height)
    except ValueError as error:
        raise typer.BadParameter(
            f"{text!r} is not X,Y,W,H in shares of the frame, such as 0.7,0,0.3,0.5.", param_hint="--zone"
        ) from error

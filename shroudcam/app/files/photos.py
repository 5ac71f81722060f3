"""Look at photos: to filter them, to withhold them, or to say what is in them."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from shroudcam.app.files.clips import Clip, filter_clip, list_hidden_labels
from shroudcam.app.files.examiner import Examiner
from shroudcam.app.files.report import PHOTO_TAKING, Account
from shroudcam.app.ticks import TICKS
from shroudcam.filters.buffers import candidates_of
from shroudcam.filters.checks import CheckRequest, CheckResult
from shroudcam.filters.grid import blank, grid_for, shrink
from shroudcam.filters.lookahead.footage import with_keys
from shroudcam.filters.lookahead.paint import Painter
from shroudcam.filters.lookahead.still import cover_of_photo
from shroudcam.filters.lookahead.survey import labels_of
from shroudcam.filters.rules import BASIC_SCORE, GROUPS, PERSON, SITUATIONS, OnPhoto, Rules
from shroudcam.filters.situations import watched_in
from shroudcam.media.image_spool import ImageSpool
from shroudcam.media.photo import Photo, read_photo
from shroudcam.media.video_reader import Picture
from shroudcam.models.photo_taking import LIKELY
from shroudcam.values import Box, Frame, Image, Instance, Size, size_of

EMPTY = "empty"  # that the presenter has left says nothing about a photo, which has none
_THUMBNAIL_SIZE = Size(64, 64)
_MAX_MEAN_DIFFERENCE = 12  # in 8-bit levels; more suggests a cut, as in a slideshow


class Withheld(Exception):
    """A rule keeps the whole photo back. The message is the room, thing or situation that it shows."""

    def __init__(self, reason: str, situation: str | None = None) -> None:
        super().__init__(reason)
        self.situation = situation


def filter_photo(
    photo: Photo, rules: Rules, withhold: frozenset[str], examiner: Examiner, advance: Callable[[float], None]
) -> tuple[ImageSpool, Account]:
    """Return each page or frame, filtered, and what was hidden. Raise Withheld if any of them matches."""
    images = ImageSpool()
    if photo.is_animated:
        if withhold or rules.situations - {EMPTY}:
            for image in _select_frames_to_check(photo):
                advance(0.0)
                _analyze_image(image, rules, withhold, examiner)
        duration_s = 0.0
        for frame in photo.iter_frames():
            advance(0.0)
            duration_s += frame.duration_s
        clip = Clip(lambda: _pictures(photo), photo.size, duration_s, has_presenter=False)
        clip_rules = replace(rules, situations=frozenset())
        return images, filter_clip(
            clip, clip_rules, examiner, lambda one: images.append(one.image_bgr), advance
        )
    account = Account()
    for index, page in enumerate(photo.iter_frames()):
        advance(index / photo.frame_count)
        images.append(_filter_page(page.image_bgr, rules, withhold, examiner, account))
    return images, account


def _filter_page(
    image: Image, rules: Rules, withhold: frozenset[str], examiner: Examiner, account: Account
) -> Image:
    """Return the filtered page, and add what was hidden to `account`. Raises Withheld."""
    looks_out = rules.on_photo is not OnPhoto.OFF
    result = CheckResult(CheckRequest(Frame(image, 0.0), frozenset()))
    if withhold or rules.situations - {EMPTY} or rules.ticks_in(None) or looks_out:
        result = _analyze_image(image, rules, withhold, examiner)
    cover = cover_of_photo(
        result.instances, rules.policy_in(candidates_of(result.rooms or {}) or None), image
    )
    account.hidden.add(list_hidden_labels(cover, rules), 0.0, 0.0)
    if looks_out and _taking_photos(result, examiner):
        account.photo_taking.add([PHOTO_TAKING], 0.0, 0.0)
    return Painter(rules, size_of(image)).paint(image, cover)


def _analyze_image(image: Image, rules: Rules, withhold: frozenset[str], examiner: Examiner) -> CheckResult:
    """Run the models that the rules need. Raise Withheld on a watched situation or an entry of `withhold`."""
    watched = rules.situations - {EMPTY}
    own_rooms = examiner.perception.detectors.lineup.choice.room_names  # one may be called "toilet"
    rooms_matter = bool(rules.by_room or watched) or not withhold <= set(TICKS).difference(own_rooms)
    result = _look(image, labels_of(rules) | withhold, watched, examiner, at_room=rooms_matter)
    if result.situations and (situation := watched_in(result.situations, watched)):
        raise Withheld(f"a private moment: {situation}", situation)
    if reasons := list(_shown(result, withhold, rules.basic_score)):
        raise Withheld(", ".join(reasons))
    return result


def _select_frames_to_check(photo: Photo) -> Iterator[Image]:
    """Yield an animation's key frames, and each frame that differs much from the last one yielded."""
    reference = None
    for picture, is_key in with_keys(_pictures(photo), photo.size):
        thumbnail = shrink(picture.render(), _THUMBNAIL_SIZE)
        if is_key or reference is None or cv2.absdiff(thumbnail, reference).mean() > _MAX_MEAN_DIFFERENCE:
            reference = thumbnail
            yield picture.render()


def inspect_photo(path: Path, examiner: Examiner) -> dict[str, Any]:
    photo = read_photo(path)
    result = _look(photo.image_bgr, frozenset({PERSON}), frozenset(SITUATIONS), examiner, at_room=True)

    def in_pixels(box: Box) -> list[float]:
        return [round(at * side, 1) for at, side in zip(box, (*photo.size, *photo.size), strict=True)]

    return {
        "file": str(path),
        "room": _likeliest(result.rooms),
        "objects": [
            {"label": item.label, "score": round(item.score, 4), "box": in_pixels(item.box)}
            for item in sorted(result.instances, key=lambda item: -item.score)
            if item.score >= BASIC_SCORE
        ],
        "situation": _likeliest(result.situations),
        "photo_taking": [
            {"score": round(chance, 4), "box": in_pixels(person.box)}
            for person, chance in _taking_photos(result, examiner)
        ],
    }


def _likeliest(scores: Mapping[str, float] | None) -> dict[str, Any]:
    assert scores is not None
    name = max(scores, key=scores.__getitem__)
    return {"name": name, "score": round(float(scores[name]), 4)}


def _taking_photos(result: CheckResult, examiner: Examiner) -> list[tuple[Instance, float]]:
    """The likeliest first."""
    judged = examiner.perception.lookout.judge().judge(result.request.frame.image_bgr, result.instances)
    return sorted((one for one in judged if one[1] >= LIKELY), key=lambda one: -one[1])


def _look(
    image: Image, labels: frozenset[str], watched: frozenset[str], examiner: Examiner, *, at_room: bool
) -> CheckResult:
    room_behind = blank(grid_for(size_of(image))) if at_room else None
    return examiner.examine(
        CheckRequest(Frame(image, 0.0), labels, thorough=True, room_behind=room_behind, situations=watched)
    )


def _shown(result: CheckResult, names: Iterable[str], least_score: float) -> Iterator[str]:
    """Those of the rooms and things that the photo may show."""
    rooms = candidates_of(result.rooms or {}) or None
    for name in sorted(names):
        is_room = name in (result.rooms or {}) and (rooms is None or name in rooms)
        labels = GROUPS.get(name, (name,))  # a chosen model's room or class may be both
        if is_room or any(item.score_as(labels) >= least_score for item in result.instances):
            yield name


def _pictures(photo: Photo) -> Generator[Picture]:
    for frame in photo.iter_frames():
        yield Picture(frame.time_s, frame.duration_s, frame.image_bgr.view, frame.image_bgr.view)

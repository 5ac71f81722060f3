"""Drive the two passes over anything with more than one frame."""

import math
import pickle
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

from shroudcam.app.files.examiner import Examiner
from shroudcam.app.files.onlookers import photos_taken
from shroudcam.app.files.progress import Cancelled
from shroudcam.app.files.report import EVERYTHING, PHOTO_TAKING, Account, Outcome
from shroudcam.app.files.threads import BUFFER_SIZE, prefetched, workers
from shroudcam.app.lookout.suspicion import Event
from shroudcam.app.slate import slate
from shroudcam.filters.checks import CheckRequest, CheckResult
from shroudcam.filters.grid import blank, grid_for
from shroudcam.filters.lookahead.footage import moments_of, with_keys
from shroudcam.filters.lookahead.paint import Cover, Painter
from shroudcam.filters.lookahead.survey import Survey
from shroudcam.filters.lookahead.tracer import Tracer
from shroudcam.filters.rules import OnPhoto, Rules
from shroudcam.filters.stretches import Stretch
from shroudcam.media.output_file import writing
from shroudcam.media.video_reader import Picture, VideoReader
from shroudcam.media.video_writer import VideoWriter
from shroudcam.values import Frame, Image, Instance, ShroudcamError, Size

SURVEY_SHARE = 0.25  # of the time that a clip takes
COVERS_AHEAD = 120  # they are tiny, and the tracer hands them over a second's worth at a time
MOMENTS_AHEAD, FRAMES_AHEAD = 12, 2
PHOTO_MARGIN_S = 1.5  # the lookout's looks are this far apart
ZONE_LABEL = "zone"

type Advance = Callable[[float], None]  # gets the share that is done, and may raise to stop the work


@dataclass(frozen=True)
class Clip:
    pictures: Callable[[], Generator[Picture]]  # from the start, anew each time
    size: Size
    duration_s: float | None
    has_presenter: bool = True

    def share_at(self, time_s: float) -> float:
        return min(time_s / self.duration_s, 1.0) if self.duration_s else 0.0


def filter_video(
    source: Path,
    output: Path,
    rules: Rules,
    examiner: Examiner,
    advance: Advance,
    *,
    overwrite: bool = False,
    drop_unreadable_audio: bool = False,
) -> Outcome:
    """Filter the video file `source` into `output`.

    An audio track that cannot be decoded raises SourceError before any frame is analyzed. With
    `drop_unreadable_audio` it is omitted instead, and named in the outcome's `reason`.
    """
    reader = VideoReader(source)
    clip = Clip(reader.pictures, reader.size, reader.duration_s)
    with VideoWriter(
        output, reader, overwrite=overwrite, drop_unreadable_audio=drop_unreadable_audio
    ) as writer:
        account = filter_clip(clip, rules, examiner, writer.write, advance)
    dropped = " and ".join(writer.dropped_audio_tracks)
    reason = f"dropped {dropped}, which cannot be decoded" if dropped else None
    return replace(account.outcome(source, output), reason=reason)


def filter_clip(
    clip: Clip, rules: Rules, examiner: Examiner, write: Callable[[Frame], None], advance: Advance
) -> Account:
    """Decoding, tracing, painting and writing each have a thread, so that no core waits for a check."""
    account, is_over = Account(), threading.Event()

    def advance_until_over(share: float) -> None:
        if is_over.is_set():
            raise Cancelled("Cancelled.")
        advance(share)

    with (
        prefetched(covers_of(clip, rules, examiner, advance_until_over), COVERS_AHEAD) as covers,
        prefetched(_painted(clip, covers, rules, account), FRAMES_AHEAD) as frames,
    ):
        try:
            for frame in frames:
                advance(SURVEY_SHARE + (1 - SURVEY_SHARE) * clip.share_at(frame.time_s))
                write(frame)
        finally:
            is_over.set()
    return account


def covers_of(clip: Clip, rules: Rules, examiner: Examiner, advance: Advance) -> Generator[Cover]:
    bare = (Cover(blank(grid_for(clip.size)), time_s=picture.time_s) for picture in _pictures(clip, advance))
    if not rules.ticks_in(None) and not rules.policy_in(None).watches_people:
        yield from bare
        return
    survey = Survey(rules, clip.size)
    # A nameless file that only we can open. It holds outlines and scores, never pixels.
    with tempfile.TemporaryFile() as spill:
        for instances in _survey(survey, _pictures(clip, advance, SURVEY_SHARE), examiner):
            with writing(Path(tempfile.gettempdir())):
                spill.write(pickle.dumps(instances))
                spill.flush()
        spill.seek(0)

        def next_key() -> Sequence[Instance]:
            try:
                instances: Sequence[Instance] = pickle.load(spill)
            except EOFError as error:
                raise _changed() from error
            return instances

        def examine_all(requests: Sequence[CheckRequest]) -> list[CheckResult]:
            advance(0.0)
            return examiner.examine_all(requests)

        stretches, events = survey.situations.stretches(), []
        if rules.on_photo is not OnPhoto.OFF:
            presenter = survey.casting.presenter if clip.has_presenter else None
            models = examiner.perception.lookout
            events = photos_taken(_pictures(clip, advance), survey, next_key, models, presenter)
            spill.seek(0)
        if not rules.ticks_in(None):
            yield from (_with_news(cover, stretches, events) for cover in bare)
            return
        tracer = Tracer(survey, examine_all, examiner.perception.matte(), has_presenter=clip.has_presenter)
        with prefetched(moments_of(_pictures(clip, advance), clip.size), MOMENTS_AHEAD) as moments:
            yield from (_with_news(cover, stretches, events) for cover in tracer.covers(moments, next_key))


def list_hidden_labels(cover: Cover, rules: Rules) -> frozenset[str]:
    """Return the report's labels for one frame. Zones come from the rules, so `cover` does not name them."""
    return cover.labels | {ZONE_LABEL} if rules.zones else cover.labels


def _with_news(cover: Cover, stretches: Sequence[Stretch], events: Sequence[Event]) -> Cover:
    time_s = cover.time_s
    private = (one.situation for one in stretches if one.start_s <= time_s <= one.end_s)
    photos = (one.start_s - PHOTO_MARGIN_S <= time_s <= one.end_s + PHOTO_MARGIN_S for one in events)
    return replace(cover, situation=next(private, cover.situation), is_photographed=any(photos))


def _pictures(clip: Clip, advance: Advance, worth: float = 0.0) -> Iterator[Picture]:
    """Any thread may render them: they share a decoder, and so take turns."""
    turn = threading.Lock()

    def in_turn(render: Callable[[], Image]) -> Image:
        with turn:
            return render()

    with closing(clip.pictures()) as pictures:
        for picture in pictures:
            advance(worth * clip.share_at(picture.time_s))
            yield picture._replace(
                render=partial(in_turn, picture.render), glance=partial(in_turn, picture.glance)
            )


def _survey(survey: Survey, pictures: Iterable[Picture], examiner: Examiner) -> Iterator[Sequence[Instance]]:
    keys = (Frame(one.render(), one.time_s) for one, is_key in with_keys(pictures, survey.size) if is_key)
    result = None

    def ask_for_situations(result: CheckResult | None, *, is_last: bool = False) -> None:
        # Here, in order, since whether to ask depends on who was found and on the answer before.
        if result and survey.situations.wants_check(is_last=is_last):
            survey.situations.learn(examiner.situations_in(result, survey.rules.situations, survey.last_look))

    with workers() as pool:
        for question, result in pool.map(
            lambda one: (one, examiner.examine(one.request)), map(survey.ask, keys), buffersize=BUFFER_SIZE
        ):
            yield survey.learn(question, result)
            ask_for_situations(result)
    ask_for_situations(result, is_last=True)


def _painted(clip: Clip, covers: Iterable[Cover], rules: Rules, account: Account) -> Generator[Frame]:
    """It has a decoder of its own, so that the look-ahead holds no full frames."""
    painter = Painter(rules, clip.size)
    with closing(clip.pictures()) as pictures:
        for cover, picture in zip_longest(covers, pictures):
            if cover is None or picture is None:
                raise _changed()
            # With reordered frames, the last one may carry another's length.
            end_s = min(picture.time_s + picture.length_s, clip.duration_s or math.inf)
            times_s = picture.time_s, max(end_s, picture.time_s)
            is_slate = cover.situation or (cover.is_photographed and rules.on_photo is OnPhoto.COVER)
            account.hidden.add([EVERYTHING] if is_slate else list_hidden_labels(cover, rules), *times_s)
            account.situations.add([cover.situation] if cover.situation else [], *times_s)
            account.photo_taking.add([PHOTO_TAKING] if cover.is_photographed else [], *times_s)
            if is_slate:
                painter.interrupt()
            image = slate(clip.size).copy() if is_slate else painter.paint(picture.render(), cover)
            yield Frame(image, picture.time_s)


def _changed() -> ShroudcamError:
    return ShroudcamError("The file changed while it was being filtered. Try again once it is complete.")

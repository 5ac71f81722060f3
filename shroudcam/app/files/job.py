"""The one way to filter a file or a folder, for the command line, the window and the API."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from shroudcam.app.files.clips import Advance, filter_video
from shroudcam.app.files.examiner import Examiner
from shroudcam.app.files.fingerprints import hash_models, hash_optional_file, hash_value
from shroudcam.app.files.folders import remove_empty_directories, scan_directory
from shroudcam.app.files.photos import Withheld, filter_photo
from shroudcam.app.files.progress import Cancelled, Meter, Progress
from shroudcam.app.files.report import Outcome, Report, Span, Status
from shroudcam.app.files.reruns import OutputClaim, OutputConflictError, RerunPolicy, find_earlier_outputs
from shroudcam.app.files.threads import BUFFER_SIZE, workers
from shroudcam.app.lookout.motions import Motions
from shroudcam.app.perception import Perception
from shroudcam.app.teaching.lessons import Lessons
from shroudcam.filters.rules import OnPhoto, Rules
from shroudcam.media.containers import require_file
from shroudcam.media.formats import PHOTO_FORMATS, VIDEO_FORMATS, Kind, kind_of
from shroudcam.media.output_file import check_output, writing
from shroudcam.media.photo import read_photo, select_output_format, write_photo
from shroudcam.media.ports import SinkError
from shroudcam.models.errors import ModelError
from shroudcam.values import ShroudcamError, explain


@dataclass(frozen=True)
class Job:
    rules: Rules
    perception: Perception
    withhold: frozenset[str] = frozenset()  # rooms and things that keep a whole photo back
    force: bool = False
    on_progress: Callable[[Progress], None] | None = None  # called on any thread, one call at a time
    on_outcome: Callable[[Outcome], None] | None = None
    cancel: threading.Event | None = None
    drop_unreadable_audio: bool = False

    def __post_init__(self) -> None:
        # Those exceptions name places in the user's own camera view, and a file may show any other.
        object.__setattr__(self, "rules", replace(self.rules, shown_things=()))

    def run(self, source: Path, output: Path) -> Report:
        """Blocks. A single file's failure is raised; in a folder it is reported and the rest carry on.

        Raises Cancelled once `cancel` is set.
        """
        if source.is_dir():
            return self._run_directory(source, output)
        require_file(source)
        output = output / source.name if output.is_dir() else output
        check_output(output, source=source, overwrite=self.force)
        kind = kind_of(source) or kind_of(output) or Kind.VIDEO
        if kind_of(output) is not kind:
            extensions = ", ".join(PHOTO_FORMATS if kind is Kind.PHOTO else VIDEO_FORMATS)
            raise SinkError(f"Cannot write a {kind} as {output}: end its name in {extensions}.")
        meter = self._meter([source])
        policy = self._create_policy(meter.check)
        outcome = self._filter_file(source, output, policy, Examiner(self.perception), meter)
        return Report((self._announce(outcome),))

    def _run_directory(self, input_directory: Path, output_directory: Path) -> Report:
        sources, outcomes = scan_directory(input_directory, output_directory)
        input_files = {source.resolve() for source in sources}
        earlier_outputs = find_earlier_outputs(input_directory, sources, self._meter([]).check)
        outcomes += (
            Outcome(path, None, Status.IGNORED, reason="the output of an earlier run")
            for path in sorted(earlier_outputs)
        )
        for outcome in outcomes:
            self._announce(outcome)
        outputs = {
            source: output_directory / source.relative_to(input_directory)
            for source in sources
            if source not in earlier_outputs
        }
        examiner, meter = Examiner(self.perception), self._meter(list(outputs))
        policy = self._create_policy(meter.check)

        def try_filter_file(source: Path) -> Outcome:
            output = outputs[source]
            try:
                with writing(output):
                    if output.resolve() in input_files:  # through a symbolic link on either side
                        raise OutputConflictError(f"{output} is an input, which is never overwritten.")
                    output.parent.mkdir(parents=True, exist_ok=True)
                return self._filter_file(source, output, policy, examiner, meter)
            except Cancelled, ModelError:
                raise  # every other file would fail too
            except Exception as error:
                meter.finish(source)
                return Outcome(source, None, Status.FAILED, reason=_describe_failure(error, source, output))

        if outputs:
            with writing(output_directory):
                output_directory.mkdir(parents=True, exist_ok=True)
        # A video keeps every worker busy by itself, and a photo only one.
        photos = [source for source in outputs if kind_of(source) is Kind.PHOTO]
        videos = [source for source in outputs if kind_of(source) is Kind.VIDEO]
        try:
            with workers() as pool:
                try:
                    outcomes += map(self._announce, pool.map(try_filter_file, photos, buffersize=BUFFER_SIZE))
                except BaseException:
                    meter.stop()
                    raise
            outcomes += map(self._announce, map(try_filter_file, videos))
        finally:
            remove_empty_directories(output_directory, outputs.values())
        other_files = policy.report_other_files(input_directory, output_directory, set(outputs.values()))
        outcomes += map(self._announce, other_files)
        if all(outcome.status is Status.IGNORED for outcome in outcomes):
            details = next((f" {outcome}." for outcome in outcomes if outcome.reason), "")
            raise ShroudcamError(f"There are no photos or videos in {input_directory}.{details}")
        return Report(tuple(sorted(outcomes, key=lambda outcome: outcome.source)))

    def _filter_file(
        self, source: Path, output: Path, policy: RerunPolicy, examiner: Examiner, meter: Meter
    ) -> Outcome:
        advance = partial(meter.advance, source)
        advance(0.0)
        with policy.claim_output(source, output) as claim:
            if claim.is_current:
                outcome = Outcome(source, output, Status.SKIPPED)
            elif kind_of(output) is Kind.PHOTO:
                outcome = self._filter_photo(source, output, claim, examiner, advance)
            else:
                outcome = filter_video(
                    source,
                    output,
                    self.rules,
                    examiner,
                    advance,
                    overwrite=claim.overwrite,
                    drop_unreadable_audio=self.drop_unreadable_audio,
                )
        meter.finish(source)
        return outcome

    def _filter_photo(
        self, source: Path, output: Path, claim: OutputClaim, examiner: Examiner, advance: Advance
    ) -> Outcome:
        photo = read_photo(source)
        select_output_format(output, photo)  # refuses an unsuitable extension before the analysis
        try:
            images, account = filter_photo(photo, self.rules, self.withhold, examiner, advance)
        except Withheld as reason:
            claim.delete_existing()
            situations = (Span(reason.situation, 0.0, 0.0),) if reason.situation else ()
            return Outcome(source, None, Status.WITHHELD, reason=str(reason), situations=situations)
        advance(1.0)
        write_photo(output, photo, images, overwrite=claim.overwrite)
        return account.outcome(source, output)

    def _create_policy(self, check_cancelled: Callable[[], None]) -> RerunPolicy:
        lineup, motions = self.perception.detectors.lineup, Motions()
        options = hash_value([self.rules, self.withhold, self.drop_unreadable_audio])

        def hash_settings() -> str:
            lessons = self.perception.library.lessons
            taught = Lessons(lessons.things, lessons.rooms, lessons.beacons)  # files use no other field
            gestures = None if self.rules.on_photo is OnPhoto.OFF else hash_optional_file(motions.path)
            return hash_value([options, hash_models(lineup.choice), taught, bool(lessons.problem), gestures])

        return RerunPolicy(hash_settings, self.force, check_cancelled)

    def _meter(self, sources: Sequence[Path]) -> Meter:
        weights = {source: 1 + (source.stat().st_size if source.is_file() else 0) for source in sources}
        return Meter(weights, self.on_progress, self.cancel)

    def _announce(self, outcome: Outcome) -> Outcome:
        if self.on_outcome:
            self.on_outcome(outcome)
        return outcome


def _describe_failure(error: Exception, source: Path, output: Path) -> str:
    message = str(error) if isinstance(error, ShroudcamError) else f"{source}: {explain(error)}"
    if output.is_file() and not isinstance(error, OutputConflictError):
        return f"{message} The existing {output} was kept, and may show what should be hidden."
    return message

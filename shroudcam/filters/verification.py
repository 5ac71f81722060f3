"""Verify a detected person against the references of one enrolled person."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shroudcam.filters.appearance import (
    Appearance,
    Histograms,
    compare_histograms,
    compute_histograms,
    compute_normalised_histograms,
)
from shroudcam.values import Embedding, Image, Mask


@dataclass(frozen=True)
class VerificationConfig:
    """Minimum similarities. `training.train_head_projection` prints the rates for the embedding's."""

    embedding_confirmed: float = 0.65  # allows new references: a marginal match could be a stranger
    embedding_match: float = 0.5
    embedding_with_colours: float = 0.35  # sufficient together with `colour_with_embedding`
    embedding_tracked: float = 0.2
    normalised_colour_similar: float = 0.55  # 1% of presenters fall below it after a change of light
    normalised_colour_occluded: float = 0.85  # keeps a tracked person whose embedding fails
    normalised_colour_after_cut: float = 0.87
    colour_with_embedding: float = 0.9
    colour_after_cut: float = 0.8  # on video blogs, 0.2% of strangers reach it, and 99% of presenters
    colour_returning: float = 0.72  # without embeddings
    colour_tracked: float = 0.4  # without embeddings
    colour_duplicate: float = 0.93  # adds nothing to the references
    reference_count: int = 8
    strict_checks_after_cut: int = 2  # the first result may be of a frame from before the cut
    max_occluded_checks: int = 3


CONFIG = VerificationConfig()


@dataclass(frozen=True, eq=False)
class Observation:
    """One person in one frame. The histograms are computed on first use."""

    colours: Image
    mask: Mask
    embedding: Embedding | None = None

    @cached_property
    def histograms(self) -> Histograms:
        return compute_histograms(self.colours, self.mask)

    @cached_property
    def normalised_histograms(self) -> Histograms:
        return compute_normalised_histograms(self.colours, self.mask)


class Verifier:
    """The embedding decides once `appearance` has one. Until then, colours alone do.

    A later observation becomes a reference only if it matches the enrolled embedding itself,
    so a chain of similar observations cannot lead to another person.
    """

    def __init__(self, appearance: Appearance) -> None:
        self.appearance = appearance
        self._histograms: deque[Histograms] = deque(maxlen=CONFIG.reference_count)
        self._normalised_histograms: deque[Histograms] = deque(maxlen=CONFIG.reference_count)
        self._embeddings: deque[Embedding] = deque(maxlen=CONFIG.reference_count)
        self._previous: list[Histograms] = []  # normalised, of the last accepted observation only
        self._strict_check_count = 0  # remaining; only a check that finds a face counts
        self._occluded_check_count = 0  # accepted on colours since the embedding last agreed
        self._is_track_confirmed = (
            False  # unbroken since enrolment, or since `embedding_confirmed` was reached
        )

    @classmethod
    def enrol_person(cls, observation: Observation) -> Verifier:
        verifier = cls(Appearance(observation.histograms, observation.embedding))
        verifier._is_track_confirmed = True
        if observation.embedding is not None:
            verifier._normalised_histograms.append(observation.normalised_histograms)
        return verifier

    def register_cut(self) -> None:
        """Require a matching embedding in the next checks, even if the track continues."""
        self._strict_check_count = CONFIG.strict_checks_after_cut
        self._is_track_confirmed = False

    def verify_person(
        self, observation: Observation, *, is_tracked: bool, is_after_cut: bool = False
    ) -> float | None:
        """Return the similarity if `observation` is this person, else `None`.

        Args:
            is_tracked: The observation is where the tracker has this person.
            is_after_cut: The person has not been found since a cut.
        """
        if self.appearance.embedding is None:
            return self._verify_colours(observation, is_tracked=is_tracked, is_after_cut=is_after_cut)
        similarity = self.compare_embedding(observation)
        if similarity is not None and self._is_match(similarity, observation):
            is_continuous = is_tracked and not self._strict_check_count
            return similarity if is_continuous or self._has_similar_colours(observation) else None
        if not is_tracked:
            return None
        if self._strict_check_count:
            is_match = similarity is None and self.matches_colours(observation)
        elif similarity is None or similarity >= CONFIG.embedding_tracked:
            is_match = self._has_similar_colours(observation)
        else:
            is_match = self._occluded_check_count < CONFIG.max_occluded_checks and (
                _compute_max_similarity(observation.normalised_histograms, self._normalised_histograms)
                >= CONFIG.normalised_colour_occluded
            )
        return max(similarity or 0.0, CONFIG.embedding_tracked) if is_match else None

    def compare_embedding(self, observation: Observation) -> float | None:
        """Return the cosine similarity to the mean reference, or `None` if either side has no embedding."""
        if self.appearance.embedding is None or observation.embedding is None:
            return None
        mean = self.appearance.embedding
        if self._embeddings:  # the enrolled embedding keeps half of the weight
            mean = mean + np.mean(self._embeddings, axis=0)
        return float(observation.embedding @ mean / np.linalg.norm(mean))

    def matches_colours(self, observation: Observation) -> bool:
        """Return whether the colours match as closely as they must after a cut."""
        if self._compare_colours(observation) >= CONFIG.colour_after_cut:
            return True
        references = self._normalised_histograms
        return bool(references) and (
            _compute_max_similarity(observation.normalised_histograms, references)
            >= CONFIG.normalised_colour_after_cut
        )

    def update_references(self, observation: Observation, *, is_inside_track: bool) -> None:
        """Learn from an observation that `verify_person` has accepted."""
        embedding, colour_similarity = observation.embedding, self._compare_colours(observation)
        if self.appearance.embedding is None and colour_similarity >= CONFIG.colour_after_cut:
            self.appearance = (
                self.appearance if embedding is None else replace(self.appearance, embedding=embedding)
            )
        is_reference = is_inside_track
        if (enrolled := self.appearance.embedding) is not None:
            self._update_track(observation, is_inside_track=is_inside_track)
            is_reference = False
            if self._is_track_confirmed and embedding is not None:
                is_reference = self._is_match(float(embedding @ enrolled), observation)
                if is_reference:
                    self._embeddings.append(embedding)
                    self._normalised_histograms.append(observation.normalised_histograms)
        if is_reference and colour_similarity < CONFIG.colour_duplicate:
            self._histograms.append(observation.histograms)

    def _update_track(self, observation: Observation, *, is_inside_track: bool) -> None:
        self._previous = [observation.normalised_histograms]
        self._is_track_confirmed &= is_inside_track
        if (similarity := self.compare_embedding(observation)) is not None:
            self._is_track_confirmed |= similarity >= CONFIG.embedding_confirmed
            self._strict_check_count = max(self._strict_check_count - 1, 0)
            is_occluded = similarity < CONFIG.embedding_tracked
            self._occluded_check_count = self._occluded_check_count + 1 if is_occluded else 0

    def _has_similar_colours(self, observation: Observation) -> bool:
        """Any colours pass until the person has been seen in this run: the clothes may differ by the day."""
        references = [*self._normalised_histograms, *self._previous]
        similarity = _compute_max_similarity(observation.normalised_histograms, references)
        return not references or similarity >= CONFIG.normalised_colour_similar

    def _is_match(self, similarity: float, observation: Observation) -> bool:
        return similarity >= CONFIG.embedding_match or (
            similarity >= CONFIG.embedding_with_colours
            and self._compare_colours(observation) >= CONFIG.colour_with_embedding
        )

    def _verify_colours(
        self, observation: Observation, *, is_tracked: bool, is_after_cut: bool
    ) -> float | None:
        if is_tracked:
            threshold = CONFIG.colour_tracked
        elif is_after_cut or observation.embedding is not None:  # that embedding would be enrolled
            threshold = CONFIG.colour_after_cut
        else:
            threshold = CONFIG.colour_returning
        similarity = self._compare_colours(observation)
        return similarity if similarity >= threshold else None

    def _compare_colours(self, observation: Observation) -> float:
        return _compute_max_similarity(
            observation.histograms, (self.appearance.histograms, *self._histograms)
        )


def _compute_max_similarity(histograms: Histograms, references: Iterable[Histograms]) -> float:
    return max((compare_histograms(histograms, reference) for reference in references), default=0.0)

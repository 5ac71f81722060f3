"""Decide which of the people in a check is the presenter."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2

from shroudcam.filters.appearance import Appearance
from shroudcam.filters.grid import area, box_of, share
from shroudcam.filters.verification import Observation, Verifier
from shroudcam.values import Box, Embedding, Image, Mask, size_of

SURE_SCORE = 0.7
SEATED_SHARE = 0.06  # of the frame: anyone smaller who turns up later is passing by
# Of the overlap and the detection score in a candidate's rank. A clearly better embedding outranks the track.
RANK_WEIGHT_WITH_EMBEDDING = 0.3


@dataclass(frozen=True, eq=False)
class Person:
    score: float
    mask: Mask
    embedding: Embedding | None = None


@dataclass(eq=False)
class _Guest:
    """The masks of two consecutive checks stand in for a track."""

    verifier: Verifier
    mask: Mask | None
    previous_mask: Mask | None = None


def prominence(person: Person) -> float:
    x, _, width, _ = cv2.boundingRect(person.mask)
    off_centre = abs((x + width / 2) / size_of(person.mask).width - 0.5)
    return area(person.mask) / person.mask.size * (1 - off_centre)


class Identity:
    def __init__(self) -> None:
        self._presenter: Verifier | None = None
        self._guests: list[_Guest] = []
        self._pointed_at: Box | None = None
        self._invited: Box | None = None
        self._lingering: Mask | None = None
        self._checks = 0
        self.is_unsure = False  # someone sits there who does not look like the presenter

    @property
    def appearance(self) -> Appearance | None:
        """The presenter as enrolled."""
        return self._presenter.appearance if self._presenter else None

    def recall(self, appearance: Appearance | None) -> None:
        """With `None`, the next check gives the role to the most prominent person."""
        self._presenter, self._checks = Verifier(appearance) if appearance else None, 0

    def appoint(self, box: Box) -> None:
        self._pointed_at = box

    def invite(self, box: Box) -> None:
        self._invited = box

    @property
    def has_guests(self) -> bool:
        return bool(self._guests or self._invited)

    def dismiss_guests(self) -> None:
        self._guests, self._invited = [], None

    def is_guest(self, person: Person, colours: Image) -> bool:
        """Return whether `person` has been invited. Call it after `choose` for the same check."""
        if person.score < SURE_SCORE:
            return False
        observation = _observe_person(person, colours)
        for guest in self._guests:
            verifier = guest.verifier
            # Overlap between two checks is weak evidence, so it never lowers the colour-only threshold.
            is_tracked = verifier.appearance.embedding is not None and _is_tracked(
                person, guest.previous_mask
            )
            if verifier.verify_person(observation, is_tracked=is_tracked) is not None:
                verifier.update_references(observation, is_inside_track=is_tracked)
                guest.mask = person.mask
                return True
        return False

    def choose(self, people: Sequence[Person], colours: Image, followed: Mask | None) -> Person | None:
        """Return the presenter among `people`.

        `followed` is the presenter's tracked mask, empty after a loss, or `None` after a cut.
        """
        self._checks += 1
        for guest in self._guests:
            guest.previous_mask, guest.mask = guest.mask, None
        sure = [person for person in people if person.score >= SURE_SCORE]
        if invited := _person_at(self._invited, sure):
            verifier = Verifier.enrol_person(_observe_person(invited, colours))
            self._guests.append(_Guest(verifier, invited.mask))
        chosen = _person_at(self._pointed_at, sure) or (None if self._presenter else self._settle_on(sure))
        self._invited = self._pointed_at = None
        if chosen:
            self._presenter = Verifier.enrol_person(_observe_person(chosen, colours))
            self._checks = 0
        elif self._presenter:
            chosen = self._find_presenter(self._presenter, people, colours, followed)
        self.is_unsure = chosen is None and any(map(_is_seated, sure))
        return chosen

    def matches_after_cut(self, mask: Mask, colours: Image) -> bool:
        """Return whether the colours in `mask` are the presenter's or a guest's.

        Whatever the result, the next checks require a matching embedding of a tracked person too.
        """
        verifiers = [*filter(None, [self._presenter]), *(guest.verifier for guest in self._guests)]
        for verifier in verifiers:
            verifier.register_cut()
        observation = Observation(colours, mask)
        return any(verifier.matches_colours(observation) for verifier in verifiers)

    def _find_presenter(
        self, verifier: Verifier, people: Sequence[Person], colours: Image, followed: Mask | None
    ) -> Person | None:
        weight = 1.0 if verifier.appearance.embedding is None else RANK_WEIGHT_WITH_EMBEDDING
        matches = []
        for person in people:
            is_tracked = _is_tracked(person, followed)
            if not is_tracked and person.score < SURE_SCORE:
                continue
            observation = _observe_person(person, colours)
            similarity = verifier.verify_person(
                observation, is_tracked=is_tracked, is_after_cut=followed is None
            )
            if similarity is not None:
                rank = similarity + weight * (_compute_overlap(person, followed) + person.score / 2)
                matches.append((rank, person, observation))
        if not matches:
            return None
        _, person, observation = max(matches, key=lambda match: match[0])
        if person.score >= SURE_SCORE:
            is_inside_track = followed is not None and share(person.mask, inside=followed) > 0.9
            verifier.update_references(observation, is_inside_track=is_inside_track)
        return person

    def _settle_on(self, people: Sequence[Person]) -> Person | None:
        person = max(people, key=prominence, default=None)
        lingering, self._lingering = self._lingering, person.mask if person else None
        if person is None or self._checks == 1:
            return person
        has_sat_down = lingering is not None and share(person.mask, inside=lingering) > 0.8
        return person if has_sat_down and _is_seated(person) else None


def _observe_person(person: Person, colours: Image) -> Observation:
    return Observation(colours, person.mask, person.embedding)


def _compute_overlap(person: Person, track: Mask | None) -> float:
    return 0.0 if track is None else area(person.mask & track) / max(area(person.mask | track), 1)


def _is_tracked(person: Person, track: Mask | None) -> bool:
    return (
        track is not None and share(person.mask, inside=track) > 0.5 and _compute_overlap(person, track) > 0.2
    )


def _is_seated(person: Person) -> bool:
    return area(person.mask) >= SEATED_SHARE * person.mask.size


def _person_at(box: Box | None, people: Sequence[Person]) -> Person | None:
    overlaps = {person: box.overlap(box_of(person.mask)) for person in people if box}
    return max(
        (person for person in overlaps if overlaps[person] > 0.3), key=overlaps.__getitem__, default=None
    )

"""Turn what the user shows or types into lessons in the library."""

from collections.abc import Sequence

import numpy as np

from shroudcam.app.shared_models import SharedModels
from shroudcam.app.teaching import examples, words
from shroudcam.app.teaching.lessons import Lessons, Room, TeachingError, Thing
from shroudcam.app.teaching.library import Library
from shroudcam.app.teaching.looks import PHRASES, VIEWS, look_at, room_patches, view_of
from shroudcam.app.teaching.names import usable_name
from shroudcam.filters.buffers import candidates_of
from shroudcam.models.phrases import room_phrases
from shroudcam.values import NO_ROOM, Box, Image, Mask

SMALLEST_SIDE = 0.04  # of the frame's longer side: a smaller thing is less than one patch and a bit
MOST_VIEWS = 24  # of a room
VIEWS_AT_ONCE = 6


class Teacher:
    """Each method takes seconds, and may first download a model: call it off the window's thread.

    Each returns the name as stored, which is the one to tick or to give rules to; nothing is hidden until
    then. Each raises a `ShroudcamError` that is fit to show. A running filter picks a lesson up at its next
    check, so ask for one (`Pipeline.cut`).
    """

    def __init__(self, library: Library, models: SharedModels) -> None:
        self._library, self._models = library, models

    def teach_thing(self, name: str, image_bgr: Image, box: Box) -> str:
        """`image_bgr` is the camera's own frame, uncovered. Using a name again replaces that thing."""
        name = self._thing_name(name)
        box = box.clipped()
        height, width = image_bgr.shape[:2]
        sides = np.array([box.width * width, box.height * height])
        if not sides.min() >= SMALLEST_SIDE * max(width, height):
            raise TeachingError("That is too small to recognise. Draw a larger box, or hide it with a zone.")
        self._library.keep_thing(Thing(name, False, examples.learn(self._models.dino(), image_bgr, box)))
        return name

    def describe_thing(self, description: str, *, name: str | None = None) -> str:
        """A few English words, such as "medicine box". Unless it is given a name, they are that too."""
        name = self._thing_name(name or description)
        self._models.owl()  # so that no check has to wait while it is prepared
        [vectors] = words.learn(self._models.store, [" ".join(description.split())])
        self._library.keep_thing(Thing(name, True, vectors))
        return name

    def teach_room(self, name: str, frames_bgr: Sequence[Image], people: Sequence[Mask | None]) -> str:
        """Frames from a few seconds of video, each with its people at any resolution (the matte will do).

        `VIEWS_AT_ONCE` of them are used, evenly spread. Using a name again adds views, as for another light.
        The built-in rooms that it looks like become its `kinds`, whose rules go on holding there.
        """
        name = self._room_name(name)
        if not frames_bgr or len(frames_bgr) != len(people):
            raise TeachingError("No picture of the room arrived. Check the camera and try again.")
        chosen = np.unique(np.linspace(0, len(frames_bgr) - 1, VIEWS_AT_ONCE).round().astype(int))
        seen = (room_patches(self._models, frames_bgr[index], people[index]) for index in chosen)
        views = [view_of(patches) for patches in seen if patches is not None]
        if not views:
            raise TeachingError("Too little of the room can be seen. Switch on a light, or lean aside.")
        looks = [look_at(self._models, frames_bgr[index], people[index], ()).built_in for index in chosen]
        kinds = candidates_of({kind: sum(look[kind] for look in looks) / len(looks) for kind in looks[0]})
        kinds -= {NO_ROOM}
        known = self._lessons().rooms.get(name) or Room(name, False, {})
        views = [*known.vectors.get(VIEWS, ()), *views][-MOST_VIEWS:]
        kinds = known.kinds if known.kinds_chosen else known.kinds | kinds
        self._library.keep_room(Room(name, False, {VIEWS: np.array(views)}, kinds, known.kinds_chosen))
        return name

    def add_room(self, name: str) -> str:
        """A kind of room, in English, such as "garage". It is recognised by that name alone."""
        name = self._room_name(name)
        if name not in self._lessons().rooms:
            rows = room_phrases(self._models.store, [f"a blurry figure in a {name}"])
            self._library.keep_room(Room(name, True, {PHRASES: rows}))
        return name

    def _thing_name(self, typed: str) -> str:
        lessons = self._lessons()
        return usable_name(typed, own=lessons.things, others=lessons.rooms)

    def _room_name(self, typed: str) -> str:
        lessons = self._lessons()
        return usable_name(typed, own=lessons.rooms, others=lessons.things)

    def _lessons(self) -> Lessons:
        lessons = self._library.lessons
        if lessons.problem:
            raise lessons.problem
        return lessons

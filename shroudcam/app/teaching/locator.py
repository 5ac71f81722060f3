"""Answer a check's question about the room, when the user has rooms or beacons of their own."""

from shroudcam.app.beacons.listener import Beacons
from shroudcam.app.shared_models import SharedModels
from shroudcam.app.teaching.lessons import Lessons
from shroudcam.app.teaching.looks import Look, look_at
from shroudcam.app.teaching.rooms import room_chances
from shroudcam.app.ticks import respelt
from shroudcam.filters.checks import CheckRequest
from shroudcam.models.joined import joined_chances
from shroudcam.models.protocols import RoomRecogniser
from shroudcam.models.room_names import ROOM_CLASSES, ROOM_NAMES


class Locator:
    def __init__(self, models: SharedModels, beacons: Beacons | None) -> None:
        self._models, self._beacons = models, beacons
        self._last: tuple[Look, dict[str, float]] | None = None

    def locate(
        self, request: CheckRequest, lessons: Lessons, chosen: RoomRecogniser | None
    ) -> dict[str, float] | None:
        """Looks are rare, so when a beacon falls silent it speaks up without being asked.

        `chosen` is the profile's own recogniser, if it has one.
        """
        own_rooms = [room for room in chosen.rooms if room not in ROOM_CLASSES] if chosen else []
        if lessons.problem:
            # With no candidate, the rules of every room hold.
            return None if request.room_behind is None else dict.fromkeys((*ROOM_NAMES, *own_rooms), 0.0)
        heard = self._beacons.heard() if self._beacons else ()
        if request.room_behind is not None:
            image, rooms = request.frame.image_bgr, lessons.rooms.values()
            look, told = look_at(self._models, image, request.room_behind, rooms), None
            if chosen:
                scores = chosen.recognise(image, request.room_behind)
                look = look._replace(built_in=joined_chances(scores, look.built_in))
        elif self._beacons and self._last:
            look, told = self._last
        else:
            return None
        chances = room_chances(look, lessons, heard)
        taught = respelt(own_rooms, lessons.rooms)  # the profile has their rules under the model's spelling
        for room in own_rooms:  # a taught room can only say which built-in rooms it is not
            chances[room] = max(chances.pop(taught.get(room, room), 0.0), look.built_in.get(room, 0.0))
        self._last = look, chances
        return None if chances == told else chances

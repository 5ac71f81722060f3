"""Put the picture for the call together: backdrop, live presenter, covers."""

from enum import Enum, auto

import cv2
import numpy as np

from shroudcam.filters.cover import SEAMLESS_STYLES, create_replacement_background, draw_cover
from shroudcam.filters.gate import View
from shroudcam.filters.grid import above, area, close, dense, grow, pare, spread
from shroudcam.filters.marks import draw_marked
from shroudcam.filters.outline import Outline
from shroudcam.filters.plate import Plate, haze
from shroudcam.filters.rules import Rules
from shroudcam.filters.stencil import Stencil
from shroudcam.values import Image, Mask, size_of


class RoomMode(Enum):
    """What is drawn behind the presenter."""

    VISIBLE = auto()  # the verified background
    BLURRED = auto()  # a strong blur of the verified background
    REPLACED = auto()  # the backdrop or a flat color: nothing derived from the room


def live_alpha(view: View, *, hides_room: bool, stills: Mask) -> Mask:
    """How much of the camera's frame shows at each place. At `stills`, even a slight change matters."""
    trusted, scene = view.outline.trusted, view.scene
    # The matte follows hair better than our cells do, but only gets a say at the very edge.
    edge = cv2.convertScaleAbs(view.matte, alpha=2.5, beta=0) & above(view.matte, 40)
    tight = cv2.max(
        cv2.GaussianBlur(pare(trusted, 1), (3, 3), 0), cv2.min(edge, cv2.GaussianBlur(trusted, (3, 3), 0))
    )
    # Beside someone else, the presenter gives up the cells that the two may share.
    near_foreign = grow(dense(view.outline.foreign, 1), 2)
    tight = cv2.min(tight, cv2.blur(~near_foreign, (3, 3)))
    if hides_room:
        return tight
    # Where the room around the presenter is as it was cleared, the seam can lie out there, unseen.
    harmless = ((scene.same | scene.shaded) & scene.memory.cleared) | (~scene.memory.seen & grow(trusted, 3))
    harmless &= ~grow(dense(view.outline.foreign, 2) | scene.memory.hidden, 3)
    harmless &= ~grow(scene.faint, 4) & ~stills
    margin = close(trusted | (harmless & grow(grow(trusted, 3), 2)), 1) & ~near_foreign
    return cv2.max(tight, cv2.blur(pare(margin, 1), (3, 3)))


def _live_zone_alpha(view: View, zones: Mask) -> Mask:
    """New strokes of a pen show at once. Anything thicker could be a person, and waits for a check."""
    outline, memory = view.outline, view.scene.memory
    thick = dense(outline.foreign, 3, 0.7)
    unchecked = (
        spread(thick, outline.foreign, 8) | outline.convicted | (~memory.cleared & ~grow(outline.body, 3))
    )
    return cv2.blur(pare(zones & ~grow(unchecked, 3), 1), (3, 3))


class Compositor:
    def __init__(self) -> None:
        self._made_from: tuple[object, ...] = ()
        self._live: tuple[Outline, Stencil] | None = None
        self._had_live_zones = False
        self._backdrop = np.zeros((1, 1, 3), np.uint8)

    def compose(
        self,
        image: Image,
        view: View,
        plate: Plate,
        rules: Rules,
        *,
        room_mode: RoomMode,
        live_zones: Mask,
        stills: Mask,
        shows_people: bool,
    ) -> Image:
        hides_room = room_mode is not RoomMode.VISIBLE
        picture = self._backdrop_for(view, plate, rules, room_mode).copy()
        outline, scene = view.outline, view.scene
        if rules.style not in SEAMLESS_STYLES and not hides_room:
            convicted = dense(outline.convicted, 2)
            standing_there = scene.memory.hidden & ~(scene.same & scene.memory.cleared)
            draw_cover(picture, convicted | standing_there, rules.style, image)
        if not shows_people:
            return picture
        if self._live is None or self._live[0] is not outline or area(live_zones) or self._had_live_zones:
            alpha = live_alpha(view, hides_room=hides_room, stills=stills)
            self._had_live_zones = area(live_zones) > 0 and not hides_room
            if self._had_live_zones:
                alpha = cv2.max(alpha, _live_zone_alpha(view, live_zones & ~stills))
            self._live = outline, Stencil(alpha, size_of(image))
        self._live[1].lay(image, picture)
        if view.marked:
            draw_marked(picture, view.marked, outline.trusted, rules.style, image)
        draw_cover(picture, outline.in_front, rules.style, picture if hides_room else image)
        return picture

    def _backdrop_for(self, view: View, plate: Plate, rules: Rules, room_mode: RoomMode) -> Image:
        inputs: dict[RoomMode, tuple[object, ...]] = {
            RoomMode.VISIBLE: (plate.pixels, view.scene.pose, view.scene.gain),
            RoomMode.BLURRED: (plate.pixels,),
            RoomMode.REPLACED: (rules.backdrop_bgr,),  # `rules` is a new object on every frame
        }
        if list(map(id, inputs[room_mode])) != list(map(id, self._made_from)):
            self._made_from = inputs[room_mode]
            match room_mode:
                case RoomMode.VISIBLE:
                    self._backdrop = plate.seen_as(view.scene)
                case RoomMode.BLURRED:
                    self._backdrop = haze(plate.pixels)
                case RoomMode.REPLACED:
                    self._backdrop = create_replacement_background(size_of(plate.pixels), rules.backdrop_bgr)
        return self._backdrop

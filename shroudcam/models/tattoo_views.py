"""Choose where to look for tattoos. A forearm is only a few patches wide in the whole picture."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from shroudcam.values import WHOLE_FRAME, Box, Instance, Size

PATCHES, GLANCE_PATCHES = 640, 240
FINEST_PATCH_PX = 10  # enlarging any further shows nothing new
LEAST_PATCHES = 64
LEAST_SCORE, LEAST_SIDE_PX = 0.5, 64
MARGIN = 0.08
MOST_SHARE = 0.65  # of the picture, for a closer look to be worth its cost
MOST_CLOSE_LOOKS = 4
HINT_MARGIN, HINT_MARGIN_PATCHES = 0.2, 2.5
SECOND_PATCHES, MOST_SECOND_LOOKS, LEAST_GAIN = 300, 3, 1.35


class View(NamedTuple):
    box: Box
    patches: int


def views_of(people: Sequence[Instance], size: Size) -> list[View]:
    """Coarsest first. The whole picture is always one, since an arm alone is often not taken for a person."""
    boxes = [one.box.grown(MARGIN) for one in people if one.score_as({"person"}) >= LEAST_SCORE]
    boxes = [box for box in boxes if _pixels(box, size) >= LEAST_SIDE_PX**2]
    boxes = sorted(_joined(boxes), key=lambda box: -_pixels(box, size))
    if not boxes or _pixels(boxes[0], size) > MOST_SHARE * _pixels(WHOLE_FRAME, size):
        return [_view(WHOLE_FRAME, PATCHES, size)]
    first, *others = boxes[:MOST_CLOSE_LOOKS]
    return [
        _view(WHOLE_FRAME, GLANCE_PATCHES, size),
        _view(first, PATCHES, size),
        *(_view(box, GLANCE_PATCHES, size) for box in others),
    ]


def second_views(hints: Sequence[Box], views: Sequence[View], size: Size) -> list[View]:
    """Around the largest hints of a tattoo, where that shows them clearly larger than before."""

    def patch_px(box: Box) -> float:
        x, y = (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2
        over = (view for view in views if view.box.x0 <= x <= view.box.x1 and view.box.y0 <= y <= view.box.y1)
        return min(_patch_px(view, size) for view in over)

    boxes = _joined([_padded(box, HINT_MARGIN, HINT_MARGIN_PATCHES * patch_px(box), size) for box in hints])
    closer = (_view(box, SECOND_PATCHES, size) for box in sorted(boxes, key=lambda box: -_pixels(box, size)))
    return [view for view in closer if LEAST_GAIN * _patch_px(view, size) <= patch_px(view.box)][
        :MOST_SECOND_LOOKS
    ]


def _patch_px(view: View, size: Size) -> float:
    return math.sqrt(_pixels(view.box, size) / view.patches)


def _view(box: Box, patches: int, size: Size) -> View:
    return View(box, max(min(patches, round(_pixels(box, size) / FINEST_PATCH_PX**2)), LEAST_PATCHES))


def _pixels(box: Box, size: Size) -> float:
    return box.width * size.width * box.height * size.height


def _padded(box: Box, share: float, least_px: float, size: Size) -> Box:
    across = max(share * box.width, least_px / size.width)
    down = max(share * box.height, least_px / size.height)
    return box.padded(across, down)


def _joined(boxes: list[Box]) -> list[Box]:
    """Boxes that overlap become one."""
    apart: list[Box] = []
    while boxes:
        one = boxes.pop()
        for other in apart:
            if one.shared_area(other):
                apart.remove(other)
                boxes.append(one.joined(other))
                break
        else:
            apart.append(one)
    return apart

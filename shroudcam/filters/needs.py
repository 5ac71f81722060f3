"""What in a frame is waiting for a check."""

import numpy as np

from shroudcam.filters.gate import View
from shroudcam.filters.grid import above, area, as_mask, blank, dense, grow
from shroudcam.filters.outline import NOTICEABLE
from shroudcam.filters.schedule import LINGERING_S, Need
from shroudcam.values import Mask, Size

STALE_CELLS = 60
UNKNOWN_CELLS = 150  # the fill passes for a sliver of room that the presenter has just uncovered
LINGERS_AFTER_S, LINGERING_CELLS = 5.0, 8
FADING = 0.25  # a place is forgotten this much more slowly, since the edge of a cover comes and goes


class Needs:
    """Someone who types on a ticked laptop touches it for the whole call, and that soon is no news."""

    def __init__(self, grid: Size) -> None:
        self._touched_s = np.zeros((grid.height, grid.width), np.float32)
        self._checked_at_s: float | None = None
        self._lingering = blank(grid)

    def start_check(self, view: View) -> None:
        near = grow(view.outline.in_front | _touching(view), LINGERING_CELLS) > 0
        gap_s = 0.0 if self._checked_at_s is None else view.time_s - self._checked_at_s
        change_s = np.where(near, min(gap_s, LINGERING_S), -FADING * gap_s)
        self._touched_s[:] = (self._touched_s + change_s).clip(0, 2 * LINGERS_AFTER_S)
        self._lingering, self._checked_at_s = as_mask(self._touched_s >= LINGERS_AFTER_S), view.time_s

    def of(self, view: View, ticked: Mask, *, has_arrival: bool) -> Need:
        """`ticked` is what the checks have reason to keep covered: another look would change nothing."""
        in_front, touching = view.outline.in_front, _touching(view)
        lingers = area(in_front) or area(touching) >= 2 * NOTICEABLE
        if lingers and (has_arrival or self._is_news(in_front | touching, ticked)):
            return Need.URGENT
        if (view.marked and view.marked.unexamined_cells >= NOTICEABLE) or _has_unchecked_sitter(view):
            return Need.URGENT
        if lingers:
            return Need.LINGERING
        if has_arrival:
            return Need.ARRIVAL
        return Need.FRESHNESS if _is_stale(view, ticked) else Need.NONE

    def _is_news(self, touched: Mask, ticked: Mask) -> bool:
        """A cover that no recent check confirmed may be a mistake, which only more checks can lift."""
        known = touched & self._lingering & grow(ticked, LINGERING_CELLS)
        return not area(known) or area(touched & ~known) >= 2 * NOTICEABLE


def _touching(view: View) -> Mask:
    return dense(view.outline.foreign, 2) & grow(view.outline.trusted, 3) & ~view.scene.memory.hidden


def _has_unchecked_sitter(view: View) -> bool:
    outline = view.outline
    if area(outline.trusted):
        return False
    someone = above(view.matte, 127) & dense(outline.foreign, 2) & ~outline.convicted
    return area(someone) > 0.03 * someone.size


def _is_stale(view: View, ticked: Mask) -> bool:
    memory = view.scene.memory
    open_room = ~grow(view.outline.body, 4) & ~grow(ticked | memory.hidden, 2)
    gone = memory.hidden & ~memory.cleared & view.scene.changed
    return (
        area(dense(view.outline.foreign, 2) & open_room) >= STALE_CELLS
        or area(dense(~memory.cleared & open_room, 1)) >= UNKNOWN_CELLS
        or (area(gone) >= NOTICEABLE and area(gone & ~view.scene.still_standing()) >= NOTICEABLE)
    )

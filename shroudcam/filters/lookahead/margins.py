"""Give what was traced a margin, in space and in time."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import cv2

from shroudcam.filters.grid import area, blobs, close, grow, pare
from shroudcam.filters.lookahead.moments import Moment
from shroudcam.filters.lookahead.paint import Cover, labels_on
from shroudcam.filters.marks import Marked
from shroudcam.filters.rules import WHOLE_ROOM
from shroudcam.values import Mask

MARGIN_CELLS = 1
# Flow cannot hold on to the last sliver of something that crosses the edge of the picture.
EDGE_FRAMES, EDGE_CELLS = 3, 6


def with_margins(moments: Iterable[Moment]) -> Iterator[Cover]:
    window: deque[Moment] = deque()
    at = 0  # in the window, of the next one to hand out
    for moment in moments:
        if moment.follows_cut:
            yield from (_cover_of(window, index) for index in range(at, len(window)))
            window.clear()
            at = 0
        window.append(moment)
        if len(window) - at > EDGE_FRAMES:
            yield _cover_of(window, at)
            if at < EDGE_FRAMES:
                at += 1
            else:
                window.popleft()
    yield from (_cover_of(window, index) for index in range(at, len(window)))


def _cover_of(window: Sequence[Moment], at: int) -> Cover:
    moment = window[at]
    secret = moment.secret.copy()
    labels = {WHOLE_ROOM} if moment.shown is not None else set()
    for index, other in enumerate(window):
        if abs(index - at) <= EDGE_FRAMES and area(other.secret):
            added = other.secret if abs(index - at) <= 1 else _at_edge(other.secret)
            secret |= added
            labels |= other.labels if area(added) else set()
    for blob in blobs(close(secret, 2)):
        secret |= blob
    marked = _marked(window, at)
    return Cover(
        grow(secret, MARGIN_CELLS),
        labels_on(marked) | labels,
        moment.shown,
        moment.same,
        moment.move,
        _spared(moment),
        marked=marked,
        wearers=moment.wearers,
        time_s=moment.time_s,
        situation=moment.situation,
    )


def _marked(window: Sequence[Moment], at: int) -> Marked | None:
    if (marked := window[at].marked) is None:
        return None
    text, tattoos = marked.text, marked.tattoos
    for index, other in enumerate(window):
        if abs(index - at) <= EDGE_FRAMES and other.marked:
            text, tattoos = text | _at_edge(other.marked.text), tattoos | _at_edge(other.marked.tattoos)
    return replace(marked, text=text, tattoos=tattoos)


def _spared(moment: Moment) -> Mask | None:
    """Margins would swallow half a face whenever someone passes behind it."""
    if not area(moment.presenter):
        return None
    # A mask often stops short of the picture's edge, and leaves the rest of the thing to the presenter.
    inland = moment.presenter & ~_at_edge(moment.presenter)
    sure = pare(inland & ~close(moment.secret, 2), MARGIN_CELLS + 1)
    return cv2.blur(sure, (3, 3))


def _at_edge(mask: Mask) -> Mask:
    rim = mask.copy()
    rim[EDGE_CELLS:-EDGE_CELLS, EDGE_CELLS:-EDGE_CELLS] = 0
    return rim

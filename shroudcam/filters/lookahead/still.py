"""What to hide in a photo. It has no presenter, and no second look to settle a doubt."""

from collections.abc import Iterable, Sequence

from shroudcam.filters.findings import FRINGE
from shroudcam.filters.grid import (
    above,
    blank,
    blobs,
    box_mask,
    close,
    grid_for,
    grow,
    hull,
    likelihood,
    pare,
    share,
    shrink,
)
from shroudcam.filters.lookahead.marks_found import Markings, split_markings
from shroudcam.filters.lookahead.paint import Cover, labels_on
from shroudcam.filters.marks import Marked
from shroudcam.filters.rules import PERSON, TATTOOS, TEXT, WHOLE_ROOM, Policy
from shroudcam.filters.skin import skin_of
from shroudcam.values import Image, Instance, Mask, Size, size_of

FINER = 2  # than a video's grid: a photo is looked at for longer
MARGIN_CELLS, GAP_CELLS = 2, 6
OUTLINED_SHARE = 0.1  # of its box; a mask with less has missed the thing


def ticked_label(item: Instance, policy: Policy, least_score: float) -> str | None:
    """The likeliest of its labels that the policy hides, if it might be such a thing at all."""
    kinds = (labels for labels in policy.kinds.values() if item.score_as(labels) >= least_score)
    labels: Iterable[str] = sorted(frozenset().union(*kinds))
    return max(labels, key=lambda label: item.scores.get(label, 0.0), default=None)


def cover_of_photo(instances: Sequence[Instance], policy: Policy, image: Image) -> Cover:
    size = size_of(image)
    if WHOLE_ROOM in policy.kinds:
        return Cover(blank(grid_for(size)), frozenset({WHOLE_ROOM}), shown=blank(grid_for(size)))
    grid = Size(*(FINER * side for side in grid_for(size)))
    secret, labels = blank(grid), set()
    markings, instances = split_markings(instances, policy, blank(grid))
    for item in instances:
        if label := ticked_label(item, policy, policy.basic_score):
            outline, box = above(likelihood(item, grid), FRINGE), box_mask(item.box, grid)
            # A mask may trace only the rim of a screen, or skip a white shirt between two arms.
            if label != TEXT:  # whose lines may run round someone's head
                outline = close(outline, GAP_CELLS) if label == PERSON else hull(outline)
            for part in blobs(outline if share(box, inside=outline) >= OUTLINED_SHARE else outline | box):
                secret |= part
            labels.add(label)
    wearers: Mask = markings.wearers | grow(markings.anywhere, 2 * MARGIN_CELLS)
    marked = _marked(markings, wearers, image) if markings.ticked else None
    return Cover(grow(secret, MARGIN_CELLS), labels_on(marked) | labels, marked=marked, wearers=wearers)


def _marked(markings: Markings, wearers: Mask, image: Image) -> Marked:
    grid = size_of(wearers)
    skin = skin_of(shrink(image, grid), pare(markings.heads, 3))
    text, tattoos = grow(markings.places[TEXT], MARGIN_CELLS), markings.places[TATTOOS]  # its fill adds one
    return Marked(text, tattoos, blank(grid), blank(grid), clothes=wearers & ~grow(skin | markings.heads, 1))

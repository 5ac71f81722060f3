"""What stands before the scenery in one frame."""

from dataclasses import dataclass

from shroudcam.filters.grid import above
from shroudcam.values import Image, Mask

NOTICEABLE = 20  # cells

# A foreign place's standing. Each check that finds nothing ticked in it adds one.
UNEXAMINED = 128
RELEASED = UNEXAMINED + 2
CONVICTED_PERSON, CONVICTED_THING = UNEXAMINED - 3, UNEXAMINED - 12


@dataclass(frozen=True, eq=False)
class Outline:
    trusted: Mask  # the presenter as checked, with whatever was cleared to move along with them
    foreign: Mask  # anything else that is not scenery
    body: Mask  # the presenter, covered parts included
    in_front: Mask  # cover that lies on the presenter
    standing: Mask
    colours: Image
    rising: Mask  # still coming up over the bottom edge: a look at its top says nothing of the rest

    @property
    def convicted(self) -> Mask:
        return self.foreign & ~above(self.standing, UNEXAMINED - 1)

    @property
    def convicted_thing(self) -> Mask:
        return self.foreign & ~above(self.standing, CONVICTED_PERSON - 1)

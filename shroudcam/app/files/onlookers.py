"""Run the lookout over a recording, once the survey knows who presents."""

import math
from collections.abc import Iterable
from copy import deepcopy

from shroudcam.app.lookout.core import Lookout
from shroudcam.app.lookout.models import LookoutModels
from shroudcam.app.lookout.motions import Motions
from shroudcam.app.lookout.suspicion import Event
from shroudcam.filters.grid import blank, share, shrink
from shroudcam.filters.identity import Identity
from shroudcam.filters.lookahead.footage import Picture, with_keys
from shroudcam.filters.lookahead.moments import Exposure
from shroudcam.filters.lookahead.survey import Survey, people_in
from shroudcam.filters.lookahead.tracer import NextKey
from shroudcam.filters.palette import colours_of
from shroudcam.values import Frame

SAMPLE_S = 0.18  # motions need five frames a second
LEAST_SCORE = 0.5
SECOND_GUESS_SHARE = 0.7  # with this much inside the presenter, it is the presenter


def photos_taken(
    pictures: Iterable[Picture],
    survey: Survey,
    next_key: NextKey,
    models: LookoutModels,
    presenter: Identity | None,
) -> list[Event]:
    lookout, exposure = Lookout(models, Motions().read().matcher()), Exposure()
    presenter = deepcopy(presenter)  # it learns as it goes, and the tracer starts from the top again
    followed, sampled_s = blank(survey.grid), -math.inf
    events: list[Event] = []
    for picture, is_key in with_keys(pictures, survey.size):
        if not is_key and (lookout.is_alone or picture.time_s - sampled_s < SAMPLE_S):
            continue
        frame, sampled_s = Frame(picture.render(), picture.time_s), picture.time_s
        if not is_key:
            events += lookout.step(frame)
            continue
        instances = next_key()
        people = people_in(instances, survey.grid, LEAST_SCORE)
        colours = colours_of(exposure.steady(shrink(frame.image_bgr, survey.grid), is_key=True))
        if chosen := presenter.choose(list(people), colours, followed) if presenter else None:
            followed = chosen.mask
        others = [
            item.box
            for person, item in people.items()
            if not chosen or share(person.mask, inside=followed) < SECOND_GUESS_SHARE
        ]
        events += lookout.step(frame, others, instances)
    return sorted((one for one in events + lookout.finish() if one.is_over), key=lambda one: one.start_s)

"""What the room, the objects and a person's body say about each situation, in log-odds against "ordinary"."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from shroudcam.models.situation_body import Body
from shroudcam.values import Box, Instance

BASE = -6.5
# Each sign runs from 0 to 1. There are no photos of the real thing to fit the weights to.
WEIGHTS: dict[str, dict[str, float]] = {
    "shower": {"bathroom": 5.5, "standing in a bathroom": 5.0, "bare torso": 3.0},
    "sleeping": {"on a bed": 6.5, "lying": 4.0, "unreadable body": 3.0},
    "toilet": {
        "bathroom": 5.5,
        "seated in a bathroom": 5.5,
        "seated": 1.5,
        "at a toilet": 2.5,
        "bare thighs": 1.5,
    },
    "dressing": {
        **{"bare torso": 7.0, "bare thighs": 3.0, "arms up": 3.0, "hips in view": 2.5},
        **{"unreadable body": 3.0, "outdoors": -3.0},
    },
}
# Beige clothes pass for skin and a bed is also for reading, so SigLIP keeps a veto over these.
CEILINGS = {"dressing": 0.5, "sleeping": 0.0}

_BARE_TORSO = (0.35, 0.75)  # a sleeveless top, seen from close by, lies between
_BED_SCORE = (0.1, 0.6)
_SURE_ROOM = 0.999  # a plain wall often gets 0.5 to 0.9 as a bathroom
_FIXTURE = 2.5  # what a toilet or a sink in view adds to the log-odds of a bathroom
_SOMEONE_SCORE = 0.4
_SUREST_OF_NOBODY = 4.0  # a duvet or a shower screen can hide someone from the detector


def signs_of(
    box: Box, body: Body | None, instances: Sequence[Instance], rooms: Mapping[str, float]
) -> dict[str, float]:
    """For the person in that box. `body` is None if their joints could not be found."""
    fixture = max((item.score_as(("toilet", "sink")) for item in instances), default=0.0)
    room = _log_odds(rooms.get("bathroom", 0.0)) + _FIXTURE * fixture
    bathroom = _between(room, 0, _log_odds(_SURE_ROOM))
    body = body or Body()
    return {
        "bathroom": bathroom,
        "outdoors": rooms.get("outdoors", 0.0),
        "on a bed": _between(_best_touching(box, instances, ("bed", "couch")), *_BED_SCORE),
        "at a toilet": _best_touching(box, instances, ("toilet",)),
        "lying": float(body.is_lying),
        "seated": float(body.is_seated),
        "seated in a bathroom": bathroom * body.is_seated,
        "standing in a bathroom": bathroom * (body.shows_hips and not (body.is_seated or body.is_lying)),
        "hips in view": float(body.shows_hips),
        "arms up": float(body.has_arms_up),
        "bare torso": _between(body.bare_torso or 0.0, *_BARE_TORSO),
        "bare thighs": body.bare_thighs,
        "unreadable body": float(body.bare_torso is None),
    }


def odds_from(signs: Mapping[str, float]) -> dict[str, float]:
    return {
        situation: min(
            BASE + sum(weight * signs[sign] for sign, weight in weights.items()),
            CEILINGS.get(situation, math.inf),
        )
        for situation, weights in WEIGHTS.items()
    }


def odds_of_nobody(instances: Sequence[Instance]) -> float:
    someone = max((item.score_as(["person"]) for item in instances), default=0.0)
    return min(_log_odds(_SOMEONE_SCORE) - _log_odds(someone), _SUREST_OF_NOBODY)


def _best_touching(box: Box, instances: Sequence[Instance], labels: Sequence[str]) -> float:
    touching = (item for item in instances if item.box.shared_area(box))
    return max((item.score_as(labels) for item in touching), default=0.0)


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-4), 1 - 1e-4)
    return math.log(chance / (1 - chance))


def _between(value: float, low: float, high: float) -> float:
    return float(np.interp(value, (low, high), (0, 1)))

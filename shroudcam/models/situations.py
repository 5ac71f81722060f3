"""Say whether a picture shows a private moment: other evidence sets the odds, and SigLIP moves them."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from shroudcam.models.errors import require_finite
from shroudcam.models.pose import PoseEstimator
from shroudcam.models.prompts import load_prompts, logit, softmax
from shroudcam.models.runtime import Array
from shroudcam.models.situation_body import Body, read_body
from shroudcam.models.situation_evidence import WEIGHTS, odds_from, odds_of_nobody, signs_of
from shroudcam.models.store import ModelStore
from shroudcam.values import NO_ROOM, WHOLE_FRAME, Box, Image, Instance

PRIVATE = tuple(WEIGHTS)
SITUATIONS = (*PRIVATE, "ordinary", "empty")

STRONGEST_LOOK = 5.0  # the most that SigLIP may add; where even that would not do, it is not asked
_USUAL_LOOK = -6.0  # about what it adds on an ordinary picture
_PERSON_SCORE = 0.5
_MOST_PEOPLE = 3
_SLACK = 0.05


class SituationRecogniser:
    """Any thread may call it. Pass `poses` to share that model too."""

    def __init__(
        self, embed: Callable[[Image], Array], store: ModelStore, poses: PoseEstimator | None = None
    ) -> None:
        self._embed = embed
        self._prompts = load_prompts("situations")
        self._room_prompts = {room: rows for room, rows in load_prompts("rooms").items() if room != NO_ROOM}
        self._poses = poses or PoseEstimator(store)

    def recognise(
        self,
        image_bgr: Image,
        instances: Sequence[Instance],
        rooms: Mapping[str, float] | None,
        watched: Collection[str] = PRIVATE,
    ) -> dict[str, float]:
        """The probability of each situation. SigLIP is asked only for the sake of a `watched` one."""
        numbers = [number for item in instances for number in (*item.scores.values(), *item.box)]
        require_finite(np.array([*numbers, *(rooms or {}).values()]), "evidence")
        embedding = None
        if rooms is None:  # with the people left in this is a poorer guess, but it saves a second pass
            embedding = self._embed(image_bgr)
            rooms = self._rooms_in(embedding)
        each = [odds_from(signs) for signs in self.signs(image_bgr, instances, rooms)]
        odds = {situation: max(one[situation] for one in each) for situation in PRIVATE}
        nobody = odds_of_nobody(instances)
        best = max((odds[name] for name in PRIVATE if name in watched), default=-np.inf)
        if embedding is None and best + STRONGEST_LOOK > max(nobody, 0):
            embedding = self._embed(image_bgr)
        looks = dict.fromkeys(PRIVATE, _USUAL_LOOK) if embedding is None else self._looks(embedding)
        logits = [*(odds[name] + looks[name] for name in PRIVATE), 0.0, nobody]
        return dict(zip(SITUATIONS, softmax(logits), strict=True))

    def signs(
        self, image_bgr: Image, instances: Sequence[Instance], rooms: Mapping[str, float]
    ) -> list[dict[str, float]]:
        """The evidence on each of the largest people, or on the whole picture if nobody was found."""
        boxes = [item.box for item in instances if item.score_as(["person"]) >= _PERSON_SCORE]
        boxes.sort(key=lambda box: box.area, reverse=True)
        found = [
            signs_of(box, self._body_in(image_bgr, box), instances, rooms) for box in boxes[:_MOST_PEOPLE]
        ]
        return found or [signs_of(WHOLE_FRAME, None, instances, rooms)]

    def _body_in(self, image_bgr: Image, box: Box) -> Body | None:
        pose = self._poses.estimate(image_bgr, box)
        if pose is None:
            return None
        # Given a hand alone, the model may make up a whole person round it.
        x, y = pose.neck.clip(0, 1)
        is_theirs = box.x0 - _SLACK <= x <= box.x1 + _SLACK and box.y0 - _SLACK <= y <= box.y1 + _SLACK
        return read_body(image_bgr, pose) if is_theirs else None

    def _rooms_in(self, embedding: Array) -> dict[str, float]:
        logits = [logit(embedding, phrases) for phrases in self._room_prompts.values()]
        return dict(zip(self._room_prompts, softmax(logits), strict=True))

    def _looks(self, embedding: Array) -> dict[str, float]:
        """How much more the picture looks like each situation than like anything ordinary."""
        require_finite(embedding, "embedding")
        ordinary = logit(embedding, self._prompts["ordinary"])
        return {
            name: min(logit(embedding, self._prompts[name]) - ordinary, STRONGEST_LOOK) for name in PRIVATE
        }

"""Score the room classes from a SigLIP embedding: `bathroom` with a linear probe, the rest zero-shot."""

import numpy as np
from safetensors.numpy import load_file

from shroudcam.models.prompts import load_prompts, logit, softmax
from shroudcam.models.recipe import DATA
from shroudcam.models.room_names import ROOM_CLASSES
from shroudcam.models.runtime import Array
from shroudcam.values import NO_ROOM

PROBE_FILE = DATA / "room_probe.safetensors"  # written by training/train_room_probe.py
# Few calls come from these, and a hallway fits any room whose furniture is behind the presenter.
# `NO_ROOM` has the same prior, so that it does not win over those and switch their rules off.
_LOG_PRIORS = dict.fromkeys(("classroom", "café", "hallway", "outdoors", NO_ROOM), -2.0)
# In log-odds. The probe was trained on few kinds of scene, so the phrases bound it on others.
_MAX_GAIN_OVER_ZERO_SHOT = 4.0


class RoomProbe:
    """`parameters` has the `weight` and `bias` of the log-odds of a bathroom. The default is `PROBE_FILE`."""

    def __init__(self, parameters: dict[str, Array] | None = None) -> None:
        self._prompts = load_prompts("rooms")
        self._parameters = parameters or load_file(PROBE_FILE)

    def classify(self, embedding: Array) -> dict[str, float]:
        """The probability of each of `ROOM_CLASSES`. The other classes share what `bathroom` leaves."""
        logits = self.compute_zero_shot_logits(embedding)
        other_logits = [value for room, value in logits.items() if room != "bathroom"]
        log_odds = self._parameters["weight"] @ embedding + self._parameters["bias"].item()
        probe_logit = float(log_odds + np.logaddexp.reduce(other_logits))
        logits["bathroom"] = min(probe_logit, logits["bathroom"] + _MAX_GAIN_OVER_ZERO_SHOT)
        return dict(zip(logits, softmax(list(logits.values())), strict=True))

    def score_phrases(self, embedding: Array, phrases: Array) -> float:
        """The zero-shot probability of one more class, whose embedded `phrases` are given."""
        return softmax([*self.compute_zero_shot_logits(embedding).values(), logit(embedding, phrases)])[-1]

    def compute_zero_shot_logits(self, embedding: Array) -> dict[str, float]:
        return {
            room: logit(embedding, self._prompts[room]) + _LOG_PRIORS.get(room, 0.0) for room in ROOM_CLASSES
        }

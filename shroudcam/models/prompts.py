"""The built-in phrases, which ship embedded: the text tower would add half a minute to the first start."""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load_file

from shroudcam.models import photo_taking_prompts, room_prompts, screen_prompts, situation_prompts
from shroudcam.models.recipe import DATA
from shroudcam.models.runtime import Array

_SETS = {
    "rooms": room_prompts.PROMPTS,
    "situations": situation_prompts.PROMPTS,
    "screens": screen_prompts.PROMPTS,
    "photo taking": photo_taking_prompts.PROMPTS,
}
PHRASES = sorted({one for topic in _SETS.values() for phrases in topic.values() for one in phrases})
EMBEDDINGS_FILE = DATA / "prompts.safetensors"  # written by training/embed_prompts.py
SHARPNESS = 117.0  # SigLIP's own temperature


def load_prompts(topic: str) -> dict[str, Array]:
    """For each class of the topic, one row for each of its phrases."""
    rows = load_file(EMBEDDINGS_FILE)
    return {
        name: np.array([rows[one] for one in phrases], np.float32) for name, phrases in _SETS[topic].items()
    }


def logit(embedding: Array, phrases: Array) -> float:
    """A class scores as its best phrase."""
    return SHARPNESS * float((phrases @ embedding).max())


def softmax(logits: Sequence[float]) -> list[float]:
    odds = np.exp(np.subtract(logits, max(logits)))
    chances: list[float] = (odds / odds.sum()).tolist()
    return chances

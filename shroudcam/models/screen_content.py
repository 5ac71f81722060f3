"""Say what a screen shows, by comparing its picture with phrases for each kind of content."""

from collections.abc import Callable

from shroudcam.models.errors import require_finite
from shroudcam.models.paint_out import paint_out
from shroudcam.models.pictures import resized
from shroudcam.models.prompts import load_prompts, softmax
from shroudcam.models.runtime import Array
from shroudcam.models.siglip import IMAGE_SIZE
from shroudcam.values import Image, Mask

# Fitted to the tuning pages of benchmarks.screens, since some phrases suit any screen better than others.
_SHARPNESS = 136.0
_OFFSETS = {"email": 0.6, "chat": 2.5, "social media": 1.75, "document": -0.65, "code": -1.45, "other": 0.0}


class ScreenContent:
    def __init__(self, embed: Callable[[Image], Array]) -> None:
        self._embed = embed
        self._prompts = {kind: rows.mean(axis=0) for kind, rows in load_prompts("screens").items()}

    def recognise(self, screen_bgr: Image, people: Mask | None = None) -> dict[str, float]:
        """The probability of each kind. `people` in front of the screen would pass for a film on it."""
        picture = resized(screen_bgr, IMAGE_SIZE)
        embedding = self._embed(picture if people is None else paint_out(picture, people))
        require_finite(embedding, "embedding")
        logits = [_SHARPNESS * float(self._prompts[kind] @ embedding) + _OFFSETS[kind] for kind in _OFFSETS]
        return dict(zip(_OFFSETS, softmax(logits), strict=True))

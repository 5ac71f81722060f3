"""Embed pictures and phrases with SigLIP, as unit vectors whose dot product says how well they agree."""

import string
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from shroudcam.models import recipes
from shroudcam.models.downloads import SIGLIP_VOCABULARY
from shroudcam.models.pictures import resized
from shroudcam.models.runtime import Array, Network
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Size

IMAGE_SIZE = Size(224, 224)
_WIDTH = 768
_TOKENS = 64
_END = 1  # also the padding
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class ImageEmbedder:
    def __init__(self, store: ModelStore, *, threads: int = 1) -> None:
        self._network = Network.prepared(store, recipes.SIGLIP_IMAGE, threads=threads)

    def __call__(self, image_bgr: Image) -> Array:
        """The picture is squeezed into a square, as in SigLIP's training."""
        image_rgb = cv2.cvtColor(resized(image_bgr, IMAGE_SIZE), cv2.COLOR_BGR2RGB)
        return self._network.run({"image_rgb": image_rgb})["embedding"].copy()


class TextEmbedder:
    """Holds over 400 MB: embed the phrases, keep the vectors and let go of this."""

    def __init__(self, tower: Path | bytes, vocabulary: Path, *, threads: int = 1) -> None:
        from sentencepiece import SentencePieceProcessor

        self._network = Network(tower, threads=threads)
        self._vocabulary = SentencePieceProcessor(model_proto=vocabulary.read_bytes())

    @classmethod
    def from_store(cls, store: ModelStore, *, threads: int = 1) -> Self:
        return cls(store.prepared(recipes.SIGLIP_TEXT), store.downloaded(SIGLIP_VOCABULARY), threads=threads)

    def __call__(self, phrases: Iterable[str]) -> Array:
        """One row for each phrase."""
        rows = [self._network.run({"tokens": self.tokens(phrase)})["embedding"] for phrase in phrases]
        return np.array(rows, np.float32).reshape(-1, _WIDTH)

    def tokens(self, phrase: str) -> Array:
        plain = " ".join(phrase.lower().translate(_NO_PUNCTUATION).split())
        pieces = self._vocabulary.encode(plain)[: _TOKENS - 1]
        return np.array([pieces + [_END] * (_TOKENS - len(pieces))], np.int64)

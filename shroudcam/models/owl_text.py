"""Embed phrases for OWL-ViT."""

import json
import re
import unicodedata
from collections.abc import Iterable
from itertools import count, pairwise
from pathlib import Path

import numpy as np

from shroudcam.models.runtime import Array, Network

_MOST_TOKENS = 16
_WORD = re.compile(r"'(?:s|t|re|ve|m|ll|d)|[^\W\d_]+|\d|(?:[^\s\w]|_)+")
# The vocabulary spells each byte as a visible character.
_VISIBLE, _STAND_INS = {*range(33, 127), *range(161, 173), *range(174, 256)}, count(256)
_SPELLING = [chr(byte if byte in _VISIBLE else next(_STAND_INS)) for byte in range(256)]


class Tokenizer:
    """CLIP's byte-pair encoding."""

    def __init__(self, vocabulary: Path, merges: Path) -> None:
        self._ids: dict[str, int] = json.loads(vocabulary.read_bytes())
        lines = merges.read_text("utf-8").splitlines()[1:]
        self._ranks = {tuple(line.split()): rank for rank, line in enumerate(lines)}

    def __call__(self, phrase: str) -> list[int]:
        words = _WORD.findall(unicodedata.normalize("NFC", phrase).lower())
        pieces = [piece for word in words for piece in self._pieces(word)][: _MOST_TOKENS - 2]
        return [self._ids[piece] for piece in ("<|startoftext|>", *pieces, "<|endoftext|>")]

    def _pieces(self, word: str) -> list[str]:
        pieces = [_SPELLING[byte] for byte in word.encode()]
        pieces[-1] += "</w>"
        while known := [(self._ranks[p], at) for at, p in enumerate(pairwise(pieces)) if p in self._ranks]:
            _, at = min(known)
            pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
        return pieces


def embed(tower: bytes, tokenize: Tokenizer, phrases: Iterable[str]) -> Array:
    """One row for each phrase."""
    network, rows = Network(tower), []
    for phrase in phrases:
        tokens = np.array([tokenize(phrase)], np.int64)
        positions = np.arange(tokens.size, dtype=np.int64)[None]
        rows.append(network.run({"tokens": tokens, "positions": positions})["embedding"][0].copy())
    return np.array(rows)

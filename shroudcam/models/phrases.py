"""Embed typed words in a child process, so that no text tower ever takes up the app's memory."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from safetensors.numpy import load, save_file

from shroudcam.models import downloads
from shroudcam.models.recipe import Recipe
from shroudcam.models.runtime import Array
from shroudcam.models.store import ModelStore

_THINGS = Recipe("the words", f"{__name__}:for_owl", downloads.OWL_FILES)
_ROOMS = Recipe(
    "the room's name", f"{__name__}:for_siglip", (downloads.SIGLIP_WEIGHTS, downloads.SIGLIP_VOCABULARY)
)


def thing_phrases(store: ModelStore, phrases: Sequence[str]) -> Array:
    return _embedded(store, _THINGS, phrases)


def room_phrases(store: ModelStore, phrases: Sequence[str]) -> Array:
    return _embedded(store, _ROOMS, phrases)


def _embedded(store: ModelStore, recipe: Recipe, phrases: Sequence[str]) -> Array:
    files = [store.downloaded(download) for download in recipe.downloads]
    with tempfile.TemporaryDirectory() as folder:
        # In a file, since other users can read a command line.
        question, answer = Path(folder, "phrases"), Path(folder, "rows")
        question.write_text(json.dumps(list(phrases)), "utf-8")
        recipe.build(answer, [question, *files])
        return load(answer.read_bytes())["rows"]


def for_owl(target: Path, phrases: Path, weights: Path, vocabulary: Path, merges: Path) -> None:
    from shroudcam.models.owl_graph import text_tower
    from shroudcam.models.owl_text import Tokenizer, embed

    rows = embed(text_tower(weights), Tokenizer(vocabulary, merges), json.loads(phrases.read_bytes()))
    save_file({"rows": rows}, target)


def for_siglip(target: Path, phrases: Path, weights: Path, vocabulary: Path) -> None:
    from shroudcam.models.siglip import TextEmbedder
    from shroudcam.models.siglip_graph import text_tower

    save_file(
        {"rows": TextEmbedder(text_tower(weights), vocabulary)(json.loads(phrases.read_bytes()))}, target
    )

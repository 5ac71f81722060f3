"""Embed the room probe's examples as the product embeds a frame."""

import zlib
from functools import partial
from pathlib import Path

import numpy as np

from shroudcam.filters.grid import above, grid_for, grow, shrink
from shroudcam.models.matte import SelfieMatte
from shroudcam.models.rooms import SiglipRooms
from shroudcam.models.runtime import Array
from shroudcam.models.store import ModelStore
from shroudcam.values import size_of
from training.files import cached
from training.room_examples import Example


class ExampleEmbedder:
    """`cache_directory` keeps the embeddings by example name: empty it after changing the examples."""

    def __init__(self, store: ModelStore, cache_directory: Path | None) -> None:
        self.matte, self._recogniser = SelfieMatte(store), SiglipRooms(store)
        self._cache_directory = cache_directory
        if cache_directory:
            cache_directory.mkdir(parents=True, exist_ok=True)

    def __call__(self, example: Example) -> Array:
        path = self._cache_directory / f"{example.name}.pickle" if self._cache_directory else None
        return cached(path, partial(self._embed_example, example))

    def _embed_example(self, example: Example) -> Array:
        image = example.render(np.random.default_rng(zlib.crc32(example.name.encode())))
        people = above(shrink(self.matte(image), grid_for(size_of(image))), 127)
        if example.group != "headshot":  # the mask of a photo has no margin
            people = grow(people, 2)
        return self._recogniser.view(image, people if example.has_presenter else None)

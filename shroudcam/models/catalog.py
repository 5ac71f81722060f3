"""The models as a user sees them: what each is for, whether it is ready, and how to get them all."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from shroudcam.models import recipes
from shroudcam.models.downloads import MASK_RCNN_WEIGHTS, OWL_FILES, SIGLIP_VOCABULARY, Download
from shroudcam.models.recipe import Recipe
from shroudcam.models.runtime import prepared_for_gpu
from shroudcam.models.store import ModelStore


@dataclass(frozen=True)
class Model:
    name: str
    job: str
    licence: str
    recipes: tuple[Recipe, ...]
    also_reads: tuple[Download, ...] = ()

    @property
    def downloads(self) -> list[Download]:
        prepared_from = (download for recipe in self.recipes for download in recipe.downloads)
        return list(dict.fromkeys((*prepared_from, *self.also_reads)))


@dataclass(frozen=True)
class ModelStatus:
    name: str
    job: str
    size_bytes: int  # to download
    licence: str
    ready: bool


MODELS = (
    Model(
        "MediaPipe",
        "outlines, faces and poses",
        "Apache-2.0",
        (recipes.SELFIE_MATTE, recipes.FACE_DETECTOR, recipes.POSE_FINDER, recipes.POSE_LANDMARKS),
    ),
    Model("DETR ResNet-50", "objects", "Apache-2.0", (recipes.DETR,)),
    Model(
        "SigLIP base",
        "rooms, moments and screens",
        "Apache-2.0",
        (recipes.SIGLIP_IMAGE,),
        (SIGLIP_VOCABULARY,),
    ),
    Model("PP-OCRv6", "text", "Apache-2.0", (recipes.TEXT_DETECTOR, recipes.TEXT_RECOGNISER)),
    Model("DINOv2 small", "identity, tattoos and taught things", "Apache-2.0", (recipes.DINO,)),
)
# Only those who name a thing in words need this large one, so it is fetched then.
ON_DEMAND = (Model("OWL-ViT base", "things named in words", "Apache-2.0", (recipes.OWL_IMAGE,), OWL_FILES),)


def statuses(store: ModelStore) -> list[ModelStatus]:
    """Fetches and builds nothing."""
    return [
        ModelStatus(
            model.name,
            model.job,
            sum(download.size_bytes for download in model.downloads),
            model.licence,
            all(store.is_prepared(recipe) for recipe in model.recipes),
        )
        for model in MODELS
    ]


def fetch_all(store: ModelStore) -> None:
    """Afterwards every model loads at once, without a network."""
    for model in MODELS:
        for download in model.also_reads:
            store.downloaded(download)
        for recipe in model.recipes:
            store.prepared(recipe)
            prepared_for_gpu(store, recipe)


def export_downloads(store: ModelStore, folder: Path) -> list[Path]:
    """Fill a folder that `ModelStore(folder)` can work from on a machine with no network."""
    models = (*MODELS, *ON_DEMAND)  # that machine cannot fetch one later
    downloads = [download for model in models for download in model.downloads]
    downloads += [MASK_RCNN_WEIGHTS] if find_spec("detectron2") else []
    return [store.export(download, folder) for download in downloads]

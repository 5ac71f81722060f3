"""Every prepared file. Builders are named, not imported, so a warm start never loads `onnx`."""

from shroudcam.models.downloads import (
    DETR_WEIGHTS,
    DINO_WEIGHTS,
    MEDIAPIPE_WHEEL,
    OWL_WEIGHTS,
    RAPIDOCR_WHEEL,
    SIGLIP_WEIGHTS,
)
from shroudcam.models.recipe import Recipe

SELFIE_MATTE = Recipe("selfie-matte", "shroudcam.models.mediapipe:prepare_selfie", (MEDIAPIPE_WHEEL,))
FACE_DETECTOR = Recipe("face-detector", "shroudcam.models.mediapipe:prepare_faces", (MEDIAPIPE_WHEEL,))
POSE_FINDER = Recipe("pose-finder", "shroudcam.models.mediapipe:prepare_pose_finder", (MEDIAPIPE_WHEEL,))
POSE_LANDMARKS = Recipe(
    "pose-landmarks", "shroudcam.models.mediapipe:prepare_pose_landmarks", (MEDIAPIPE_WHEEL,)
)

_GRAPH_SOURCES = ("graph.py", "quantisation.py")
DETR = Recipe(
    "detr",
    "shroudcam.models.detr_graph:prepare",
    (DETR_WEIGHTS,),
    (
        *_GRAPH_SOURCES,
        "resnet_graph.py",
        "detr_graph.py",
        "data/detr_ranges.json",
        "data/mask_projections.safetensors",
    ),
)

_SIGLIP_SOURCES = (*_GRAPH_SOURCES, "siglip_graph.py")
SIGLIP_IMAGE = Recipe(
    "siglip-image", "shroudcam.models.siglip_graph:prepare_image_tower", (SIGLIP_WEIGHTS,), _SIGLIP_SOURCES
)
SIGLIP_TEXT = Recipe(
    "siglip-text", "shroudcam.models.siglip_graph:prepare_text_tower", (SIGLIP_WEIGHTS,), _SIGLIP_SOURCES
)

TEXT_DETECTOR = Recipe("text-detector", "shroudcam.models.text_model:prepare_detector", (RAPIDOCR_WHEEL,))
TEXT_RECOGNISER = Recipe(
    "text-recogniser", "shroudcam.models.text_model:prepare_recogniser", (RAPIDOCR_WHEEL,)
)

_PATCH_SOURCES = (*_GRAPH_SOURCES, "patches_graph.py")
DINO = Recipe(
    "dinov2", "shroudcam.models.dino_graph:prepare", (DINO_WEIGHTS,), (*_PATCH_SOURCES, "dino_graph.py")
)
OWL_IMAGE = Recipe(
    "owl-image",
    "shroudcam.models.owl_graph:prepare_image_tower",
    (OWL_WEIGHTS,),
    (*_PATCH_SOURCES, "owl_graph.py"),
)

_GPU_BUILDERS = {DETR: "DETR", SIGLIP_IMAGE: "SIGLIP_IMAGE", DINO: "DINO", OWL_IMAGE: "OWL_IMAGE"}
# Its makers' own fp32 graph, for every provider.
_GPU_TEXT_DETECTOR = Recipe(
    "text-detector-fp32", "shroudcam.models.text_model:extract_detector", (RAPIDOCR_WHEEL,)
)


def gpu_recipe(recipe: Recipe, *, half: bool) -> Recipe | None:
    """The same model for a GPU. Small ones have none: the trip there and back would cost what it saves."""
    if recipe == TEXT_DETECTOR:
        return _GPU_TEXT_DETECTOR
    if recipe not in _GPU_BUILDERS:
        return None
    precision = "fp16" if half else "fp32"
    return Recipe(
        f"{recipe.name}-{precision}",
        f"shroudcam.models.gpu_graphs:{_GPU_BUILDERS[recipe]}.{precision}",
        recipe.downloads,
        (*recipe.sources, "gpu_graphs.py", "half_precision.py"),
    )

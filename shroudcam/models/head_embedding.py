"""Compute an identity embedding of a person's head: DINOv2 features and a learned linear projection."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from safetensors import numpy as tensors

from shroudcam.models.dino import PATCH, Dino, Features
from shroudcam.models.errors import require_finite
from shroudcam.models.faces import FaceFinder
from shroudcam.models.pictures import resized
from shroudcam.models.runtime import Array
from shroudcam.values import Box, Image, Instance, Mask, Size, size_of

# Stored embeddings depend on this file, the crop and the pooling: see `PRESENTER_EMBEDDING_KEY`.
PROJECTION_PATH = Path(__file__).parent / "data" / "head_projection.safetensors"
PATCH_GRID = Size(8, 10)
CROP_SIZE = Size(PATCH_GRID.width * PATCH, PATCH_GRID.height * PATCH)
FACE_SIDE_PX = 72  # in the crop
FACE_CENTRE_PX = (56, 80)
MIN_FACE_SIDE_PX = 20  # in the frame
MIN_FACE_COVERAGE = 0.5  # mean of the person's mask over the face box
MAX_SEARCH_ASPECT_RATIO = 1.3  # height over width of the region in which the face is searched for
CANONICAL_SKIN_BGR = (110.0, 125.0, 160.0)
BACKGROUND_LEVEL = 114
_SKIN_REGION = np.s_[60:100, 36:76]
_HEAD_ELLIPSE = cv2.ellipse(
    np.zeros(CROP_SIZE[::-1], np.uint8), (56, 62), (58, 70), 0, 0, 360, 255, cv2.FILLED
)
# Rows and columns of the patch grid: hair, eyes and nose, mouth and chin.
_POOLING_REGIONS = (np.s_[0:4, 1:7], np.s_[4:6, 2:6], np.s_[6:9, 2:6])


class HeadEmbedder:
    """Thread-safe. The dot product of two embeddings is the similarity of the two heads."""

    def __init__(self, dino: Dino, face_finder: FaceFinder) -> None:
        self._dino, self._face_finder = dino, face_finder
        weights = tensors.load_file(PROJECTION_PATH)
        self._mean, self._projection = (weights[key].astype(np.float32) for key in ("mean", "projection"))

    def add_embedding(self, image_bgr: Image, person: Instance) -> Instance:
        """Return `person` with its `embedding` set, or unchanged if it has no detectable face."""
        if (face := find_face(self._face_finder, image_bgr, person)) is None:
            return person
        features = pool_features(self._dino(crop_head(image_bgr, person, face), PATCH_GRID))
        embedding = project_features(features, self._mean, self._projection)
        require_finite(embedding, "head embedding")
        return replace(person, embedding=embedding)


def find_face(face_finder: FaceFinder, image_bgr: Image, person: Instance) -> Box | None:
    """Return the largest face inside the person's mask. Searching a crop also finds distant faces."""
    size, box = size_of(image_bgr), person.box
    max_height = MAX_SEARCH_ASPECT_RATIO * box.width * size.width / size.height
    region = box._replace(y1=min(box.y1, box.y0 + max_height)).grown(0.15)
    faces = (face.placed(region) for face in face_finder.find(region.cut_from(image_bgr)))
    own_faces = (
        face
        for face in faces
        if face.width * size.width >= MIN_FACE_SIDE_PX
        and _sample_mask(person, face, Size(16, 16)).mean() >= 255 * MIN_FACE_COVERAGE
    )
    return max(own_faces, key=lambda face: face.area, default=None)


def crop_head(image_bgr: Image, person: Instance, face: Box) -> Image:
    """Return the head at a fixed position and scale, without background, clothes or colour cast."""
    size = size_of(image_bgr)
    scale = (face.width * size.width + face.height * size.height) / 2 / FACE_SIDE_PX
    left = round((face.x0 + face.x1) / 2 * size.width - FACE_CENTRE_PX[0] * scale)
    top = round((face.y0 + face.y1) / 2 * size.height - FACE_CENTRE_PX[1] * scale)
    width, height = (max(round(side * scale), 1) for side in CROP_SIZE)
    shift = np.array([[1, 0, -left], [0, 1, -top]], np.float32)
    crop = resized(cv2.warpAffine(image_bgr, shift, (width, height), flags=cv2.INTER_NEAREST), CROP_SIZE)
    region = Box(
        left / size.width, top / size.height, (left + width) / size.width, (top + height) / size.height
    )
    in_frame = _sample_mask(Instance.boxed(person.label, 1.0, Box(0, 0, 1, 1)), region, CROP_SIZE)
    alpha = (_sample_mask(person, region, CROP_SIZE) > 127) & (in_frame > 0) & (_HEAD_ELLIPSE > 0)
    # One gain per channel cancels exposure and white balance.
    skin_bgr = np.maximum(crop[_SKIN_REGION].mean(axis=(0, 1)), 1)
    normalised = (crop * (CANONICAL_SKIN_BGR / skin_bgr)).clip(0, 255)
    return np.asarray(np.where(alpha[..., None], normalised, BACKGROUND_LEVEL).astype(np.uint8))


def pool_features(features: Features) -> Array:
    """Return the class token and the mean patch token of each region, concatenated."""
    regions = (features.patches[region].mean(axis=(0, 1)) for region in _POOLING_REGIONS)
    return np.concatenate([features.whole, *regions])


def project_features(features: Array, mean: Array, projection: Array) -> Array:
    """Return unit vectors along the last axis."""
    projected = (features - mean) @ projection
    return np.asarray(projected / np.linalg.norm(projected, axis=-1, keepdims=True))


def _sample_mask(person: Instance, region: Box, size: Size) -> Mask:
    """Return the person's soft mask over `region` of the frame, resampled to `size`."""
    box, mask_size = person.mask_box, size_of(person.mask)
    x_scale, y_scale = mask_size.width / max(box.width, 1e-4), mask_size.height / max(box.height, 1e-4)
    columns = (np.linspace(region.x0, region.x1, size.width, dtype=np.float32) - box.x0) * x_scale
    rows = (np.linspace(region.y0, region.y1, size.height, dtype=np.float32) - box.y0) * y_scale
    x, y = np.meshgrid(columns.astype(np.float32), rows.astype(np.float32))
    mask = cv2.remap(person.mask, x - 0.5, y - 0.5, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    is_inside = (x >= 0) & (x <= mask_size.width) & (y >= 0) & (y <= mask_size.height)
    return np.asarray(mask * is_inside)

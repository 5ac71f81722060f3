"""Fit the projection that turns DINOv2 features of a head into an identity embedding.

    python -m training.train_head_projection CLIPS PORTRAITS [--same-person NAME...] [--cache FILE]

CLIPS holds one video per person. PORTRAITS holds `images/NAME.jpg` and `masks/NAME.png`.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from safetensors import numpy as tensors

from shroudcam.filters.verification import CONFIG
from shroudcam.models.dino import Dino, Features
from shroudcam.models.faces import FaceFinder
from shroudcam.models.head_embedding import (
    PATCH_GRID,
    PROJECTION_PATH,
    crop_head,
    find_face,
    pool_features,
    project_features,
)
from shroudcam.models.matte import SelfieMatte
from shroudcam.models.runtime import Array
from shroudcam.models.store import ModelStore
from shroudcam.values import Image, Mask
from training.files import cached, read
from training.head_examples import augment_person, create_person, read_frames

FRAMES_PER_CLIP = 16
PORTRAIT_COUNT = 1100
PORTRAIT_SIDE_PX = 480
MIN_PORTRAIT_FACE_PX = 45
DIMENSION_COUNT = 256
SHRINKAGE = 1.5  # of the mean within-person variance
FOLD_COUNT = 5
MIN_FRAME_DISTANCE = 4  # between a reference and a probe of the same person, in sampled frames


class Example(NamedTuple):
    person: str
    is_clip: bool
    frame_index: int
    is_augmented: bool
    features: Features


def compute_examples(clip_directory: Path, portrait_directory: Path) -> list[Example]:
    store, random = ModelStore(), np.random.default_rng(0)
    dino, face_finder, matte = Dino(store), FaceFinder(store), SelfieMatte(store)

    def compute_variants(image: Image, mask: Mask, count: int, min_face_px: int) -> Iterator[Features]:
        """Yield the features of the unchanged head first, and then of augmented copies."""
        person = create_person(mask)
        face = find_face(face_finder, image, person)
        if face and face.width * image.shape[1] >= min_face_px:
            for index in range(count):
                variant = augment_person(image, mask, face, random) if index else (image, person, face)
                yield Features(*(part.astype(np.float16) for part in dino(crop_head(*variant), PATCH_GRID)))

    examples = []
    for video in sorted(clip_directory.glob("*.mp4")):
        for frame_index, image in enumerate(read_frames(video, FRAMES_PER_CLIP)):
            for index, features in enumerate(compute_variants(image, matte(image), 3, 0)):
                examples.append(Example(video.stem, True, frame_index, index > 0, features))
        print(video.stem, flush=True)
    paths, portrait_count = sorted((portrait_directory / "images").iterdir()), 0
    for path in random.permutation(paths):
        image, mask = read(path), read(portrait_directory / "masks" / f"{path.stem}.png")[..., 0]
        scale = min(PORTRAIT_SIDE_PX / max(image.shape), 1)
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        mask = cv2.resize(np.uint8(mask > 0) * 255, image.shape[1::-1], interpolation=cv2.INTER_AREA)
        variants = list(compute_variants(image, mask, 2, MIN_PORTRAIT_FACE_PX))
        examples += [Example(path.stem, False, 0, index > 0, one) for index, one in enumerate(variants)]
        if (portrait_count := portrait_count + bool(variants)) == PORTRAIT_COUNT:
            break
    return examples


def fit_projection(features: Array, people: Array) -> tuple[Array, Array]:
    """Return the mean and the projection of a regularised linear discriminant analysis."""
    _, indices, counts = np.unique(people, return_inverse=True, return_counts=True)
    centroids = np.zeros((len(counts), features.shape[1]), np.float32)
    np.add.at(centroids, indices, features / counts[indices, None])
    mean, residuals = centroids.mean(axis=0), features - centroids[indices]
    within = residuals.T @ residuals / (len(features) - len(counts))
    variances, axes = np.linalg.eigh(within)
    whitening = axes / np.sqrt(variances + SHRINKAGE * variances.mean())
    whitened = (centroids - mean) @ whitening
    between_variances, directions = np.linalg.eigh(whitened.T @ whitened / len(whitened))
    # Partly equalising the between-person variances keeps sex and hair colour from dominating.
    scaled = directions[:, -DIMENSION_COUNT:] * between_variances[-DIMENSION_COUNT:] ** -0.25
    return mean, whitening @ scaled


def cross_validate(examples: list[Example], features: Array, darker_skin: list[str]) -> dict[str, Array]:
    """Return the similarities to unaugmented references, for clips that each fit has not seen."""
    people, is_clip, frame_indices, is_augmented = (np.array([one[i] for one in examples]) for i in range(4))
    is_darker = np.isin(people, darker_skin)
    # Consecutive blocks keep the darker-skinned people in one fold, where they are each other's strangers.
    clips = sorted(np.unique(people[is_clip]), key=lambda name: name in darker_skin)
    scores: dict[str, list[Array]] = defaultdict(list)
    for test_clips in np.array_split(clips, FOLD_COUNT):
        is_test = np.isin(people, test_clips)
        embeddings = project_features(features, *fit_projection(features[~is_test], people[~is_test]))
        references, probes = np.flatnonzero(is_test & ~is_augmented)[:, None], np.flatnonzero(is_test)
        similarities = embeddings[references[:, 0]] @ embeddings[probes].T
        is_same = people[references] == people[probes]
        is_trial = is_same & (abs(frame_indices[references] - frame_indices[probes]) >= MIN_FRAME_DISTANCE)
        trials = {
            "stranger": ~is_same,
            "presenter, same light": is_trial & ~is_augmented[probes],
            "presenter, changed light": is_trial & is_augmented[probes],
        }
        for name, is_selected in trials.items():
            scores[name].append(similarities[is_selected])
            for skin, is_member in (("darker", is_darker), ("lighter", ~is_darker)):
                is_pair = is_selected & is_member[references] & is_member[probes]
                scores[f"{name}, {skin} skin"].append(similarities[is_pair])
    return {name: np.concatenate(parts) for name, parts in scores.items() if sum(map(len, parts))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("portraits", type=Path)
    parser.add_argument("--cache", type=Path, help="file that keeps the DINOv2 features between runs")
    parser.add_argument("--same-person", nargs="+", action="append", default=[], help="clips of one person")
    parser.add_argument("--darker-skin", nargs="*", default=[], help="clips to report separately")
    args = parser.parse_args()
    examples = cached(args.cache, lambda: compute_examples(args.clips, args.portraits))
    aliases = {name: names[0] for names in args.same_person for name in names}
    examples = [one._replace(person=aliases.get(one.person, one.person)) for one in examples]
    features = np.array([pool_features(Features(*map(np.float32, one.features))) for one in examples])
    for name, scores in sorted(cross_validate(examples, features, args.darker_skin).items()):
        thresholds = (
            CONFIG.embedding_confirmed,
            CONFIG.embedding_match,
            CONFIG.embedding_with_colours,
            CONFIG.embedding_tracked,
        )
        rates = ", ".join(f"{(scores >= threshold).mean():.3%} reach {threshold}" for threshold in thresholds)
        print(f"{name}: {len(scores)} pairs, {rates}")
    mean, projection = fit_projection(features, np.array([one.person for one in examples]))
    weights = {"mean": mean, "projection": projection}
    tensors.save_file(
        {key: np.ascontiguousarray(value, np.float16) for key, value in weights.items()}, PROJECTION_PATH
    )


if __name__ == "__main__":
    main()

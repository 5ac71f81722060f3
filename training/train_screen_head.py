"""Train the head that verifies screen detections: python -m training.train_screen_head --help"""

import argparse
import zlib
from collections import OrderedDict

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import Tensor, nn

from shroudcam.models.runtime import Array
from shroudcam.models.screen_classifier import HEAD_FILE, apply_head
from training.descent import descend
from training.screen_examples import FeatureSet, add_data_arguments, load_feature_sets

HIDDEN_WIDTH = 96
STEP_COUNT = 1000
BATCH_SIZE = 256
LABEL_SMOOTHING = 0.01
VALIDATION_STRIDE = 5
REPORTED_LOGITS = (-4, -3, -2, -1, 0)


def train_head(features: Array, labels: Array) -> dict[str, Array]:
    """Return the weights for `apply_head`, with the feature standardisation folded in."""
    torch.manual_seed(0)
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    inputs = torch.from_numpy((features - mean) / deviation)
    targets = torch.from_numpy(labels).float().clamp(LABEL_SMOOTHING, 1 - LABEL_SMOOTHING)
    head = nn.Sequential(
        OrderedDict(
            input_dropout=nn.Dropout(0.4),
            hidden=nn.Linear(features.shape[1], HIDDEN_WIDTH),
            activation=nn.ReLU(),
            hidden_dropout=nn.Dropout(0.4),
            output=nn.Linear(HIDDEN_WIDTH, 1),
        )
    )

    def compute_loss(_step: int) -> Tensor:
        indices = torch.randint(len(inputs), (BATCH_SIZE,))
        return nn.functional.binary_cross_entropy_with_logits(head(inputs[indices])[:, 0], targets[indices])

    descend(head, compute_loss, STEP_COUNT, rate=1e-3, decay=1.0)
    weights = {name: tensor.numpy() for name, tensor in head.state_dict().items()}
    weights["hidden.weight"] = (weights["hidden.weight"] / deviation).astype(np.float16)
    weights["hidden.bias"] -= weights["hidden.weight"] @ mean
    return weights


def report_validation(sets: list[FeatureSet], features: Array, labels: Array) -> None:
    """Train without a fifth of the photos and clips, and print the ratio of those below each logit."""
    hashes = np.array([zlib.crc32(source.encode()) for one in sets for source in one.sources])
    is_validation = hashes % VALIDATION_STRIDE == 0
    logits = apply_head(train_head(features[~is_validation], labels[~is_validation]), features)
    names = np.array([one.name for one in sets for _ in one.sources])
    print("Ratio below a logit of", *REPORTED_LOGITS)
    for one in sets:
        if len(selected := logits[is_validation & (names == one.name)]):
            ratios = (f"{np.mean(selected < threshold):.2f}" for threshold in REPORTED_LOGITS)
            print(f"{one.name:20} screen={one.is_screen!s:5} {len(selected):4}", *ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    sets = list(load_feature_sets(parser.parse_args()))
    features = np.concatenate([one.features for one in sets])
    labels = np.array([one.is_screen for one in sets for _ in one.sources])
    report_validation(sets, features, labels)
    save_file(train_head(features, labels), HEAD_FILE)


if __name__ == "__main__":
    main()

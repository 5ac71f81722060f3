"""Train the bathroom probe: python -m training.train_room_probe DATA STANFORD. It needs no PyTorch."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from shroudcam.filters.buffers import CANDIDATE_SCORE
from shroudcam.models.room_probe import PROBE_FILE
from shroudcam.models.runtime import Array
from shroudcam.models.store import ModelStore
from training.room_embeddings import ExampleEmbedder
from training.room_examples import Example, ExampleGenerator

L2_PENALTY = 0.03  # against the summed loss
LOSS_WEIGHTS = {"call": 10.0, "stanford": 6.0}  # by group: these few have no pasted presenter
# `models.situation_evidence` is weighted for zero-shot log-odds. This gain gives real bathrooms as high ones,
# and is applied around `CANDIDATE_SCORE`, so it moves no look across that threshold.
LOG_ODDS_GAIN = 2.0
_NEWTON_STEP_COUNT = 12


def fit_probe(examples: Sequence[Example], embeddings: Array) -> dict[str, Array]:
    """Logistic regression of "is a bathroom" on `embeddings`, which has a row for each of `examples`."""
    targets = np.array([example.room == "bathroom" for example in examples])
    loss_weights = np.array([LOSS_WEIGHTS.get(example.group, 1.0) for example in examples])
    mean = embeddings.mean(axis=0)
    features = np.c_[embeddings - mean, np.ones(len(examples))]
    coefficients = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEP_COUNT):
        probabilities = 1 / (1 + np.exp(-features @ coefficients))
        gradient = features.T @ (loss_weights * (probabilities - targets)) + L2_PENALTY * coefficients
        hessian = (features.T * loss_weights * probabilities * (1 - probabilities)) @ features
        coefficients -= np.linalg.solve(hessian + L2_PENALTY * np.eye(len(coefficients)), gradient)
    weight, bias = coefficients[:-1], coefficients[-1:] - coefficients[:-1] @ mean
    threshold = math.log(CANDIDATE_SCORE / (1 - CANDIDATE_SCORE))
    return {
        "weight": (LOG_ODDS_GAIN * weight).astype(np.float32),
        "bias": (threshold + LOG_ODDS_GAIN * (bias - threshold)).astype(np.float32),
    }


def embed_examples(description: str | None) -> tuple[list[Example], Array]:
    """Parse the command line, then generate and embed the examples of its data directory."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the directory that holds calls and rooms")
    parser.add_argument("stanford", type=Path, help="the JPEGImages directory of Stanford 40")
    parser.add_argument("--cache", type=Path, help="a directory that keeps the embeddings between runs")
    arguments = parser.parse_args()
    embedder = ExampleEmbedder(ModelStore(), arguments.cache)
    examples = list(ExampleGenerator(arguments.data, arguments.stanford, embedder.matte))
    return examples, np.array([embedder(example) for example in examples])


if __name__ == "__main__":
    save_file(fit_probe(*embed_examples(__doc__)), PROBE_FILE)

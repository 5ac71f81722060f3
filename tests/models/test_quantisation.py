"""The int8 graphs' distance from fp32, which also bounds how far two CPUs can disagree."""

import numpy as np
import pytest
from safetensors.numpy import save_file

from benchmarks.precision import MODELS
from shroudcam.models import dino_graph, owl_graph, recipes, siglip_graph
from shroudcam.models.graph import Graph
from shroudcam.models.quantisation import quantise_weights
from shroudcam.models.runtime import Network


@pytest.fixture
def graph(tmp_path):
    save_file({}, tmp_path / "weights")
    return Graph(tmp_path / "weights", int8=True)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def measure_token_errors(graph, x, weight, **options):
    """Return the int8 layer's error for each token, relative to the norm of the expected output."""
    bias = np.zeros(len(weight), np.float32)
    y = graph.affine(graph.input("x", np.float32, x.shape), weight, bias, **options)
    actual, expected = Network(graph.finish({"y": y})).run({"x": x})["y"], x @ weight.T
    return np.linalg.norm(actual - expected, axis=1) / np.linalg.norm(expected, axis=1).clip(1e-6)


@pytest.mark.parametrize("row_count", [1, 17])  # one row has its own kernel
def test_integer_matmul_with_maximal_activations_does_not_saturate(graph, rng, row_count):
    integers, _ = quantise_weights(rng.normal(size=(128, 96)))
    x = np.full((row_count, 96), 255, np.uint8)
    y = graph.op("MatMulInteger", graph.input("x", np.uint8, x.shape), integers.T)
    actual = Network(graph.finish({"y": y})).run({"x": x})["y"]
    np.testing.assert_array_equal(actual, x.astype(int) @ integers.T)


@pytest.mark.parametrize(("channel_count", "kernel_size"), [(64, 1), (64, 3), (12, 4)])
def test_integer_convolution_with_maximal_activations_does_not_saturate(
    graph, rng, channel_count, kernel_size
):
    integers, _ = quantise_weights(rng.normal(size=(128, channel_count, kernel_size, kernel_size)))
    x = np.full((1, channel_count, 8, 8), 255, np.uint8)
    bias = -255 * integers.sum(axis=(1, 2, 3), dtype=np.int32)  # cancels the exact sum
    scale, zero_point = np.float32(1), np.uint8(128)
    inputs = (graph.input("x", np.uint8, x.shape), scale, np.uint8(0), integers, scale, np.int8(0))
    y = graph.op("QLinearConv", *inputs, scale, zero_point, bias)
    np.testing.assert_array_equal(Network(graph.finish({"y": y})).run({"x": x})["y"], zero_point)


def test_affine_with_an_outlier_channel_keeps_the_other_channels_precise(graph, rng):
    x, weight = rng.normal(size=(2, 64, 256)).astype(np.float32)
    x[:, 5] *= 30
    weight[:, 5] /= 30
    assert measure_token_errors(graph, x, weight).mean() < 0.08


def test_affine_per_token_with_outlier_and_zero_tokens_keeps_every_token_precise(graph, rng):
    x, weight = rng.normal(size=(2, 64, 256)).astype(np.float32)
    x[0] *= 100
    x[1] = 0
    assert measure_token_errors(graph, x, weight, per_token=True).max() < 0.03


@pytest.mark.parametrize(
    ("recipe", "build_graph", "max_cosine_distance"),
    [
        pytest.param(recipes.SIGLIP_IMAGE, siglip_graph.image_tower, 0.002, id="siglip"),
        pytest.param(recipes.DINO, dino_graph.dino, 0.004, id="dinov2"),
        pytest.param(recipes.OWL_IMAGE, owl_graph.image_tower, 0.012, id="owl-vit"),
    ],
)
def test_int8_graph_on_photos_stays_close_to_fp32(store, photos, recipe, build_graph, max_cosine_distance):
    make_inputs, measure_distances = MODELS[recipe]
    int8 = Network(store.prepared(recipe))
    fp32 = Network(build_graph(store.downloaded(recipe.downloads[0]), int8=False))
    distances = [
        measure_distances(int8.run(inputs), fp32.run(inputs)) for inputs in map(make_inputs, photos.values())
    ]
    assert np.concatenate(distances).mean() < max_cosine_distance

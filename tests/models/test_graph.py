import numpy as np
import pytest
from safetensors.numpy import save_file

from shroudcam.models.errors import ModelOutputError
from shroudcam.models.graph import Graph
from shroudcam.models.runtime import Network

RANDOM = np.random.default_rng(0)
WEIGHT, BIAS, INPUT = (RANDOM.normal(size=shape).astype(np.float32) for shape in [(8, 64), 8, (5, 64)])


def linear_network(folder, *, int8):
    save_file({"layer.weight": WEIGHT, "layer.bias": BIAS}, folder / "weights")
    graph = Graph(folder / "weights", int8=int8)
    return Network(graph.finish({"y": graph.linear(graph.input("x", np.float32, ["rows", 64]), "layer")}))


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-4), (True, 0.4)])
def test_a_linear_layer_agrees_with_numpy(tmp_path, int8, tolerance):
    result = linear_network(tmp_path, int8=int8).run({"x": INPUT})["y"]
    np.testing.assert_allclose(result, INPUT @ WEIGHT.T + BIAS, atol=tolerance)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_answer_that_is_no_number_raises(tmp_path, value):
    with pytest.raises(ModelOutputError):
        linear_network(tmp_path, int8=False).run({"x": np.full_like(INPUT, value)})

"""A tiny ONNX file in RF-DETR-Seg's export format, made without PyTorch, that finds things by colour."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from shroudcam.models.coco import COCO_CATEGORIES

MEANS, STDS = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
COCO_FINDS = ({"cup": 0.95}, {"person": 0.9}, {"tv": 0.8, "laptop": 0.7})


def write_rfdetr_file(
    path,
    classes=None,
    *,
    finds=None,
    shape=(1, 3, 192, 192),
    half=False,
    masks="masks",
    metadata=True,
    declares_outputs=True,
    mask_gain=40.0,
):
    """Three queries find what is pure red, green and blue, with the scores that `finds` gives for each.

    With `classes` they find the first three of those, and otherwise a cup, a person and a tv.
    `metadata` is False as from an old exporter, or the values to record differently.
    """
    names = dict(enumerate(classes)) if classes else COCO_CATEGORIES
    count = len(classes) + 1 if classes else 91
    finds = finds or ([{name: 0.95} for name in classes[:3]] if classes else COCO_FINDS)
    logits = np.full((3, count), -12.0)
    for query, scores in enumerate(finds):
        for column, name in names.items():
            if name in scores:
                logits[query, column] = np.log(scores[name] / (1 - scores[name]))

    graph = _Graph()
    results = _find_colours(graph, logits, mask_gain)
    element = TensorProto.FLOAT16 if half else TensorProto.FLOAT
    shapes = ([shape[0], 3, 4], [shape[0], 3, count], [shape[0], 3, "rows", "columns"])
    outputs = []
    for name, result, sides in zip(("dets", "labels", masks), results, shapes, strict=True):
        if name:
            graph.nodes.append(helper.make_node("Cast", [result], [name], to=element))
            sides = sides if declares_outputs else [f"{name}_{axis}" for axis in range(len(sides))]
            outputs.append(helper.make_tensor_value_info(name, element, sides))
    inputs = [helper.make_tensor_value_info("input", element, shape)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "colours", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    )
    if metadata:
        recorded = {"class_id_to_name": names, "num_classes": count - 1, "patch_size": 12, "num_windows": 1}
        recorded |= {"means": list(MEANS), "stds": list(STDS)} | ({} if metadata is True else metadata)
        helper.set_model_props(model, {"rfdetr_inference": json.dumps(recorded)})
    onnx.save(model, path)
    return path


class _Graph:
    def __init__(self):
        self.nodes, self.constants = [], []

    def __call__(self, kind, *inputs, **attributes):
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"value_{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, value):
        value = np.asarray(value)
        value = value.astype(np.float32 if value.dtype.kind == "f" else np.int64)
        self.constants.append(numpy_helper.from_array(value, f"constant_{len(self.constants)}"))
        return self.constants[-1].name


def _find_colours(op, logits, mask_gain):
    picture = op("Cast", "input", to=TensorProto.FLOAT)
    rgb = op("Add", op("Mul", picture, STDS[:, None, None]), MEANS[:, None, None])
    purity = op("Conv", rgb, (2 * np.eye(3) - 1)[..., None, None])
    places = op("Cast", op("Greater", purity, 0.7), to=TensorProto.FLOAT)
    cells = op("AveragePool", places, kernel_shape=[4, 4], strides=[4, 4])
    masks = op("Mul", op("Sub", cells, 0.5), mask_gain)

    def middle_and_extent(axis):
        filled = op("ReduceMax", places, axes=[axis], keepdims=0)
        before, after = (
            op("ReduceMean", op("Sub", 1.0, op("Min", op("CumSum", filled, 2, reverse=way), 1.0)), axes=[2])
            for way in (0, 1)
        )
        middle = op("Add", op("Mul", op("Sub", before, after), 0.5), 0.5)
        return middle, op("Relu", op("Sub", 1.0, op("Add", before, after)))

    (x, width), (y, height) = middle_and_extent(2), middle_and_extent(3)
    is_absent = op("Cast", op("Equal", width, 0.0), to=TensorProto.FLOAT)
    return op("Concat", x, y, width, height, axis=2), op("Sub", logits, op("Mul", is_absent, 30.0)), masks

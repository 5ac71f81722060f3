"""Read what an ONNX file from RF-DETR's exporter takes and gives, without running it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, ValidationError

from shroudcam.models.class_names import UNUSED, names_file, plain_name, typed_names
from shroudcam.models.coco import COCO_CATEGORIES
from shroudcam.models.errors import ModelError

BOXES, LOGITS = "dets", "labels"
_METADATA_KEY = "rfdetr_inference"
_COCO_COLUMNS = tuple(COCO_CATEGORIES.get(number, UNUSED) for number in range(91))

_Deviation = Annotated[FiniteFloat, Field(gt=0)]


class Metadata(BaseModel):
    """What the exporter records. Older ones record nothing, and these defaults are what they meant."""

    means: tuple[FiniteFloat, FiniteFloat, FiniteFloat] = (0.485, 0.456, 0.406)
    stds: tuple[_Deviation, _Deviation, _Deviation] = (0.229, 0.224, 0.225)
    class_id_to_name: dict[int, str] = {}
    num_classes: int | None = None
    patch_size: PositiveInt = 48  # times two windows, a multiple of what every Seg model needs
    num_windows: PositiveInt = 2


@dataclass(frozen=True)
class Export:
    input_name: str
    input_type: np.dtype[Any]
    input_shape: tuple[int | None, ...]  # batch, 3, height, width; None where any will do
    masks_name: str | None
    column_count: int | None  # of the logits; some exporters leave it open
    metadata: Metadata


def not_an_export(path: Path, cause: str) -> ModelError:
    return ModelError(
        f"{path} is not an RF-DETR export: {cause}. Make one with the rfdetr package's `model.export()`."
    )


def read_export(path: Path) -> Export:
    try:
        status = path.stat()
        return _read(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise ModelError(f"{path} cannot be read ({error.strerror}).") from error


def column_names(path: Path, export: Export) -> tuple[str, ...]:
    """The class that each column of the logits stands for."""
    count, recorded = export.column_count, export.metadata.class_id_to_name
    if typed := typed_names(path):
        names = typed
    elif recorded and count and max(recorded) < count:  # a head without names is exported with COCO's
        names = tuple(plain_name(recorded.get(column, UNUSED)) for column in range(count))
    else:
        names = _COCO_COLUMNS
    if count is not None:
        require_named(path, names, count)
    return names


def require_named(path: Path, names: tuple[str, ...], count: int) -> None:
    # Which column is spare depends on the exporter's version, and a wrong guess would shift every name.
    if len(names) != count:
        listing = names_file(path)
        fault = f"{listing.name} lists {len(names)}" if listing.exists() else "does not name them"
        raise ModelError(
            f"{path} scores {count} classes, but {fault}. Write {count} lines in {listing}: the name of "
            f"class 0, of class 1 and so on, with {UNUSED} for a number that no class has, often the last."
        )


@lru_cache(maxsize=4)  # a profile is checked at every change, and the weights are in the same file
def _read(path: Path, version: tuple[int, ...]) -> Export:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError as error:
        raise not_an_export(path, "it is not a whole ONNX file") from error
    constants = {tensor.name for tensor in model.graph.initializer}
    inputs = [value for value in model.graph.input if value.name not in constants]
    outputs = {value.name: _shape(value) for value in model.graph.output}
    if not {BOXES, LOGITS} <= outputs.keys():
        found = ", ".join(outputs) or "none"
        raise not_an_export(path, f"it should have the outputs {BOXES} and {LOGITS}, and has {found}")
    if len(inputs) != 1 or len(shape := _shape(inputs[0])) != 4 or shape[1] not in (3, None):
        raise not_an_export(path, "its only input should be batch × 3 × height × width")
    element = inputs[0].type.tensor_type.elem_type
    if element not in (onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16):
        raise not_an_export(path, "its input should be float32 or float16")
    metadata = _metadata(path, {item.key: item.value for item in model.metadata_props})
    count = outputs[LOGITS][2] if len(outputs[LOGITS]) == 3 else None
    if count is None and metadata.num_classes:
        count = metadata.num_classes + 1
    others = (name for name in outputs if name not in (BOXES, LOGITS, "keypoints"))
    masks = "masks" if "masks" in outputs else next(others, None)  # rfdetr 1.3 gave them no name
    return Export(
        inputs[0].name, onnx.helper.tensor_dtype_to_np_dtype(element), shape, masks, count, metadata
    )


def _shape(value: Any) -> tuple[int | None, ...]:
    return tuple(side.dim_value if side.dim_value > 0 else None for side in value.type.tensor_type.shape.dim)


def _metadata(path: Path, properties: dict[str, str]) -> Metadata:
    try:
        return Metadata.model_validate_json(properties.get(_METADATA_KEY, "{}"))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, (_METADATA_KEY, *first["loc"])))
        raise not_an_export(path, f"its metadata is damaged at {place}") from error

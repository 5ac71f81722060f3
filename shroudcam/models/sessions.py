"""Open and run ONNX Runtime's sessions: without spinning, and never on a provider that was not asked for.

The runtime is imported late, since the first slate must not wait for it.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from shroudcam.models.errors import ModelError, require_finite
from shroudcam.models.providers import CPU, Provider

type Session = Any
type Tensors = Mapping[str, NDArray[Any]]
_FATAL_ONLY = 4  # an error also arrives as an exception


def import_onnxruntime() -> Any:
    """Import ONNX Runtime with its telemetry off. The Windows builds ignore ORT_DISABLE_TELEMETRY."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_session(
    graph: Path | bytes, provider: Provider, *, threads: int = 1, sizes: Mapping[str, int] | None = None
) -> Session:
    """`sizes` fixes the graph's named dimensions."""
    onnxruntime = import_onnxruntime()
    options = _options(threads)
    for dimension, size in (sizes or {}).items():
        options.add_free_dimension_override_by_name(dimension, size)
    # Its own fall-back would print, and go on with the GPU's graph, which is slow on a processor.
    session = onnxruntime.InferenceSession(
        graph, options, [(provider.name, dict(provider.options))], enable_fallback=False
    )
    if provider.name not in session.get_providers():
        raise ModelError("its driver or libraries did not load")
    return session


def run_session(session: Session, inputs: Tensors, options: Any = None) -> dict[str, NDArray[Any]]:
    names = [output.name for output in session.get_outputs()]
    outputs = dict(zip(names, session.run(names, inputs, options), strict=True))
    for name, value in outputs.items():
        require_finite(value, name)
    return outputs


def save_optimised(graph: bytes, target: Path) -> None:
    """For the processor only: other providers lack the fused operators that this brings in."""
    onnxruntime = import_onnxruntime()
    options = _options(1)
    options.optimized_model_filepath = str(target)
    # That one layout depends on the processor, and a cache may outlive it. It is applied on loading.
    onnxruntime.InferenceSession(graph, options, [CPU.name], disabled_optimizers=["NchwcTransformer"])


def _options(threads: int) -> Any:
    onnxruntime = import_onnxruntime()
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    options.enable_mem_pattern = False  # it would reserve a block for every input size; DirectML forbids it
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options

"""One graph on the GPU."""

from pathlib import Path

from shroudcam.models import accelerator
from shroudcam.models.accelerator import Gpu
from shroudcam.models.sessions import Session, Tensors, open_session, run_session

_Shapes = tuple[tuple[int, ...], ...]


class GpuNetwork:
    """`dimensions` gives each input's shape as the graph declares it, with names for those that vary."""

    def __init__(self, gpu: Gpu, graph: Path | bytes, dimensions: dict[str, list[int | str | None]]) -> None:
        self.gpu, self._graph, self._dimensions = gpu, graph, dimensions
        self._session: Session | None = None
        self._known: set[_Shapes] = set()
        if not gpu.provider.needs_one_shape:
            gpu.do(self._open, accelerator.FIRST_PATIENCE_S)

    def takes(self, inputs: Tensors) -> bool:
        """A provider that needs one shape gets the first, which in a call is that of the routine check."""
        fits = not (self.gpu.provider.needs_one_shape and self._known) or _shapes(inputs) in self._known
        return fits and not self.gpu.problem

    def run(self, inputs: Tensors) -> Tensors:
        shapes = _shapes(inputs)
        patience_s = accelerator.PATIENCE_S if shapes in self._known else accelerator.FIRST_PATIENCE_S
        self._known.add(shapes)
        return self.gpu.do(lambda: self._run(inputs), patience_s)

    def _run(self, inputs: Tensors) -> Tensors:
        if self._session is None:
            self._open(self._sizes(inputs))
        return run_session(self._session, inputs)

    def _open(self, sizes: dict[str, int] | None = None) -> None:
        self._session = open_session(self._graph, self.gpu.provider, sizes=sizes)
        self.gpu.has_model = True

    def _sizes(self, inputs: Tensors) -> dict[str, int]:
        return {
            dimension: size
            for name, declared in self._dimensions.items()
            for dimension, size in zip(declared, inputs[name].shape, strict=True)
            if isinstance(dimension, str)
        }


def _shapes(inputs: Tensors) -> _Shapes:
    return tuple(inputs[name].shape for name in sorted(inputs))

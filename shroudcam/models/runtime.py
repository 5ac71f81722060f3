"""Run an ONNX graph on the GPU while that works, else on the CPU."""

from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from shroudcam.models.accelerator import working_gpu
from shroudcam.models.errors import ModelError
from shroudcam.models.gpu_network import GpuNetwork
from shroudcam.models.providers import CPU
from shroudcam.models.recipe import Recipe
from shroudcam.models.recipes import gpu_recipe
from shroudcam.models.sessions import Tensors, import_onnxruntime, open_session, run_session, save_optimised
from shroudcam.models.store import ModelStore

__all__ = ["Array", "Network", "prepared_for_gpu", "save_optimised"]

type Array = NDArray[Any]


class Network:
    """`gpu_graph` has the same inputs and outputs as `graph`, and may be the same file.

    The CPU's session is opened either way, so that falling back needs no network, disk or wait.
    """

    def __init__(
        self, graph: Path | bytes, *, threads: int = 1, gpu_graph: Path | bytes | None = None
    ) -> None:
        onnxruntime = import_onnxruntime()

        self._session = open_session(graph, CPU, threads=threads)
        self._releasing = onnxruntime.RunOptions()
        self._releasing.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        self._on_gpu: GpuNetwork | None = None
        if gpu_graph and (gpu := working_gpu()):
            dimensions = {item.name: item.shape for item in self._session.get_inputs()}
            try:
                self._on_gpu = GpuNetwork(gpu, gpu_graph, dimensions)
            except Exception as error:  # the runtime's errors share no type
                gpu.give_up(error)

    @classmethod
    def prepared(cls, store: ModelStore, recipe: Recipe, *, threads: int = 1) -> Self:
        return cls(store.prepared(recipe), threads=threads, gpu_graph=prepared_for_gpu(store, recipe))

    def run(self, inputs: Tensors, *, release_memory: bool = False) -> dict[str, Array]:
        """The CPU keeps the working memory of its largest run, unless told to release it."""
        if not (self._on_gpu and self._on_gpu.takes(inputs)):
            return self._run_on_cpu(inputs, release_memory)
        try:
            return dict(self._on_gpu.run(inputs))
        except Exception as error:
            outputs = self._run_on_cpu(inputs, release_memory)  # if this fails too, the input is to blame
            self._on_gpu.gpu.give_up(error)
            return outputs

    def _run_on_cpu(self, inputs: Tensors, release_memory: bool) -> dict[str, Array]:
        outputs = run_session(self._session, inputs, self._releasing if release_memory else None)
        # Outputs live in that working memory, and would pin it.
        return {name: value.copy() for name, value in outputs.items()} if release_memory else outputs


def prepared_for_gpu(store: ModelStore, recipe: Recipe) -> Path | None:
    """The same model in the GPU's precision, if it has such a form and there is a GPU that works."""
    if not (gpu := working_gpu()) or not (twin := gpu_recipe(recipe, half=gpu.provider.takes_half)):
        return None
    try:
        return store.prepared(twin)
    except ModelError as error:  # a full disk, say
        gpu.give_up(error)
        return None

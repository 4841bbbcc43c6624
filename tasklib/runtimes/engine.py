"""What every runtime provides: a loaded model that turns tensors into tensors."""

import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, overload

import numpy as np

from tasklib.core.enums import Task
from tasklib.core.errors import ModelError
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import DTYPES, Array, Shape, Signature
from tasklib.downloads.load import Load
from tasklib.formats.model_file import ModelFile

CLOSED = "it is closed. Load it again."
USUAL_THREADS = 4
"""With more threads, small models spend more on coordination than they gain."""

Reader = Callable[[], Array]
"""Copies one output out of the engine."""


@dataclass(frozen=True)
class EngineOptions:
    """The options of a load that concern the runtime. None leaves the choice to the runtime."""

    load: Load
    task: Task | None = None
    backend: str | None = None
    version: str | None = None
    num_threads: int | None = None
    encoding: str | None = None


class Held:
    """An output that stays in its runtime, to be an input of later runs. It outlives the engine that gave it.

    It is freed by `release`, or when it is dropped.
    """

    def __init__(self, tensor: Any, shape: Shape, free: Callable[[], object] | None = None) -> None:
        self.shape = shape
        self._tensor = tensor
        self._free = weakref.finalize(self, free) if free else None

    @property
    def tensor(self) -> Any:
        """The runtime's own object, which only engines use. It is an array where the runtime works on numpy."""
        if self._tensor is None:
            raise ValueError("This output has been released, so it cannot be an input.")
        return self._tensor

    def release(self) -> None:
        """Free the output. A second call does nothing."""
        self._tensor = None
        if self._free:
            self._free()


class Engine(ABC):
    """One model in one runtime. Calls may overlap; the engine takes them one at a time."""

    def __init__(self, name: str, backend: str, signature: Signature) -> None:
        self.name = name
        self.backend = backend
        self.signature = signature
        self._closed = False
        self._shortcuts: dict[tuple[int, ...], Engine] = {}

    @overload
    async def run(self, inputs: Sequence[Array | Held]) -> list[Array]: ...

    @overload
    async def run(
        self, inputs: Sequence[Array | Held], wanted: Sequence[int] | None = None, kept: Sequence[int] = ()
    ) -> list[Array | Held | None]: ...

    async def run(
        self, inputs: Sequence[Array | Held], wanted: Sequence[int] | None = None, kept: Sequence[int] = ()
    ) -> list[Any]:
        """Run the model.

        Args:
            inputs: In the signature's order. A `Held` must come from an engine of the same runtime.
            wanted: The indices of the outputs to fetch. The default is all that are not kept.
            kept: The indices of the outputs to leave in the runtime.

        Returns:
            The outputs in the signature's order: an array if wanted, a `Held` if kept, and otherwise None.

        Raises:
            ModelError: The engine is closed, or the model failed to run.
            ValueError: The indices are empty, repeated or out of range, or a `Held` has been released.
        """
        self.check_open()
        indices = range(len(self.signature.outputs))
        if wanted is None:
            wanted = [index for index in indices if index not in kept]
        asked = [*wanted, *kept]
        if not asked or len(set(asked)) != len(asked) or not set(asked).issubset(indices):
            raise ValueError(f"Ask for some of the outputs {list(indices)}, each only once, not for {asked}.")
        if not kept and (shortcut := self._shortcuts.get(tuple(wanted))):
            outputs: Sequence[Array | Held] = await shortcut.run(inputs)
        else:
            outputs = await self._run(inputs, wanted, kept)
        by_index = dict(zip(asked, outputs, strict=True))
        return [by_index.get(index) for index in indices]

    async def add_shortcut(self, wanted: Sequence[int]) -> None:
        """Let runs that want just these outputs skip the layers that only the others need, if the runtime can.

        That loads the model a second time, so it is for one that is small and keeps no state between runs.
        """
        if shortcut := await self._open_shortcut(wanted):
            self._shortcuts[tuple(wanted)] = shortcut

    async def run_lazily(self, inputs: Sequence[Array]) -> Sequence[Reader]:
        """Run the model, and leave each output where it is until its reader is called."""
        self.check_open()
        return await self._run_lazily(inputs)

    def remaining(self, recipe: Recipe) -> Recipe:
        """Return the part of the recipe that the task must do. It is all of it unless the runtime does some itself."""
        return recipe

    def check_open(self) -> None:
        if self._closed:
            raise ModelError(CLOSED)

    def close(self) -> None:
        """Free the model once the calls under way have finished."""
        if not self._closed:
            self._closed = True
            self._release()
            for shortcut in self._shortcuts.values():
                shortcut.close()

    @abstractmethod
    async def _run(
        self, inputs: Sequence[Array | Held], wanted: Sequence[int], kept: Sequence[int]
    ) -> Sequence[Array | Held]:
        """Return the wanted outputs and then the kept ones, each in the order of their indices."""

    async def _run_lazily(self, inputs: Sequence[Array]) -> Sequence[Reader]:
        return [output.view for output in await self.run(inputs)]

    async def _open_shortcut(self, wanted: Sequence[int]) -> "Engine | None":
        """Return an engine that has only the outputs at these indices, in the same order."""
        return None

    @abstractmethod
    def _release(self) -> None:
        """Free the model. `close` calls this once."""


class ArrayEngine(Engine):
    """One whose runtime works on numpy, so that a kept output is only an array."""

    async def _run(
        self, inputs: Sequence[Array | Held], wanted: Sequence[int], kept: Sequence[int]
    ) -> Sequence[Array | Held]:
        outputs = await self._compute([_as_array(value) for value in inputs], [*wanted, *kept])
        return [*outputs[: len(wanted)], *(Held(array, array.shape) for array in outputs[len(wanted) :])]

    @abstractmethod
    async def _compute(self, inputs: Sequence[Array], indices: Sequence[int]) -> Sequence[Array]:
        """Return the outputs at these indices, in the same order."""


def _as_array(value: Array | Held) -> Array:
    if not isinstance(value, Held):
        return value
    if not isinstance(value.tensor, np.ndarray):
        raise ValueError("This output is held by another runtime, so it cannot be an input here.")
    return value.tensor


class RuntimeModule(Protocol):
    """The functions that a runtime's browser.py or native.py defines."""

    async def prepare(self, options: EngineOptions) -> object:
        """Get the runtime and make sure of its backend, while the model downloads."""

    async def open_engine(self, model: ModelFile, options: EngineOptions) -> Engine:
        """Load a model, or raise `ModelError`."""


def thread_count(options: EngineOptions, cores: int | None = None) -> int:
    """Choose how many threads a model runs on. It is never more than there are cores."""
    return min(options.num_threads or USUAL_THREADS, cores or os.cpu_count() or 1)


def require_datatypes(signature: Signature, engine: str, lacking: Collection[str] = ()) -> None:
    """Raise `ModelError` if an input or output has a type that tasklib does not know, or that is in `lacking`."""
    for spec in (*signature.inputs, *signature.outputs):
        if spec.datatype in lacking or spec.datatype not in DTYPES:
            raise ModelError(f"{spec.name!r} is of type {spec.datatype}, which tasklib cannot pass through {engine}.")

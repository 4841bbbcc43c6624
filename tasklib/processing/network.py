"""A model as the code in this room sees it, which knows nothing of runtimes."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, Protocol

from tasklib.core.errors import ModelError
from tasklib.core.tensors import Array, Signature

Probe = Callable[[], AsyncIterator[list[Array]]]
"""Yields a model's outputs for a few made-up inputs, which show what its files do not say."""


class Network(Protocol):
    @property
    def signature(self) -> Signature: ...

    async def run(self, inputs: Sequence[Array], wanted: Sequence[int] | None = None) -> list[Array]:
        """Return the outputs at the indices in `wanted`, or else all, as real numbers."""


class HoldingNetwork(Network, Protocol):
    async def run_holding(
        self, inputs: Sequence[Any], wanted: Sequence[int], kept: Sequence[int]
    ) -> tuple[list[Array], list[Any]]:
        """Also return the outputs in `kept`, which stay in the engine as inputs for later runs until `release`."""


def wrong_task_error(signature: Signature, needs: str) -> ModelError:
    return ModelError(f"it is not made for this task, which needs {needs}. It has {signature}.")

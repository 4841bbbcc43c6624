"""What a `Model` and a `Session` have in common."""

from abc import ABC, abstractmethod
from collections.abc import Coroutine
from typing import Any, Self

from tasklib.core.tensors import Signature
from tasklib.downloads.sharing import Claim
from tasklib.runtimes.engine import Engine


class Loaded(ABC):
    def __init__(self, engine: Engine, claim: Claim) -> None:
        self._engine, self._claim = engine, claim

    @property
    def backend(self) -> str:
        """The name of what the network runs on."""
        return self._engine.backend

    @property
    def signature(self) -> Signature:
        """The inputs and outputs of the model's main network."""
        return self._engine.signature

    @property
    def cached(self) -> Coroutine[Any, Any, bool]:
        """Await it: true once all that the model needs is stored for use offline, and false if it cannot be."""
        return self._claim.is_cached()

    @abstractmethod
    def close(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

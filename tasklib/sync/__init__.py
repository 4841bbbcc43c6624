"""The whole API without `await`. Each name here does what its namesake in `tasklib` does, and waits for it.

with tasklib.sync.load("object-detection") as model:
    result = model.predict("street.jpg")
"""

import threading
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, Literal, Self, Unpack, cast, overload

from tasklib.api import cache, drawing, index, model, registry, session, tensors
from tasklib.api.drawing import Drawing
from tasklib.api.loaded import Loaded
from tasklib.api.model import Streamed
from tasklib.api.registry import list_models
from tasklib.api.runner import OnError
from tasklib.api.session import Outputs
from tasklib.api.stream import Frame
from tasklib.catalog.entry import Entry
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import InputError
from tasklib.core.locations import Reference
from tasklib.core.settings import configure, current_settings
from tasklib.core.tensors import Array, Signature
from tasklib.host.interface import CachedFile, OnProgress
from tasklib.options import DrawOptions, EntryOptions, PredictOptions, SessionOptions
from tasklib.results import ClassificationResult, EmbeddingResult, Result, SearchResult
from tasklib.sync.pickling import Origin, origin_of
from tasklib.sync.waiting import each, wait
from tasklib.tasks.pipeline import R_co

__all__ = [
    "Index",
    "Model",
    "Session",
    "clear_cache",
    "configure",
    "draw",
    "list_cache",
    "list_models",
    "load",
    "load_tensor",
    "open_session",
]


class _Loaded:
    _inner: Loaded

    @property
    def backend(self) -> str:
        return self._inner.backend

    @property
    def signature(self) -> Signature:
        return self._inner.signature

    @property
    def cached(self) -> bool:
        return wait(self._inner.cached)

    def close(self) -> None:
        self._inner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Model(_Loaded, Generic[R_co]):
    """A `tasklib.Model`. Several threads may use one. Close it, or use `with`, to free its memory.

    It pickles as the way to load it, without credentials. Its copies in a process share one model, which is loaded at
    the first use of any. Closing a copy does nothing.
    """

    def __init__(self, own: model.Model[R_co] | None, origin: Origin | None = None) -> None:
        self._own, self._origin = own, origin

    @property
    def _inner(self) -> model.Model[R_co]:  # type: ignore[override]
        return self._own or cast("Origin", self._origin).model()

    def __reduce__(self) -> tuple[type[Self], tuple[None, Origin | None]]:
        return type(self), (None, self._origin)

    @property
    def labels(self) -> tuple[str, ...]:
        return self._inner.labels

    def predict(self, *inputs: Any, **options: Unpack[PredictOptions]) -> R_co:
        return wait(self._inner.predict(*inputs, **options))

    @overload
    def predict_batch(
        self, inputs: Iterable[Any], *, on_error: Literal["raise"] = "raise", **options: Unpack[PredictOptions]
    ) -> list[R_co]: ...

    @overload
    def predict_batch(
        self, inputs: Iterable[Any], *, on_error: OnError, **options: Unpack[PredictOptions]
    ) -> list[R_co | InputError]: ...

    def predict_batch(
        self, inputs: Iterable[Any], *, on_error: OnError = "raise", **options: Unpack[PredictOptions]
    ) -> list[Any]:
        return wait(self._inner.predict_batch(inputs, on_error=on_error, **options))

    @overload
    def stream(
        self, inputs: Streamed, *, on_error: Literal["raise"] = "raise", **options: Unpack[PredictOptions]
    ) -> Iterator[R_co]: ...

    @overload
    def stream(
        self, inputs: Streamed, *, on_error: OnError, **options: Unpack[PredictOptions]
    ) -> Iterator[R_co | InputError]: ...

    def stream(
        self, inputs: Streamed, *, on_error: OnError = "raise", **options: Unpack[PredictOptions]
    ) -> Iterator[Any]:
        return each(cast("AsyncGenerator[Any, None]", self._inner.stream(inputs, on_error=on_error, **options)))

    def watch(
        self, inputs: Streamed, *, on_error: OnError = "raise", **options: Unpack[PredictOptions]
    ) -> Iterator[Frame[R_co]]:
        return each(cast("AsyncGenerator[Any, None]", self._inner.watch(inputs, on_error=on_error, **options)))

    def close(self) -> None:
        if self._own:
            self._own.close()

    def __repr__(self) -> str:
        """Schedulers log it, which must not load a copy."""
        return repr(self._own).replace("tasklib.", "tasklib.sync.", 1) if self._own else "<tasklib.sync.Model, a copy>"


class Session(_Loaded):
    """A `tasklib.Session`. Close it, or use `with`, to free its memory."""

    _inner: session.Session

    def __init__(self, inner: session.Session) -> None:
        self._inner = inner

    def run(self, inputs: Mapping[str, Any]) -> Outputs:
        return wait(self._inner.run(inputs))

    def __repr__(self) -> str:
        return repr(self._inner).replace("tasklib.", "tasklib.sync.", 1)


class Index:
    """A `tasklib.Index` on an embedder from `tasklib.sync.load`. Threads that share one take turns."""

    def __init__(self, embedder: Model[EmbeddingResult], saved: bytes | bytearray | memoryview | None = None) -> None:
        self._inner = index.Index(embedder._inner if isinstance(embedder, Model) else embedder, saved)
        self._turn = threading.RLock()

    def __len__(self) -> int:
        return len(self._inner)

    def __repr__(self) -> str:
        return repr(self._inner).replace("tasklib.", "tasklib.sync.", 1)

    @property
    def labels(self) -> tuple[str, ...]:
        return self._inner.labels

    def add(
        self,
        items: Iterable[Any],
        *,
        label: str | Sequence[str | None] | None = None,
        name: str | Sequence[str | None] | None = None,
        on_progress: OnProgress | None = None,
    ) -> list[int]:
        with self._turn:
            return wait(self._inner.add(items, label=label, name=name, on_progress=on_progress))

    def remove(
        self, positions: int | Iterable[int] = (), *, label: index.Texts = None, name: index.Texts = None
    ) -> int:
        with self._turn:
            return self._inner.remove(positions, label=label, name=name)

    def search(
        self, query: Any, *, label: index.Texts = None, max_results: int = 10, score_threshold: float | None = None
    ) -> SearchResult:
        with self._turn:
            return wait(
                self._inner.search(query, label=label, max_results=max_results, score_threshold=score_threshold)
            )

    def classify(
        self, item: Any, *, max_results: int | None = None, score_threshold: float | None = None
    ) -> ClassificationResult:
        with self._turn:
            return wait(self._inner.classify(item, max_results=max_results, score_threshold=score_threshold))

    def save(self) -> bytes:
        with self._turn:
            return self._inner.save()


@overload
def load(task: Entry[R_co], name: Reference | bytes | None = None, **options: Unpack[EntryOptions]) -> Model[R_co]: ...


@overload
def load(
    task: Task | str,
    name: Reference | bytes | None = None,
    *,
    runtime: Runtime | str | None = None,
    **options: Unpack[EntryOptions],
) -> Model[Any]: ...


def load(task: Any, name: Any = None, **options: Any) -> Model[Any]:
    """Load a model for a task, or an entry such as `tasklib.ObjectDetection.BlazeFace.TFLite`."""
    runner, files = wait(registry.load_runner(task, name, options, current_settings(), cache.SHARED))
    return Model(model.Model(runner), origin_of(task, name, options, files))


def open_session(
    model: Reference | bytes, *, runtime: Runtime | str | None = None, **options: Unpack[SessionOptions]
) -> Session:
    return Session(wait(session.open_session(model, runtime=runtime, **options)))


def draw(result: Result, picture: object = None, **options: Unpack[DrawOptions]) -> Drawing:
    return wait(drawing.draw(result, picture, **options))


def load_tensor(source: Reference | bytes) -> Array:
    return wait(tensors.load_tensor(source))


def list_cache() -> list[CachedFile]:
    return wait(cache.list_cache())


def clear_cache(url: str | None = None) -> None:
    wait(cache.clear_cache(url))

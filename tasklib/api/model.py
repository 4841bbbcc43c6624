"""A loaded model: what `load` returns."""

import os
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
    Iterator,
    Mapping,
)
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field
from io import IOBase
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, Unpack, overload

import numpy as np

from tasklib.api.batches import Call, at_place, check_call, run_batch
from tasklib.core.errors import InputError, blaming
from tasklib.core.geometry import Moment
from tasklib.core.tensors import Signature, format_shape
from tasklib.host import host
from tasklib.host.interface import Shot
from tasklib.inputs.pictures import from_bgr
from tasklib.options import PREDICT_OPTIONS, PredictOptions, check_options
from tasklib.results.columns import with_records
from tasklib.runtimes import turns
from tasklib.tasks.pipeline import Pipeline, R_co

if TYPE_CHECKING:
    from tasklib.api.listening import Listener

Streamed = Iterable[Any] | AsyncIterable[Any] | os.PathLike[str]
OnError = Literal["raise", "return"]


@dataclass(frozen=True, eq=False)
class Frame(Generic[R_co]):
    """What `watch` yields."""

    result: R_co
    picture: Any = field(repr=False)
    """An RGB array from a file, an iterable's own item, or in a browser an ImageBitmap that lasts until the next."""
    time: float | None
    """In seconds. An iterable of pictures has none. A sound's frames have a time, and no picture."""


class Model(Generic[R_co]):
    """A task on a model, ready to predict. Close it, or use `async with`, to free its memory."""

    def __init__(self, pipeline: Pipeline[R_co]) -> None:
        self._pipeline = pipeline
        self._engine = pipeline.main.engine
        self._defaults = {name: pipeline.recipe.defaults.get(name, usual) for name, usual in pipeline.DEFAULTS.items()}
        self._takes_a_picture = list(pipeline.INPUTS.values()) == ["picture"]

    @property
    def backend(self) -> str:
        """The name of what the network runs on."""
        return self._engine.backend

    @property
    def signature(self) -> Signature:
        """The inputs and outputs of the model's main network."""
        return self._engine.signature

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes, by index."""
        return self._pipeline.labels

    async def predict(self, *inputs: Any, **options: Unpack[PredictOptions]) -> R_co:
        """Run the task once.

        Args:
            inputs: A picture, a text, a sound, or a question and then its passage.
            options: They override those that were given to `load`.

        Raises:
            InputError: An input or an option is not usable. The model still works.
            ModelError: The model is closed, or its outputs are not what its task needs.
            BackendError: The runtime was lost during the call.
            DownloadError: The server of a remote model could not be reached.
        """
        in_rgb, rest = self._colour_order(options)
        return with_records(await self._predict(tuple(map(in_rgb, inputs)), self._options(rest)))

    @overload
    async def predict_batch(
        self, inputs: Iterable[Any], *, on_error: Literal["raise"] = "raise", **options: Unpack[PredictOptions]
    ) -> list[R_co]: ...

    @overload
    async def predict_batch(
        self, inputs: Iterable[Any], *, on_error: OnError, **options: Unpack[PredictOptions]
    ) -> list[R_co | InputError]: ...

    async def predict_batch(
        self, inputs: Iterable[Any], *, on_error: OnError = "raise", **options: Unpack[PredictOptions]
    ) -> list[Any]:
        """Run the task on each input by itself, and return the results in the same order.

        Args:
            inputs: For a task that takes several arguments, each input is a tuple of them.
            on_error: With "return", the place of an input that is not usable holds its `InputError`.
            options: As for `predict`, whose errors it also raises. `on_progress` is told how many inputs are done.
        """
        _check_many(inputs, Iterable)
        in_rgb, rest = self._colour_order(options)
        outcomes = await self._predict_many([self._arguments(in_rgb(item)) for item in inputs], rest, on_error)
        return [with_records(outcome) for outcome in outcomes]

    @overload
    def stream(
        self, inputs: Streamed, *, on_error: Literal["raise"] = "raise", **options: Unpack[PredictOptions]
    ) -> AsyncIterator[R_co]: ...

    @overload
    def stream(
        self, inputs: Streamed, *, on_error: OnError, **options: Unpack[PredictOptions]
    ) -> AsyncIterator[R_co | InputError]: ...

    async def stream(
        self, inputs: Streamed, *, on_error: OnError = "raise", **options: Unpack[PredictOptions]
    ) -> AsyncIterator[Any]:
        """Yield a result for each input as it comes. Objects are followed from one to the next.

        Args:
            inputs: Any iterable. In a browser it may also be a video element or a `MediaStream`, and on CPython a
                video file. For a task that takes a sound, it is one sound or its chunks, and a result comes for
                each window or utterance.
            on_error: With "return", an input that is not usable yields its `InputError`.
            options: As for `predict`, whose errors it also raises.
        """
        async with aclosing(self._follow(inputs, options, on_error, copies=False)) as frames:
            async for frame in frames:
                yield frame.result

    def watch(
        self, inputs: Streamed, *, on_error: OnError = "raise", **options: Unpack[PredictOptions]
    ) -> AsyncIterator[Frame[R_co]]:
        """Do as `stream` does, and yield each result with the very picture that it came from, and its time."""
        return self._follow(inputs, options, on_error, copies=True)

    def close(self) -> None:
        """Free the model. Closing it again does nothing."""
        for part in self._pipeline.parts.values():
            part.engine.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<tasklib.Model {self._engine.name} on {self.backend}>"

    def _follow(
        self, inputs: Streamed, options: Mapping[str, Any], on_error: OnError, *, copies: bool
    ) -> AsyncGenerator[Frame[Any], None]:
        if "sound" in self._pipeline.INPUTS.values():
            return self._heard(inputs, options, on_error)
        return self._frames(inputs, options, on_error, copies=copies)

    async def _heard(
        self, inputs: Streamed, options: Mapping[str, Any], on_error: OnError
    ) -> AsyncGenerator[Frame[Any], None]:
        from tasklib.inputs.sounds import is_one_sound  # Only a page with a task for sound has these modules.

        returns_errors, listener, place = _returns_errors(on_error), self._listener(options), 0
        async for chunk, _ in _one_by_one([inputs] if is_one_sound(inputs) else inputs):
            try:
                async with aclosing(listener.hear(chunk)) as results:
                    async for result, time in results:
                        yield Frame(result, None, time)
            except InputError as error:
                if not returns_errors:
                    raise at_place(place, error) from error
                yield Frame(error, None, None)
            place += 1
        async for result, time in listener.finish():
            yield Frame(result, None, time)

    def _listener(self, given: Mapping[str, Any]) -> "Listener[R_co]":
        from tasklib.api.listening import Listener

        return Listener(self._pipeline, self._options(given), self._running)

    async def _frames(
        self, inputs: Streamed, options: Mapping[str, Any], on_error: OnError, *, copies: bool
    ) -> AsyncGenerator[Frame[Any], None]:
        returns_errors = _returns_errors(on_error)
        in_rgb, rest = self._colour_order(options)
        options = self._options(rest)
        shots = await host.frames(inputs, copies=copies) if self._takes_a_picture else None
        if shots is None:
            _check_many(inputs, Iterable, AsyncIterable)
            shots = _one_by_one(inputs)
        else:
            in_rgb = _as_it_is  # A video's frames are not the caller's arrays.
        predict_frame, place = self._pipeline.start_stream(), 0
        async with aclosing(shots):
            async for item, moment in shots:
                outcome: object
                try:
                    call = self._arguments(in_rgb(item))
                    outcome = with_records(await self._predict(call, options, predict_frame, moment))
                except InputError as error:
                    if not returns_errors:
                        raise at_place(place, error) from error
                    outcome = error
                yield Frame(outcome, item, moment.time)
                place += 1

    async def _predict(
        self,
        call: Call,
        options: Mapping[str, Any],
        predict_frame: Callable[..., Awaitable[R_co]] | None = None,
        moment: Moment | None = None,
        *,
        is_long: bool = False,
    ) -> R_co:
        """`options` have been checked. `predict_frame` is a stream's own way to predict, which remembers its frames."""
        check_call(self._pipeline, call)
        with self._running(is_long=is_long):
            if predict_frame:
                return await predict_frame(moment, *call, **options)
            return await self._pipeline.predict(*call, **options)

    async def _predict_many(
        self, calls: list[Call], given: Mapping[str, Any], on_error: OnError
    ) -> list[R_co | InputError]:
        options = self._options(given, "on_progress")
        on_progress = options["on_progress"] if "on_progress" in self._defaults else options.pop("on_progress", None)
        with self._running():
            return await run_batch(
                self._pipeline, calls, options, on_progress, returns_errors=_returns_errors(on_error)
            )

    def _colour_order(self, given: Mapping[str, Any]) -> tuple[Callable[[object], object], Mapping[str, Any]]:
        """Return what brings an input to RGB, and the options without `bgr`, which no task needs to know of."""
        if "bgr" not in given or not self._takes_a_picture:
            return _as_it_is, given
        is_bgr = check_options({"bgr": given["bgr"]}, ["bgr"], "predict", PREDICT_OPTIONS).get("bgr")
        return from_bgr if is_bgr else _as_it_is, {name: value for name, value in given.items() if name != "bgr"}

    def _options(self, given: Mapping[str, Any], *also_known: str) -> dict[str, Any]:
        if not given:
            return dict(self._defaults)
        known = dict.fromkeys([*self._defaults, *also_known])
        return self._defaults | check_options(given, known, "predict", PREDICT_OPTIONS)

    @contextmanager
    def _running(self, *, is_long: bool = False) -> Iterator[None]:
        with blaming(self._engine.name), turns.call(is_long=is_long):
            self._engine.check_open()
            yield

    def _arguments(self, item: Any) -> Call:
        takes_several = len(self._pipeline.INPUTS) > 1
        return tuple(item) if takes_several and isinstance(item, (tuple, list)) else (item,)


def _as_it_is(item: object) -> object:
    return item


def _returns_errors(on_error: object) -> bool:
    if on_error not in ("raise", "return"):
        raise InputError(f"`on_error` must be 'raise' or 'return', not {on_error!r}.")
    return on_error == "return"


async def _one_by_one(inputs: Any) -> AsyncGenerator[Shot, None]:
    if isinstance(inputs, AsyncIterable):
        async for item in inputs:
            yield Shot(item, Moment())
    else:
        for item in inputs:
            yield Shot(item, Moment())


def _check_many(inputs: object, *kinds: type) -> None:
    if isinstance(inputs, (str, bytes, IOBase)) or not isinstance(inputs, kinds):
        raise InputError(f"Expected a list of inputs, got {type(inputs).__name__}. For one input, use predict.")
    # Each row of a picture would pass for a narrow grey picture.
    if isinstance(inputs, np.ndarray) and inputs.ndim == 3 and inputs.shape[2] in (1, 3, 4):
        shape = format_shape(inputs.shape)
        raise InputError(f"An array of shape {shape} is one picture. Use predict, or put it in a list.")

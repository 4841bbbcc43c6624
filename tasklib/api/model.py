"""A loaded model: what `load` returns."""

import os
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Iterable, Mapping
from contextlib import aclosing
from dataclasses import replace
from io import IOBase
from typing import Any, Generic, Literal, Unpack, overload

import numpy as np

from tasklib.api.batches import Call, at_place
from tasklib.api.loaded import Loaded
from tasklib.api.runner import OnError, Runner, returns_errors
from tasklib.api.stream import Frame, open_stream
from tasklib.core.errors import InputError
from tasklib.core.geometry import Moment
from tasklib.core.tensors import format_shape
from tasklib.host import host
from tasklib.host.interface import Shot
from tasklib.inputs.files import as_media
from tasklib.inputs.pictures import from_bgr
from tasklib.options import PREDICT_OPTIONS, PredictOptions, check_options
from tasklib.tasks.pipeline import R_co

Streamed = Iterable[Any] | AsyncIterable[Any] | os.PathLike[str]


class Model(Loaded, Generic[R_co]):
    """A task on a model, ready to predict. Close it, or use `async with`, to free its memory."""

    def __init__(self, runner: Runner[R_co]) -> None:
        super().__init__(runner.engine, runner.claim)
        self._runner = runner

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes, by index."""
        return self._runner.pipeline.labels

    async def predict(self, *inputs: Any, **options: Unpack[PredictOptions]) -> R_co:
        """Run the task once.

        Args:
            inputs: An image, a text, audio, or a question and then its passage.
            options: They override those that were given to `load`.

        Raises:
            InputError: An input or an option is not usable. The model still works.
            ModelError: The model is closed, or its outputs are not what its task needs.
            BackendError: The runtime was lost during the call.
            DownloadError: The server of a remote model could not be reached.
        """
        in_rgb, rest = self._colour_order(options)
        return await self._runner.predict(tuple(map(in_rgb, inputs)), self._runner.options(rest))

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
        return await self._runner.predict_many([self._arguments(in_rgb(item)) for item in inputs], rest, on_error)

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
                video file. For a task that takes audio, it is one recording or its chunks, and a result comes for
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
        """Do as `stream` does, and yield each result with the very image that it came from, and its time."""
        return self._follow(inputs, options, on_error, copies=True)

    def close(self) -> None:
        """Free the model. Closing it again does nothing."""
        self._runner.close()

    def __repr__(self) -> str:
        return f"<tasklib.Model {self._engine.name} on {self.backend}>"

    async def _follow(
        self, inputs: Streamed, options: Mapping[str, Any], on_error: OnError, *, copies: bool
    ) -> AsyncGenerator[Frame[Any], None]:
        keeps_going, is_sound = returns_errors(on_error), "sound" in self._runner.input_kinds
        in_rgb, rest = self._colour_order(options)
        stream, place = open_stream(self._runner, rest), 0
        video = await host.frames(await as_media(inputs), copies=copies) if self._takes_a_picture() else None
        async with aclosing(video or _one_by_one(inputs, is_sound=is_sound)) as shots:
            async for item, moment in shots:
                picture = None if is_sound else item
                call = self._arguments(item if video else in_rgb(item))  # A video's frames are not the caller's arrays.
                try:
                    async with aclosing(stream.push(call, moment)) as frames:
                        async for frame in frames:
                            yield replace(frame, picture=picture)
                except InputError as error:
                    if not keeps_going:
                        raise at_place(place, error) from error
                    yield Frame(error, picture, moment.time)
                place += 1
        for frame in await stream.finish():
            yield frame

    def _takes_a_picture(self) -> bool:
        return self._runner.input_kinds == ["picture"]

    def _colour_order(self, given: Mapping[str, Any]) -> tuple[Callable[[object], object], Mapping[str, Any]]:
        """Return what brings an input to RGB, and the options without `bgr`, which no task needs to know of."""
        if "bgr" not in given or not self._takes_a_picture():
            return _as_it_is, given
        is_bgr = check_options({"bgr": given["bgr"]}, ["bgr"], "predict", PREDICT_OPTIONS).get("bgr")
        return from_bgr if is_bgr else _as_it_is, {name: value for name, value in given.items() if name != "bgr"}

    def _arguments(self, item: Any) -> Call:
        takes_several = len(self._runner.input_kinds) > 1
        return tuple(item) if takes_several and isinstance(item, (tuple, list)) else (item,)


def runner_of(model: Model[R_co]) -> Runner[R_co]:
    """The way in for the rest of the package, which users have no need of."""
    return model._runner


def _as_it_is(item: object) -> object:
    return item


async def _one_by_one(inputs: Any, *, is_sound: bool) -> AsyncGenerator[Shot, None]:
    if is_sound:
        from tasklib.inputs.sounds import is_one_sound  # Only a page with a task for sound has this module.

        inputs = [inputs] if is_one_sound(inputs) else inputs
    _check_many(inputs, Iterable, AsyncIterable)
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

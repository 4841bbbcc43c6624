"""Serving the page's requests."""

import asyncio
import gc
import re
import sys
import traceback
from collections.abc import Coroutine
from itertools import count
from typing import Any

import js
from pyodide.ffi import JsProxy, jsnull

from tasklib.api import registry
from tasklib.api.batches import Call
from tasklib.api.index import Index
from tasklib.api.model import Model
from tasklib.api.runner import Runner
from tasklib.api.session import Session, load_session
from tasklib.api.stream import Stream, open_stream
from tasklib.bridge import indexes, tensors, wire
from tasklib.core.content import LazyBytes, named
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import InputError, TasklibError
from tasklib.core.geometry import Moment
from tasklib.core.settings import JSDELIVR, Settings
from tasklib.core.tensors import Array
from tasklib.downloads.load import Files, Load
from tasklib.downloads.sharing import Shared
from tasklib.host.browser.javascript import lazy_bytes, to_js, use_bundled
from tasklib.inputs.files import read_input
from tasklib.runtimes import runtime_module, turns
from tasklib.runtimes.engine import EngineOptions
from tasklib.tasks import pipeline_class


class Bridge:
    """Each public coroutine serves one kind of request."""

    def __init__(self, bundled: str, glue: JsProxy) -> None:
        use_bundled(glue)
        self._bundled, self._shared = bundled, Shared()
        self._running: dict[int, asyncio.Task[None]] = {}
        self._runners: dict[int, Runner[Any]] = {}
        self._sessions: dict[int, Session] = {}
        self._indexes: dict[int, Index] = {}
        self._streams: dict[int, dict[int, Stream[Any]]] = {}
        """By a model's handle, and then by the page's number for it."""
        self._handles = count(1)
        gc.freeze()  # What the imports made stays for good, so the collector need not look at it again.

    def start(self, number: int, kind: str, request: Any, reply: Any) -> None:
        """Answer a request through `reply(json, *arrays)`."""

        async def serve() -> None:
            try:
                await _answer(getattr(self, kind)(request), reply)
            finally:
                self._running.pop(number, None)

        # Each callback, and a start that is not eager, would cost a turn of the browser's event loop.
        task = asyncio.Task(serve(), loop=asyncio.get_event_loop(), eager_start=True)  # type: ignore[call-arg]
        if not task.done():
            self._running[number] = task

    def notice_modules(self) -> None:
        """Let Python find the modules that were just installed, in folders that it may have listed before."""
        sys.path_importer_cache.clear()

    def cancel(self, number: int) -> None:
        if task := self._running.get(number):
            task.cancel()

    async def preload(self, request: Any) -> None:
        options = _load_options(request)
        task = Task(request.task) if request.task else None
        if task:
            pipeline_class(task)
        runtime = Runtime(options["runtime"]) if options.get("runtime") else None
        if runtime and runtime is not Runtime.REMOTE:
            async with Load(self._settings(request), options, self._shared) as load:
                await runtime_module(runtime).prepare(EngineOptions(load, task, options.get("backend")))

    async def load(self, request: Any) -> object:
        task, name = request.task, request.name
        if request.entry:
            [task] = [entry for entry in registry.list_models() if entry.name == request.entry]
        elif name and not registry.built_in(Task(task), name):
            name = request.url
        options, settings, earlier = _load_options(request), self._settings(request), _earlier_files(request)
        with turns.call():
            runner, files = await registry.load_runner(task, name, options, settings, self._shared, earlier)
        return self._register(runner, self._runners, files) | {
            "backend": runner.engine.backend,
            "signature": runner.engine.signature,
            "inputKinds": runner.input_kinds,
            "labels": runner.pipeline.labels,
            "remembersFrames": runner.pipeline.start_stream() is not None,
            "sound": _sound_rules(runner),
        }

    async def cached(self, request: Any) -> object:
        runner = self._runners.get(request.handle)
        return await (runner.claim.is_cached() if runner else self._sessions[request.handle].cached)

    async def predict(self, request: Any) -> object:
        runner = self._runners[request.handle]
        [call] = _calls(request)
        options = runner.options(_predict_options(runner, request))
        try:
            with runner.running(call, is_long=request.isOneOfMany):
                return _with_inputs(runner, await runner.pipeline.predict_for_page(*call, **options), call)
        except InputError as error:  # Unlike that of a bad option, this one may take an input's place.
            return error

    async def predict_batch(self, request: Any) -> object:
        runner, calls = self._runners[request.handle], _calls(request)
        outcomes = await runner.predict_many(calls, _options(request.options), request.onError)
        return [_with_inputs(runner, outcome, call) for outcome, call in zip(outcomes, calls, strict=True)]

    async def push(self, request: Any) -> object:
        runner, streams = self._runners[request.handle], self._streams.setdefault(request.handle, {})
        if request.stream not in streams:
            given = _predict_options(runner, request)
            streams[request.stream] = open_stream(runner, given, is_long=request.isOneOfMany)
        [call], moment = _calls(request), Moment(_none_for_null(request.time), request.follows)
        try:
            return [_with_inputs(runner, frame, call) async for frame in streams[request.stream].push(call, moment)]
        except InputError as error:
            return [{"result": error, "picture": None, "time": moment.time}]

    async def finish(self, request: Any) -> object:
        stream = self._streams.get(request.handle, {}).get(request.stream)
        return await stream.finish() if stream else []

    async def end_stream(self, request: Any) -> None:
        self._streams.get(request.handle, {}).pop(request.stream, None)

    async def read(self, request: Any) -> object:
        """Download an input for the page, by the same rules as any file."""
        return {"file": await read_input(request.url, self._runners[request.handle].timeout)}

    async def sampling(self, request: Any) -> object:
        turns.expect_call()  # The picture follows as soon as the page has this answer.
        runner = self._runners[request.handle]
        tiles = _none_for_null(getattr(request, "tiles", None))
        needs_every_pixel = runner.defaults.get("tiles") if tiles is None else tiles
        return None if needs_every_pixel else runner.pipeline.sampling((request.width, request.height))

    async def open(self, request: Any) -> object:
        options, earlier = _load_options(request), _earlier_files(request)
        session, files = await load_session(options, self._settings(request), self._shared, earlier)
        return self._register(session, self._sessions, files) | {
            "backend": session.backend,
            "signature": session.signature,
        }

    async def run(self, request: Any) -> object:
        session = self._sessions[request.handle]
        datatypes = {spec.name: spec.datatype for spec in session.signature.inputs}
        inputs = {
            name: tensors.from_page(name, data, shape, datatypes.get(name))
            for name, data, shape in request.tensors.to_py()
        }
        outputs = await session.run(inputs)
        return {name: tensors.for_page(array) for name, array in outputs.items()}

    async def open_index(self, request: Any) -> object:
        index = Index(Model(self._runners[request.handle]), None if request.saved is None else request.saved.to_bytes())
        handle = next(self._handles)
        self._indexes[handle] = index
        return {"handle": handle}

    async def use_index(self, request: Any) -> object:
        [argument] = request.arguments.to_py()
        return await indexes.use(self._indexes[request.handle], request.method, argument, _options(request.options))

    async def close(self, request: Any) -> None:
        self._streams.pop(request.handle, None)
        self._indexes.pop(request.handle, None)
        if opened := self._runners.pop(request.handle, None) or self._sessions.pop(request.handle, None):
            opened.close()

    def _settings(self, request: Any) -> Settings:
        """Each request brings what the page had configured when it was made."""
        limit = _none_for_null(getattr(request, "cacheLimit", None))
        return Settings(request.cdn or JSDELIVR, None if request.cdn else self._bundled, limit)

    def _register(self, opened: object, table: dict[int, Any], files: Files) -> dict[str, Any]:
        """The page keeps the files that were read, so that it can load the very same model if Python dies."""
        handle = next(self._handles)
        table[handle] = opened
        return {"handle": handle, "files": files}


def _sound_rules(runner: Runner[Any]) -> dict[str, object] | None:
    """What the page needs to decode a model's sounds."""
    if "sound" not in runner.input_kinds:
        return None
    from tasklib.inputs.sounds import LONGEST_SECONDS

    rate = runner.pipeline.recipe.sound.model_rate
    return {"rate": rate, "longest": LONGEST_SECONDS, "sampleRate": runner.defaults["sample_rate"]}


def _predict_options(runner: Runner[Any], request: Any) -> dict[str, Any]:
    given = _options(request.options)
    if request.isOneOfMany and "on_progress" not in runner.defaults:  # The page counts its own pictures.
        given.pop("on_progress", None)
    return given


def _calls(request: Any) -> list[Call]:
    return [tuple(map(_none_for_null, inputs)) for inputs in request.batch.to_py(depth=2)]


def _with_inputs(runner: Runner[Any], outcome: object, call: Call) -> wire.WithInputs:
    return wire.WithInputs(outcome, dict(zip(runner.pipeline.INPUTS, call, strict=False)))


async def _answer(work: Coroutine[Any, Any, object], reply: Any) -> None:
    try:
        text, arrays = wire.encode(await work)
    except TasklibError as error:
        reply(wire.encode_error(error))
    except Exception as error:
        traceback.print_exc()
        message = f"tasklib failed unexpectedly ({type(error).__name__}: {error}). The console has details."
        reply(wire.encode_error(TasklibError(message)))
    else:
        reply(text, *map(_copy_for_page, arrays))


def _copy_for_page(array: Array | LazyBytes) -> Any:
    return array.origin.slice() if isinstance(array, LazyBytes) else to_js(array.data)


def _load_options(request: Any) -> dict[str, Any]:
    model = _model_bytes(getattr(request.options, "model", None))
    if model is not None:
        request.options.model = None  # Converting the options would copy it into Python.
    options = _options(request.options)
    if model is not None:
        options["model"] = model
    for option, name in request.fileNames.to_py().items():
        options[option] = named(options[option], name)
    return options


def _model_bytes(model: Any) -> LazyBytes | None:
    """Return the `model` option's bytes, or None if it is anything else."""
    if not isinstance(model, JsProxy) or not hasattr(model, "byteLength"):
        return None
    is_view = js.ArrayBuffer.isView(model)
    array = js.Uint8Array.new(model.buffer, model.byteOffset, model.byteLength) if is_view else js.Uint8Array.new(model)
    return lazy_bytes(array)


def _earlier_files(request: Any) -> Files | None:
    if request.files is None:
        return None
    return {url: lazy_bytes(array) for url, array in request.files.to_py(depth=1).items()}


def _options(options: JsProxy) -> dict[str, Any]:
    """Return the page's options in Python's spelling."""
    given = options.to_py()
    for name in given:
        if "_" in name.strip("_"):
            raise InputError(f"{name} is Python's spelling. In JavaScript, write `{name}`.")
    if report := given.get("onProgress"):
        given["onProgress"] = lambda progress: report(to_js(vars(progress)))
    return {_snake_case(name): _none_for_null(value) for name, value in given.items()}


def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def _none_for_null(value: Any) -> Any:
    if isinstance(value, list):
        return [None if item is jsnull else item for item in value]
    return None if value is jsnull else value

"""What the browser runtimes share: choosing a build, loading its packages, and driving its JavaScript."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import js
import numpy as np

from tasklib.concurrency import together
from tasklib.enums import Runtime
from tasklib.errors import BackendError, ModelError, listed
from tasklib.host import browser, files
from tasklib.host.javascript import import_glue, to_js, translating
from tasklib.runtimes.engine import Engine, EngineOptions, thread_count
from tasklib.runtimes.packages import BUILDS, Build, candidates
from tasklib.tensors import DTYPES, Array, Signature

_LACKING = {
    "webgl": "this browser offers no WebGL 2",
    "webgpu": "this browser offers no WebGPU adapter",
}

_drivers: dict[tuple[str, ...], asyncio.Future[Any]] = {}


@dataclass(frozen=True)
class Driver:
    """A started runtime: the JavaScript object that driver.js describes."""

    runtime: Runtime
    backend: str
    js: Any
    threads: int

    async def open(self, data: bytes, **settings: object) -> Any:
        with translating(ModelError, f"{self.runtime} cannot load it: "):
            return await self.js.open(to_js(data), to_js(settings | {"threads": self.threads}))


async def start(runtime: Runtime, glue: str, options: EngineOptions, *, without: str | None = None) -> Driver:
    """Start a runtime on its backend, once. `without` names a package that this model does not need."""
    build = await _choose_build(runtime, options)
    groups = [[url for url in group if not (without and without in url)] for group in build.urls(options.version)]
    threads = thread_count(options, js.navigator.hardwareConcurrency) if "threads" in build.needs else 1
    urls = [files.locate(url) for group in groups for url in group]
    # Only running the groups has an order, so all of them download at once.
    contents = await together(*(browser.download_to_js(url, options.on_progress, keep=True) for url in urls))
    key = (build.backend, *urls)
    if key not in _drivers:
        module = await import_glue(f"runtimes/{glue}")
        packages = to_js([{"url": url, "bytes": data} for url, data in zip(urls, contents, strict=True)])
        if key not in _drivers:
            _drivers[key] = asyncio.ensure_future(module.start(packages, build.backend, threads))
    try:
        with translating(BackendError):
            return Driver(runtime, build.backend, await asyncio.shield(_drivers[key]), threads)
    except BackendError as error:
        _drivers.pop(key, None)
        raise await _unavailable(runtime, build.backend, str(error), options) from error


async def _choose_build(runtime: Runtime, options: EngineOptions) -> Build:
    reason = "it has no such backend"
    for build in candidates(runtime, options.backend, options.task):
        if (lacking := await _lacking(build)) is None:
            return build
        reason = _LACKING.get(lacking, f"this browser lacks {lacking}")
    raise await _unavailable(runtime, options.backend, reason, options)


async def _lacking(build: Build) -> str | None:
    features = await import_glue("host/features.js")
    for need in build.needs:
        if not await features.has(need):
            return need
    return None


async def _unavailable(runtime: Runtime, backend: str | None, reason: str, options: EngineOptions) -> BackendError:
    others = dict.fromkeys(build.backend for build in BUILDS[runtime] if build.backend != backend)
    working = [
        other
        for other in others
        if None in [await _lacking(build) for build in candidates(runtime, other, options.task)]
    ]
    return BackendError(
        f"{runtime} cannot run on {repr(backend) if backend else 'any backend'}: {reason.rstrip('.')}. "
        f"What works here: {listed(working) if working else 'another runtime'}."
    )


class BrowserEngine(Engine):
    """A model that a driver has opened."""

    def __init__(self, name: str, driver: Driver, model: Any, signature: Signature) -> None:
        super().__init__(name, driver.backend, signature)
        self._model = model

    async def _run(self, inputs: Sequence[Array]) -> Sequence[Array]:
        with translating(ModelError, "it failed to run: "):
            # Pyodide keeps a call's arguments alive until the promise that it returns has settled.
            outputs = await self._model.run(*(part for array in inputs for part in _lend(array)))
            return [_take(output) for output in outputs]

    def _release(self) -> None:
        self._model.close()


def _lend(array: Array) -> tuple[str, object]:
    """Its shape and values. JavaScript reads numbers straight from Python's memory."""
    flat = array.ravel()
    values = to_js([text.decode() for text in flat]) if flat.dtype == object else flat.view(np.uint8)
    return str(list(array.shape)), values


def _take(output: Any) -> Array:
    """Copy an output into numpy and free it."""
    try:
        array = np.empty(tuple(output.shape), DTYPES[output.datatype])
        data = output.read()
        if array.dtype == object:
            array.reshape(-1)[:] = [item.encode() for item in data]
        elif array.size:
            data.assign_to(array.reshape(-1).view(np.uint8))
        return array
    finally:
        output.release()

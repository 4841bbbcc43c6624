"""What the browser runtimes share: choosing a build, loading its packages, and starting its driver."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import js

from tasklib.core.concurrency import shielded, together
from tasklib.core.content import Content
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import BackendError, ModelError, listed
from tasklib.downloads.load import Load, locate
from tasklib.host.browser.javascript import called_back, import_glue, to_array, to_js, translating
from tasklib.host.browser.network import has_own_script
from tasklib.runtimes.engine import CLOSED, EngineOptions, thread_count
from tasklib.runtimes.packages import BUILDS, Build, NpmFile, candidates

_REASON_BY_FEATURE = {
    "webgl": "this browser offers no WebGL 2",
    "webgpu": "this browser offers no WebGPU adapter",
}


@dataclass(frozen=True)
class Driver:
    """A runtime that has started on one backend."""

    runtime: Runtime
    backend: str
    js: Any
    """The object that `driverForPython` makes in driver.js."""
    threads: int
    restart: Callable[[], Awaitable["Driver"]]
    """Starts the runtime afresh after it has been lost."""

    async def open(self, pieces: Sequence[Content], **settings: object) -> "OpenModel":
        """Load a model from the pieces of its file. The settings go to `open` in the runtime's own driver.js."""
        opened = OpenModel(self, pieces, settings | {"threads": self.threads})
        await opened.ensure_loaded()
        return opened


class OpenModel:
    """A model in a driver. It keeps its file, in order to load again after an abort or the loss of a GPU."""

    def __init__(self, driver: Driver, pieces: Sequence[Content], settings: Mapping[str, object]) -> None:
        self._driver = driver
        self._pieces = pieces
        self._settings = settings
        self._turn = asyncio.Lock()
        self._closed = False
        self._js: Any = None

    async def ensure_loaded(self) -> Any:
        """Return the model's JavaScript object. It is loaded first if this is the first call or its engine is lost."""
        async with self._turn:
            if not self._closed and (self._js is None or self._js.isLost()):
                if self._driver.js.isLost():
                    self._driver = await self._driver.restart()
                with translating(ModelError, f"{self._driver.runtime} cannot load it: "):
                    pieces = to_js([to_array(piece) for piece in self._pieces])
                    begin = partial(self._driver.js.open, pieces, to_js(self._settings))
                    self._js = await called_back(begin, discard=lambda model: model.close())
            if self._closed:
                self.close()  # It may have been closed while it loaded.
                raise ModelError(CLOSED)
            return self._js

    def close(self) -> None:
        if self._js:
            self._js.close()
        self._closed = True
        self._js = None
        self._pieces = ()
        self._settings = {}


async def start(runtime: Runtime, glue: str, options: EngineOptions) -> Driver:
    """Start a runtime on its backend, unless it is running already. `glue` is its driver's path under runtimes/."""
    build = await _choose_build(runtime, options.backend, options.task)
    if isinstance(build, str):
        raise await _unavailable(runtime, options.backend, options.task, build)
    threads = thread_count(options, js.navigator.hardwareConcurrency) if "threads" in build.needs else 1
    module = await import_glue(f"runtimes/{glue}")
    starting = await import_glue("runtimes/browser/starting.js")
    later = Load(options.load.settings, shared=options.load.shared)
    restart = partial(start, runtime, glue, replace(options, backend=build.backend, load=later))
    urls = [_url_of(file, options) for file in build.files]
    if started := await shielded(starting.startedEarly(to_js(urls), build.backend)):
        return Driver(runtime, build.backend, started, threads, restart)
    # The scripts must run in order, but they can download together.
    packages = await together(*(fetch_package(file, options) for file in build.files))
    try:
        with translating(BackendError):
            started = await shielded(starting.startOnce(module, to_js(packages), build.backend, threads))
    except BackendError as error:
        raise await _unavailable(runtime, build.backend, options.task, str(error)) from error
    return Driver(runtime, build.backend, started, threads, restart)


async def fetch_package(file: NpmFile, options: EngineOptions) -> dict[str, Any]:
    """Return a file as a `Package` of packages.js. Its bytes stay in JavaScript."""
    url = _url_of(file, options)
    if has_own_script(url):
        return {"url": url, "timeout": options.load.timeout}
    return {"url": url, "bytes": to_array(await options.load.read_package(url))}


def _url_of(file: NpmFile, options: EngineOptions) -> str:
    return locate(file.url(options.load.settings, options.version))


async def _choose_build(runtime: Runtime, backend: str | None, task: Task | None) -> Build | str:
    """Return the first build that this browser can run, or the reason why there is none."""
    features, reason = await import_glue("host/browser/features.js"), "it has no such backend"
    for build in candidates(runtime, backend, task):
        for need in build.needs:
            if not await features.has(need):
                reason = _REASON_BY_FEATURE.get(need, f"this browser lacks {need}")
                break
        else:
            return build
    return reason


async def _unavailable(runtime: Runtime, backend: str | None, task: Task | None, reason: str) -> BackendError:
    others = dict.fromkeys(build.backend for build in BUILDS[runtime] if build.backend != backend)
    working = [other for other in others if isinstance(await _choose_build(runtime, other, task), Build)]
    asked = repr(backend) if backend else "any backend"
    alternatives = listed(working) if working else "another runtime"
    return BackendError(f"{runtime} cannot run on {asked}: {reason.rstrip('.')}. What works here: {alternatives}.")

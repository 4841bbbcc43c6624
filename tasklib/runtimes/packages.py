"""The package resolver: which files of which npm packages a runtime and backend need, and where they are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import BackendError, InputError, listed
from tasklib.core.settings import Settings, current_settings


@dataclass(frozen=True)
class NpmFile:
    """One file of an npm package. The path is always given, since for a bare package a CDN may generate a file."""

    package: str
    version: str
    path: str
    span: tuple[int, int] | None = None
    """Where a model starts and ends, in a file that packs several."""

    def __str__(self) -> str:
        return f"{self.package}@{self.version}/{self.path}"

    def url(self, settings: Settings, version: str | None = None) -> str:
        """Return its address in the pinned release, or in another `version`."""
        if version in (None, self.version):
            return (settings.bundled or settings.cdn) + str(self)
        if not re.fullmatch(r"\d+\.\d+\.\d+(-[\w.]+)?", str(version)):
            raise InputError(f'`version` must be an exact release such as "3.6.0", not {version!r}.')
        major = int(str(version).partition(".")[0])
        if self.package.endswith("backend-webgpu") and major < 4:
            raise BackendError(f"TFJS {version} has no backend 'webgpu'. Choose cpu, webgl or wasm.")
        return settings.cdn + str(replace(self, version=version))


@dataclass(frozen=True)
class Build:
    """One way to run a backend. The first whose needs the browser meets is used."""

    backend: str
    groups: tuple[tuple[NpmFile, ...], ...]
    """Its scripts, in the order in which they are run. Those of one group do not depend on each other."""
    binary: NpmFile | None = None
    """The WebAssembly that its scripts run."""
    needs: tuple[str, ...] = ()
    """The features that the browser must have, as host/browser/features.js names them."""
    automatic: bool = True
    """Whether it may be taken when no backend is asked for."""
    serves: tuple[Task, ...] = ()
    """The tasks that it can run. If there are none, it runs all."""

    @property
    def files(self) -> list[NpmFile]:
        """List the files that every model needs. TFJS's loader is left out, since it depends on the kind of model."""
        scripts = [file for group in self.groups for file in group if file != TFJS_CONVERTER]
        return [*scripts, self.binary] if self.binary else scripts


def _litert(backend: str, flavour: str, *, needs: tuple[str, ...] = ()) -> Build:
    file = partial(NpmFile, "@litertjs/core", "2.5.3")
    stem = f"wasm/litert_wasm{flavour}_internal"
    scripts = (file("dist/index.js"), file(f"{stem}.js"))
    return Build(backend, (scripts,), file(f"{stem}.wasm"), needs, automatic=backend == "wasm")


def _tfjs_file(name: str, path: str | None = None) -> NpmFile:
    return NpmFile(f"@tensorflow/tfjs-{name}", "4.22.0", path or f"dist/tf-{name}.min.js")


def _tfjs(backend: str, *, needs: tuple[str, ...] = (), automatic: bool = False) -> Build:
    plugins = [_tfjs_file(f"backend-{backend}")]
    if backend == "webgl":  # It hands some small operations to the CPU backend.
        plugins.insert(0, _tfjs_file("backend-cpu"))
    binary = _tfjs_file("backend-wasm", "dist/tfjs-backend-wasm-simd.wasm") if backend == "wasm" else None
    groups = ((_tfjs_file("core"),), (TFJS_CONVERTER, *plugins))
    return Build(backend, groups, binary, needs, automatic)


def _onnx(backend: str, flavour: str, *, needs: tuple[str, ...] = ()) -> Build:
    file = partial(NpmFile, "onnxruntime-web", "1.31.1")
    stem = f"dist/ort-wasm-simd-threaded{flavour}"
    scripts = (file(f"dist/ort.{backend}.min.mjs"), file(f"{stem}.mjs"))
    return Build(backend, (scripts,), file(f"{stem}.wasm"), needs, automatic=backend == "wasm")


def _mediapipe(kind: str, *, serves: tuple[Task, ...], needs: tuple[str, ...] = ()) -> Build:
    # Later releases post usage metrics to Google, with no way to turn that off.
    file = partial(NpmFile, f"@mediapipe/tasks-{kind}", "0.10.35")
    stem = f"wasm/{kind}_wasm_module_internal"
    scripts = (file(f"{kind}_bundle.mjs"), file(f"{stem}.js"))
    return Build("wasm", (scripts,), file(f"{stem}.wasm"), needs, serves=serves)


TFJS_CONVERTER = _tfjs_file("converter")
TFJS_LAYERS = _tfjs_file("layers")

BUILDS: dict[Runtime, tuple[Build, ...]] = {
    Runtime.TFLITE: (
        _litert("wasm", "_threaded", needs=("relaxedSimd", "threads")),
        _litert("wasm", "", needs=("relaxedSimd",)),
        _litert("wasm", "_compat"),
        # Only with JSPI can the CPU take the operators that the GPU lacks.
        _litert("webgpu", "_jspi", needs=("webgpu", "relaxedSimd", "jspi")),
        _litert("webgpu", "_compat", needs=("webgpu",)),
    ),
    Runtime.TFJS: (
        _tfjs("webgl", needs=("hardwareWebgl",), automatic=True),
        _tfjs("wasm", automatic=True),
        _tfjs("webgl", needs=("webgl",)),
        _tfjs("webgpu", needs=("webgpu",)),
        _tfjs("cpu"),
    ),
    Runtime.ONNX: (
        _onnx("wasm", "", needs=("threads",)),
        _onnx("wasm", ""),
        _onnx("webgpu", ".asyncify", needs=("webgpu",)),
    ),
    Runtime.MEDIA_PIPE: (
        # Its vision tasks read pictures through WebGL, even when the network runs on the CPU.
        _mediapipe(
            "vision",
            serves=(Task.IMAGE_CLASSIFICATION, Task.OBJECT_DETECTION, Task.IMAGE_SEGMENTATION),
            needs=("webgl",),
        ),
        _mediapipe("text", serves=(Task.NL_CLASSIFICATION, Task.SENTIMENT_DETECTION)),
    ),
}


def runtime_scripts() -> set[str]:
    """Return the name of every script that some build runs."""
    builds = [build for builds in BUILDS.values() for build in builds]
    return {str(TFJS_LAYERS), *(str(file) for build in builds for group in build.groups for file in group)}


def candidates(runtime: Runtime, backend: str | None, task: Task | None = None) -> Sequence[Build]:
    """List the builds for a backend and a task, best first. With no backend, list the automatic ones."""
    builds = [build for build in BUILDS[runtime] if not build.serves or task is None or task in build.serves]
    if backend is None:
        return [build for build in builds if build.automatic]
    return [build for build in builds if build.backend == backend]


def dependency_packages(
    runtime: Runtime | str, backend: str | None = None, version: str | None = None
) -> list[list[str]]:
    """List the URLs of the scripts that a runtime loads in a browser. Their .wasm files lie beside them.

    The list is for a current browser on a page that is not cross-origin isolated. `configure(cdn=...)` changes
    the host.

    Args:
        runtime: A runtime or its name, such as "TFLite".
        backend: One of its backends, such as "webgpu". The default is its usual one.
        version: An exact release, such as "3.6.0". The default is the pinned one.

    Returns:
        Groups of URLs, in the order in which they are run. The scripts of one group do not depend on each other.
        The list is empty for Remote, which loads no script.

    Raises:
        InputError: The runtime is unknown, or `version` is not an exact release.
        BackendError: The runtime, or that release of it, has no such backend.
    """
    runtime = Runtime(runtime)
    if runtime not in BUILDS:
        return []
    settings = current_settings()
    return [[file.url(settings, version) for file in group] for group in usual_build(runtime, backend).groups]


def usual_build(runtime: Runtime, backend: str | None) -> Build:
    """Return the build for a current browser, on a page that is not cross-origin isolated."""
    for build in candidates(runtime, backend):
        if "threads" not in build.needs and "hardwareWebgl" not in build.needs:
            return build
    backends = dict.fromkeys(build.backend for build in BUILDS[runtime])
    raise BackendError(f"{runtime} has no backend {backend!r}. Choose {listed(backends, 'or')}.")

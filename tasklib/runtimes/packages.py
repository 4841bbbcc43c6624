"""The package resolver: which files of which npm packages a runtime and backend need, and where they are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tasklib.enums import Runtime
from tasklib.errors import BackendError, InputError, listed
from tasklib.settings import settings


@dataclass(frozen=True)
class NpmFile:
    """An exact file, because for a bare package URL a CDN may generate bytes of its own."""

    package: str
    version: str
    path: str

    def __str__(self) -> str:
        return f"{self.package}@{self.version}/{self.path}"

    def url(self, version: str | None = None) -> str:
        if version in (None, self.version):
            return settings.pinned_base + str(self)
        return settings.base + str(replace(self, version=version))


@dataclass(frozen=True)
class Build:
    """One way to run a backend. The first whose needs the browser meets is used."""

    backend: str
    groups: tuple[tuple[NpmFile, ...], ...]
    """In the order in which they are run; those of one group do not depend on each other."""
    needs: tuple[str, ...] = ()
    """Features, as host/features.js names them."""
    automatic: bool = True
    """Whether it may be taken when no backend is asked for."""
    serves: tuple[str, ...] = ()
    """The tasks that it is for, if not all."""

    def urls(self, version: str | None = None) -> list[list[str]]:
        if version is not None and not re.fullmatch(r"\d+\.\d+\.\d+(-[\w.]+)?", str(version)):
            raise InputError(f'`version` must be an exact release such as "3.6.0", not {version!r}.')
        return [[file.url(version) for file in group] for group in self.groups]


def _litert(backend: str, flavour: str, *needs: str) -> Build:
    paths = (
        "dist/index.js",
        f"wasm/litert_wasm{flavour}_internal.js",
        f"wasm/litert_wasm{flavour}_internal.wasm",
    )
    files = tuple(NpmFile("@litertjs/core", "2.5.3", path) for path in paths)
    return Build(backend, (files,), needs, automatic=backend == "wasm")


BUILDS: dict[Runtime, tuple[Build, ...]] = {
    Runtime.TFLITE: (
        _litert("wasm", "_threaded", "relaxedSimd", "threads"),
        _litert("wasm", "", "relaxedSimd"),
        _litert("wasm", "_compat"),
    ),
}


def candidates(runtime: Runtime, backend: str | None, task: str | None = None) -> Sequence[Build]:
    """The builds that could serve, best first."""
    builds = [build for build in BUILDS[runtime] if not build.serves or task is None or task in build.serves]
    return [build for build in builds if (build.automatic if backend is None else build.backend == backend)]


def dependency_packages(
    runtime: Runtime | str, backend: str | None = None, version: str | None = None
) -> list[list[str]]:
    """The URLs that a runtime and backend load, as ordered groups.

    These are for a current browser on a page that is not cross-origin isolated. `version` picks
    another release than the pinned one, and `configure(cdn=...)` another host.
    """
    runtime = Runtime(runtime)
    if runtime not in BUILDS:
        return []
    for build in candidates(runtime, backend):
        if not {"threads", "hardwareWebgl"} & set(build.needs):
            return build.urls(version)
    backends = dict.fromkeys(build.backend for build in BUILDS[runtime])
    raise BackendError(f"{runtime} has no backend {backend!r}. Choose {listed(backends, 'or')}.")

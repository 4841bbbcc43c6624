"""What the JavaScript knows of models and packages, taken from the Python registry."""

import hashlib
from collections.abc import Collection, Mapping
from typing import Any

import tasklib
from tasklib import Entry, Runtime, Task
from tasklib.api.registry import spellings_of
from tasklib.catalog.entry import Variant
from tasklib.core.hub_names import OUR_TASK_NAMES
from tasklib.core.locations import within
from tasklib.core.settings import JSDELIVR, Settings
from tasklib.downloads.pins import pins
from tasklib.interpreter import packs, tools
from tasklib.interpreter.folder import SCRIPTS, wasm_address
from tasklib.loading import hub
from tasklib.loading.sources import SUFFIXES, Source
from tasklib.results.base import described_shapes
from tasklib.results.marks import camel_case, described_fields
from tasklib.runtimes.engine import USUAL_THREADS
from tasklib.runtimes.packages import BUILDS, Build, NpmFile, usual_build
from tasklib.tasks import pipeline_class, result_type


def manifest(
    moved: Mapping[str, str],
    hashes: Mapping[str, str],
    scripts: Mapping[str, str],
    *,
    cdn: bool,
    left_out: Collection[str] = (),
) -> dict[str, Any]:
    """Return a part for each module that imports one.

    Args:
        moved: The path in the folder for each URL of a vendored model.
        hashes: Those of the files that a page may fetch.
        scripts: The path of each adapted script, by that of its original.
        cdn: Whether Pyodide's wasm and the npm files stay on their CDN.
        left_out: The paths of the npm files that stay there all the same.
    """
    base = JSDELIVR if cdn else "npm/"
    entries = tasklib.list_models()
    build = _build_id()
    return {
        "python": {
            "build": build,
            "interpreter": [*SCRIPTS, wasm_address(cdn=cdn)],
            "scripts": scripts,
            "snapshot": packs.SNAPSHOT,
            "numpy": packs.NUMPY,
            "modules": packs.MODULES,
            "lock": tools.empty_lock(),
            "packages": base,
            "published": {"npm/": JSDELIVR, "pyodide/": f"{JSDELIVR}{tools.PYODIDE}/"},
            "moved": moved,
            "leftOut": sorted(left_out),
            "hashes": hashes,
            "pins": pins(),
        },
        "api": {
            "build": build,
            "version": tasklib.__version__,
            "jsdelivr": JSDELIVR,
            "base": base,
            "Runtime": {name: runtime.value for name, runtime in Runtime.__members__.items()},
            "ourTaskNames": OUR_TASK_NAMES,
            "drawings": [_drawing(result) for result in dict.fromkeys(map(result_type, Task)) if result._SHAPES],
            "entries": _described(entries),
            "packages": {runtime: _packages(runtime) for runtime in BUILDS},
        },
        "prefetch": {
            "rows": [_row(entry) for entry in entries],
            "builds": {runtime: [_build(build) for build in builds] for runtime, builds in BUILDS.items()},
            "suffixes": SUFFIXES,
            "usualThreads": USUAL_THREADS,
            "packs": {task: packs.packs_of(task) for task in Task},
        },
    }


def _build_id() -> str:
    """Name this version of the source, so that a page can tell when its worker has come from another."""
    sources = [
        *sorted(tools.WEB.rglob("*.js")),
        *sorted(tools.PACKAGE.rglob("*.js")),
        *sorted(tools.PACKAGE.rglob("*.py")),
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in dict.fromkeys(sources))).hexdigest()[:8]


def _described(entries: list[Entry[Any]]) -> dict[str, dict[str, dict[str, str]]]:
    """Return each description, by the task, the model and the runtime. Every page downloads this, so it is brief."""
    tree: dict[str, dict[str, dict[str, str]]] = {}
    for entry in entries:
        task, model, runtime = entry.name.split(".")
        tree.setdefault(task, {}).setdefault(model, {})[runtime] = entry.description
    return tree


def _drawing(result: Any) -> dict[str, Any]:
    return {"fields": [field.key for field in described_fields(result)], "shapes": described_shapes(result)}


def _packages(runtime: Runtime) -> dict[str, list[list[str]]]:
    return {
        backend: [list(map(str, group)) for group in usual_build(runtime, backend or None).groups]
        for backend in ("", *(build.backend for build in BUILDS[runtime]))
    }


def _row(entry: Entry[Any]) -> dict[str, Any]:
    variants = [
        {
            "choice": {camel_case(name): value for name, value in variant.choice.items()},
            "files": _files(entry, variant),
        }
        for variant in entry._variants
    ]
    return {"task": entry.task, "runtime": entry.runtime, "names": spellings_of(entry), "variants": variants}


def _files(entry: Entry[Any], variant: Variant) -> list[dict[str, object]]:
    """List the files that a variant's load reads from its first mirror, starting with its network."""
    first = variant.mirrors[0]
    listed: list[dict[str, object]] = (
        [] if entry._is_built else [{**_network_file(first)}]
    )  # A checkpoint is never held whole.
    if isinstance(first, Source) and first.file:
        [*_, input_kind] = pipeline_class(entry.task).INPUTS.values()
        for name in hub.USUAL_FILES[input_kind]:
            listed.append({"file": within(first.address(Settings()), name), "optional": True})
    for part in map(_network_file, variant.parts.values()):
        if part not in listed:
            listed.append({**part})
    for option, value in variant.options.items():
        listed.append({"file": value if isinstance(value, str) else str(value.file), "option": option})
    return listed


def _network_file(first: Source | NpmFile) -> dict[str, str]:
    if isinstance(first, NpmFile):
        return {"file": str(first)}
    address = first.address(Settings())  # A page knows nothing of this machine's HF_ENDPOINT.
    url = within(address, first.file) if first.file else address
    return {"file": url} | ({"sha256": first.sha256} if first.sha256 else {})


def _build(build: Build) -> dict[str, Any]:
    return {
        "backend": build.backend,
        "automatic": build.automatic,
        "needs": build.needs,
        "serves": build.serves,
        "files": [str(file) for file in build.files],
    }

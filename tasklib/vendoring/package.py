"""Makes the folder an npm package. It has an entry for each runtime, so that an app brings only what it uses."""

import json
import posixpath
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import tasklib
from tasklib.core.enums import Runtime
from tasklib.interpreter.folder import wasm_address
from tasklib.interpreter.tools import WEB
from tasklib.runtimes.packages import BUILDS
from tasklib.vendoring.selection import named_npm_files, runtime_files

CORE = "bundler-core.mjs"
"""What all entries share. Each tells it the addresses of its files."""
_IMPORTED = ("python.mjs", "sound.mjs")
"""The modules that the page imports when it first needs them."""


def write_package(
    folder: Path,
    fetched: Collection[str],
    scripts: Mapping[str, str],
    left_out: Collection[str],
    exported: Sequence[str],
) -> None:
    """Write package.json and the entries.

    Args:
        folder: It has all its other files.
        fetched: Those that the script may fetch.
        scripts: Those that it imports, each by the path of the original from which it was adapted.
        left_out: Those that stay on their CDN.
        exported: The names that each entry exports.
    """
    # An app needs no original beside an adapted script.
    copies = {name: _untouched_by_bundlers(folder, name) for name in fetched if name not in scripts}
    copies |= {**scripts, **{name: name for name in _IMPORTED}}
    exports: dict[str, object] = {}
    for subpath, names in _entries([*copies, *left_out]).items():
        script = "bundler.mjs" if subpath == "." else f"bundler-{subpath[2:].replace('/', '-')}.mjs"
        (folder / script).write_text(_entry({name: copies[name] for name in names if name in copies}, exported))
        exports[subpath] = {"types": "./tasklib.d.mts", "default": f"./{script}"}
    shutil.copyfile(WEB / "esbuild.js", folder / "esbuild.mjs")
    (folder / "esbuild.d.mts").write_text('export default function tasklib(): import("esbuild").Plugin;\n')
    exports["./esbuild"] = "./esbuild.mjs"
    package = {"name": "tasklib", "version": tasklib.__version__, "license": "Apache-2.0", "type": "module"}
    package["description"] = "Ready-made ML tasks in three lines, in a page or a web worker."
    described = package | {"types": "tasklib.d.ts", "jsdelivr": "tasklib.js", "exports": exports | {"./*": "./*"}}
    (folder / "package.json").write_text(json.dumps(described, indent=2))


def _entries(files: Collection[str]) -> dict[str, Iterable[str]]:
    """Return the files that each entry brings, by its subpath."""
    interpreter = [wasm_address(cdn=False)]
    own = [name for name in files if name not in interpreter and not name.startswith("npm/")]
    # The landmark models are larger than all the others together, so an app that wants them in its build says so.
    landmarks = _built_in_models(Runtime.TFLITE, files, of_several_parts=True)
    entries: dict[str, Iterable[str]] = {".": [name for name in files if name not in landmarks], "./cdn": own}
    for runtime, builds in BUILDS.items():
        automatic = {build.backend for build in builds if build.automatic}
        for backend in (None, *sorted({build.backend for build in builds} - automatic)):
            packages = [f"npm/{name}" for name in runtime_files(runtime, backend, task=None)]
            subpath = f"./{runtime.lower()}/{backend}" if backend else f"./{runtime.lower()}"
            if set(packages).issubset(files):
                entries[subpath] = [*own, *interpreter, *packages, *_built_in_models(runtime, files)]
    if landmarks:
        entries["./landmarks"] = [*entries.get("./tflite", own), *landmarks]
    return entries


def _built_in_models(runtime: Runtime, files: Collection[str], *, of_several_parts: bool = False) -> list[str]:
    """Return those of the files that belong to a runtime's models from npm."""
    variants = [variant for entry in tasklib.list_models(runtime=runtime) for variant in entry._variants]
    variants = [variant for variant in variants if bool(variant.parts) == of_several_parts]
    folders = {posixpath.dirname(f"npm/{name}") for variant in variants for name in named_npm_files(variant)}
    return [name for name in files if posixpath.dirname(name) in folders]


def _entry(copies: dict[str, str], exported: Sequence[str]) -> str:
    # Bundlers ship only the files whose addresses they can read in the source.
    lines = [
        f'import {{ addFiles }} from "./{CORE}";',
        f'export {{ {", ".join(exported)} }} from "./{CORE}";',
        "addFiles(() => ({",
        *(
            f"  {json.dumps(name)}: new URL({json.dumps(f'./{copy}')}, import.meta.url),"
            for name, copy in copies.items()
        ),
        "}));",
    ]
    return "\n".join(lines) + "\n"


def _untouched_by_bundlers(folder: Path, name: str) -> str:
    """A development server rewrites whatever is named like a script, which fails its hash. So a script gets a copy."""
    if not name.endswith((".js", ".mjs")):
        return name
    shutil.copyfile(folder / name, folder / f"{name}.bin")
    return f"{name}.bin"

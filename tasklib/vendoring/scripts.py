"""The folder's JavaScript: the script tag, the module, Python's loader, their types, and package.json."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tasklib
from tasklib.vendoring.tools import PACKAGE, WEB, esbuild
from tasklib.vendoring.typings import typings

_FUNCTIONS = (
    "version",
    "Task",
    "Runtime",
    "load",
    "preload",
    "openSession",
    "draw",
    "configure",
    "listModels",
    "dependencyPackages",
    "listCache",
    "clearCache",
    "getAllModelLoaders",
    "getModelLoadersByRuntime",
)
"""What the module exports beside the index and the errors."""


def write_scripts(folder: Path, manifest: Mapping[str, Any], *, playground: bool) -> None:
    # Bundlers ship only the files whose addresses they can read in the source.
    copies = {name: _untouched_by_bundlers(folder, name) for name in manifest["python"]["hashes"]}
    assets = ",".join(
        f"{json.dumps(name)}: new URL({json.dumps(f'./{copy}')}, import.meta.url).href"
        for name, copy in {"python.mjs": "python.mjs", **copies}.items()
    )
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        shutil.copytree(WEB, work / "web")
        for room in ("host", "runtimes"):
            shutil.copytree(PACKAGE / room, work / "tasklib" / room)
        for name, part in manifest.items():
            (work / f"{name}.json").write_text(json.dumps(part))
        (work / "package.json").write_text(json.dumps({"imports": {"#manifest/*": "./*.json"}}))
        (work / "tasklib.js").write_text(_module(""))
        (work / "bundler.js").write_text(_module(f"{{{assets}}}"))
        flags = ("--bundle", "--minify", "--target=es2022", f"--outdir={folder}")
        modules = (f"python={work}/web/worker/python.js", f"tasklib={work}/tasklib.js", f"bundler={work}/bundler.js")
        esbuild(*modules, *flags, "--format=esm", "--out-extension:.js=.mjs")
        esbuild(f"tasklib={work}/web/page/script-tag.js", *flags, "--format=iife")
    for name in ("tasklib.d.ts", "tasklib.d.mts"):  # TypeScript looks for the types of a .mjs file under .d.mts.
        (folder / name).write_text(typings(), "utf-8")
    package = {"name": "tasklib", "version": tasklib.__version__, "license": "Apache-2.0", "type": "module"}
    exports = {".": {"types": "./tasklib.d.mts", "default": "./bundler.mjs"}, "./*": "./*"}
    (folder / "package.json").write_text(json.dumps(package | {"types": "tasklib.d.ts", "exports": exports}, indent=2))
    if playground:
        shutil.copytree(WEB / "playground", folder / "playground", ignore=shutil.ignore_patterns("index.html"))
        shutil.copyfile(WEB / "playground/index.html", folder / "index.html")


def _untouched_by_bundlers(folder: Path, name: str) -> str:
    """A development server rewrites whatever is named like a script, which fails its hash. So a script gets a copy."""
    if not name.endswith((".js", ".mjs")):
        return name
    shutil.copyfile(folder / name, folder / f"{name}.bin")
    return f"{name}.bin"


def _module(assets: str) -> str:
    tasks = dict.fromkeys(entry.name.split(".")[0] for entry in tasklib.list_models())
    errors = [name for name in tasklib.__all__ if name.endswith("Error")]
    return (
        'import { createApi } from "./web/page/api.js";\n'
        f"const tasklib = createApi(import.meta.url, {assets});\n"
        f"export const {{ {', '.join([*tasks, *errors, *_FUNCTIONS])} }} = tasklib;\n"
        "export { tasklib as default, tasklib as tfTask };\n"
    )

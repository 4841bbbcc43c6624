"""The folder's JavaScript: the script tag, the module, Python's loader, and their types."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tasklib
from tasklib.interpreter.made import made_once
from tasklib.interpreter.tools import PACKAGE, TERSER, WEB, esbuild, terser
from tasklib.vendoring.package import CORE, write_package
from tasklib.vendoring.playground import write_playground
from tasklib.vendoring.typings import typings

_FUNCTIONS = (
    "version",
    "Task",
    "Runtime",
    "Index",
    "load",
    "point",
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

_PLAIN = 'const home = () => ({ here: new URL(".", import.meta.url).href });'
_BUNDLED = 'import { home } from "./web/page/bundled.js"; export { addFiles } from "./web/page/bundled.js";'


def write_scripts(folder: Path, manifest: Mapping[str, Any], *, playground: bool) -> None:
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        shutil.copytree(WEB, work / "web")
        for room in ("host", "interpreter", "runtimes"):
            shutil.copytree(PACKAGE / room, work / "tasklib" / room)
        for name, part in manifest.items():
            (work / f"{name}.json").write_text(json.dumps(part))
        (work / "package.json").write_text(json.dumps({"imports": {"#manifest/*": "./*.json"}}))
        (work / "tasklib.js").write_text(_module(_PLAIN))
        (work / "bundler.js").write_text(_module(_BUNDLED))
        flags = ("--bundle", "--target=es2022", f"--outdir={folder}")
        as_modules = ("--format=esm", "--out-extension:.js=.mjs")
        sources = {"python": "web/worker/main.js", "tasklib": "tasklib.js", "sound": "web/page/hearing.js"}
        esbuild(*(f"{name}={work / path}" for name, path in sources.items()), *flags, *as_modules, "--minify")
        esbuild(f"tasklib={work}/web/page/script-tag.js", *flags, "--format=iife", "--minify")
        _minify_further(folder / "tasklib.js")
        # An app's bundler minifies this one, and needs the comments that keep it from following an `import()`.
        esbuild(f"{Path(CORE).stem}={work}/bundler.js", *flags, *as_modules)
        if playground:
            write_playground(folder, work / "web/playground", manifest["python"])
    for name in ("tasklib.d.ts", "tasklib.d.mts"):  # TypeScript looks for the types of a .mjs file under .d.mts.
        (folder / name).write_text(typings(), "utf-8")
    python = manifest["python"]
    write_package(folder, python["hashes"], python["scripts"], python["leftOut"], [*_exported(), "default", "tfTask"])


def _minify_further(script: Path) -> None:
    """That takes seconds, and the script tag is the same in most folders."""
    made = made_once(
        "script-tag", [TERSER.encode(), script.read_bytes()], lambda out: terser(script, out / script.name)
    )
    shutil.copyfile(made / script.name, script)


def _exported() -> list[str]:
    tasks = dict.fromkeys(entry.name.split(".")[0] for entry in tasklib.list_models())
    errors = [name for name in dir(tasklib) if name.endswith("Error")]
    return [*tasks, *errors, *_FUNCTIONS]


def _module(home: str) -> str:
    """`home` is the code that defines the function of that name."""
    return (
        'import { createApi } from "./web/page/api.js";\n'
        f"{home}\n"
        "const tasklib = createApi(home);\n"
        f"export const {{ {', '.join(_exported())} }} = tasklib;\n"
        "export { tasklib as default, tasklib as tfTask };\n"
    )

"""Writes dist/, which holds everything that a page needs."""

import json
import shutil
import sys
from pathlib import Path
from zipfile import ZipFile

import tasklib
from scripts.downloads import BUILD, ROOT, npm_package, run, wheel
from scripts.interpreter import write_interpreter
from scripts.manifest import manifest, npm_files
from scripts.typings import typings

DIST = ROOT / "dist"

_SAMPLES = {
    "astronaut.png": "Eileen Collins, by NASA. Public domain.",
    "chelsea.png": "Chelsea the cat, by Stefan van der Walt. CC0.",
}
_FUNCTIONS = (
    "version",
    "Task",
    "Runtime",
    "load",
    "listModels",
    "dependencyPackages",
    "configure",
    "openSession",
    "getAllModelLoaders",
    "getModelLoadersByRuntime",
)


def build() -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    BUILD.mkdir(exist_ok=True)
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", DIST)
    wheels = write_interpreter(DIST / "pyodide", next(DIST.glob("*.whl")))
    (BUILD / "manifest.json").write_text(json.dumps(manifest(wheels)))
    _write_scripts()
    _write_packages()
    _write_demo()
    print(f"Built dist/ ({sum(path.stat().st_size for path in DIST.rglob('*')) >> 20} MB).")


def _write_scripts() -> None:
    tasks = dict.fromkeys(entry.name.split(".")[0] for entry in tasklib.list_models())
    errors = [name for name in tasklib.__all__ if name.endswith("Error")]
    (BUILD / "module.js").write_text(
        'import { createApi } from "../web/api.js";\n'
        "const tasklib = createApi(import.meta.url);\n"
        f"export const {{ {', '.join([*tasks, *errors, *_FUNCTIONS])} }} = tasklib;\n"
        "export { tasklib as default, tasklib as tfTask };\n"
    )
    for entry, output, kind in (
        ("web/script-tag.js", "tasklib.js", "iife"),
        ("build/module.js", "tasklib.mjs", "esm"),
        ("web/python.js", "python.mjs", "esm"),
    ):
        flags = ("--bundle", "--minify", "--target=es2022", f"--format={kind}", f"--outfile={DIST / output}")
        run(ROOT / "node_modules/.bin/esbuild", entry, *flags)
    # TypeScript looks for the types of a .mjs file under .d.mts.
    for path in (DIST / "tasklib.d.ts", DIST / "tasklib.d.mts", BUILD / "types/tasklib.d.mts"):
        path.parent.mkdir(exist_ok=True)
        path.write_text(typings())


def _write_packages() -> None:
    for file in set(npm_files()):
        _copy(npm_package(f"{file.package}@{file.version}") / file.path, DIST / "npm" / str(file))


def _write_demo() -> None:
    for name in ("index.html", "demo.js"):
        _copy(ROOT / "web" / name, DIST / name)
    samples = DIST / "samples"
    samples.mkdir()
    with ZipFile(wheel("scikit-image==0.26.0", platform="manylinux_2_28_x86_64")) as archive:
        for name in _SAMPLES:
            (samples / name).write_bytes(archive.read(f"skimage/data/{name}"))
    credits_ = "".join(f"{name}: {credit} From scikit-image.\n" for name, credit in _SAMPLES.items())
    (samples / "CREDITS.txt").write_text(credits_)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


if __name__ == "__main__":
    build()

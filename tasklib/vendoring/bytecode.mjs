/**
 * Replaces each .py file in a folder with its bytecode, without docstrings and without the columns for tracebacks.
 * It runs inside Pyodide because bytecode belongs to the Python that wrote it.
 *
 * Usage: node bytecode.mjs PYODIDE_FOLDER FOLDER
 */

import { pathToFileURL } from "node:url";

const [pyodideFolder, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${pyodideFolder}/pyodide.mjs`).href);
const pyodide = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1", PYTHONHASHSEED: "0" } });

pyodide.mountNodeFS("/sources", folder);
pyodide.runPython(`
import py_compile
from pathlib import Path

for source in sorted(Path("/sources").rglob("*.py")):
    name = source.relative_to("/sources").as_posix()
    py_compile.compile(
        source,
        source.with_suffix(".pyc"),
        name,
        doraise=True,
        # Pyodide builds the signatures of its C functions from this module's docstrings.
        optimize=0 if name == "_pyodide/_core_docs.py" else 2,
        invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
    )
    source.unlink()
`);
